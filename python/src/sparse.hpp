#pragma once

#include "binding.hpp"

namespace tenspace::python {

/// A sparse matrix, or a dense one.
using Matrix = std::variant<CsrMatrix, Operand>;

/// Throws unless it has the entry type and the backend of `other`.
template <class Typed>
const auto& matrix_like(const CsrMatrix& a, const Typed& /*other*/) {
  using T = EntryOf<Typed>;
  using Exec = BackendOf<Typed>;
  if (a.type != entry_type<T>)
    refuse_type("expected a matrix of " + name_of(entry_type<T>) + ", got one of " +
                name_of(a.type));
  if (a.device != device_of<Exec>) {
    throw DeviceError(message(Call::name(), ": the matrix is on ", name_of(a.device),
                              "; move it with to('", name_of(device_of<Exec>), "')"));
  }
  return std::any_cast<const ts::CsrMatrix<T, Exec>&>(a.matrix);
}

Operator operator_of(const Matrix& matrix, const Space& domain, const Space& range,
                     std::optional<int> axis = {});

/// The type in which to compute with `values`: their own if it is floating.
inline EntryType floating_type_of(const Array& values) {
  return values.type.kind >= Kind::real ? values.type : entry_type<double>;
}

}  // namespace tenspace::python
