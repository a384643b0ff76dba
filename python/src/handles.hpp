#pragma once

// The objects that Python holds, and the way between them and the library's templates: `dispatch`
// calls a generic lambda with the typed object, and wraps what it returns.

#include <any>
#include <complex>

#include <tenspace/functionals/functional.hpp>
#include <tenspace/linalg/sparse.hpp>
#include <tenspace/operators/operator.hpp>

#include "types.hpp"

namespace tenspace::python {

using detail::ErasedElement;
using detail::ErasedSpace;
using detail::RawTensor;

/// The entry type and the backend of a typed space or matrix, as in `EntryOf<decltype(U)>`.
template <class Typed>
using EntryOf = typename std::remove_cvref_t<Typed>::value_type;
template <class Typed>
using BackendOf = typename std::remove_cvref_t<Typed>::execution_space;

struct Space {
  ErasedSpace::Handle handle;

  const ErasedSpace* operator->() const { return handle.get(); }
  Device device() const { return handle->backend == "cuda" ? Device::cuda : Device::cpu; }

  /// Throws SpaceError unless it is that kind of space.
  template <class T, class Exec>
  const TensorSpace<T, Exec>& like(const TensorSpace<T, Exec>& /*other*/) const {
    return detail::typed<T, Exec>(*handle);
  }
};

Space plain_space(const Shape& shape, EntryType type, Device device);
Space product_of(const std::vector<Space>& spaces);
Space converted(const Space& space, EntryType type);
std::string description_of(const Space& space);

/// Throws SpaceError unless they have one precision and one device, as an operator's spaces must.
void require_alike(const Space& domain, const Space& range);

/// Entries of any type, without a space.
struct Array {
  RawTensor values;
  EntryType type{};
  Device device = Device::cpu;
  bool is_writable = true;

  /// A row-major copy.
  Array copied_to(Device target) const;

  /// Itself, if it is row-major and there already.
  Array row_major_on(Device target) const {
    return target == device && values.is_contiguous() ? *this : copied_to(target);
  }

  /// A copy in another floating type.
  Array converted_to(EntryType target) const;

  /// Throws ShapeError unless it has one entry.
  std::complex<double> item() const;

  /// Throws ValueError if it is read-only.
  void require_writable() const;
};

struct Element : Array {
  Element(const Space& own, const RawTensor& entries, bool writable = true)
      : Array{entries, own->type, own.device(), writable}, space(own) {}

  static Element empty(const Space& own) { return {own, own->empty()}; }

  operator ErasedElement() const {  // NOLINT(google-explicit-constructor)
    return {space.handle, values};
  }

  Space space;
};

/// What a user's function gets: memory that the caller still needs.
inline Element lent(const ErasedElement& x) { return {{x.space}, x.values, false}; }

struct Operator {
  detail::OperatorHandle node;
  std::string formula = Call::name();
  std::vector<Function> unclaimed = {};  ///< see claims.hpp
  int depth = 0;                         ///< of the formula

  Space domain() const { return {node->domain}; }
  Space range() const { return {node->range}; }
};

struct Functional {
  detail::FunctionalHandle node;
  std::string formula = Call::name();
  std::vector<Function> unclaimed = {};  ///< see claims.hpp
  int depth = 0;                         ///< of the formula

  Space space() const { return {node->space}; }
};

struct CsrMatrix {
  std::any matrix;
  EntryType type{};
  Device device = Device::cpu;
};

template <class T, class Exec>
Space wrapped(const TensorSpace<T, Exec>& space) {
  return {detail::erased(space)};
}

template <class T, class Exec>
Array wrapped(const Tensor<T, Exec>& x) {
  return {raw_of(x), entry_type<std::remove_const_t<T>>, device_of<Exec>, !std::is_const_v<T>};
}

template <class T, class Exec>
Element wrapped(const ts::Element<T, Exec>& x) {
  return {wrapped(x.space()), raw_of(x.local())};
}

template <class From, class Exec, class To>
Operator wrapped(const AnyOperator<From, Exec, To>& op) {
  return {handle_of(op)};
}

template <class T, class Exec>
Functional wrapped(const AnyFunctional<T, Exec>& f) {
  return {handle_of(f)};
}

template <class T, class Exec>
CsrMatrix wrapped(const ts::CsrMatrix<T, Exec>& matrix) {
  return {matrix, entry_type<T>, device_of<Exec>};
}

/// `f(x)`, wrapped if it depends on an entry type or a backend.
template <class F, class Typed>
auto wrapped_call(const F& f, const Typed& x) {
  if constexpr (requires { wrapped(f(x)); }) {
    return wrapped(f(x));
  } else {
    return f(x);
  }
}

template <class F>
auto dispatch(const Space& space, const F& f) {
  return with_types(space->type, space.device(), [&]<class T, class Exec>(T, Backend<Exec>) {
    return wrapped_call(f, detail::typed<T, Exec>(*space.handle));
  });
}

/// Throws TypeError for a complex space.
template <class F>
auto dispatch_real(const Space& space, const F& f) {
  return with_real_types(space->type, space.device(), [&]<class T, class Exec>(T, Backend<Exec>) {
    return wrapped_call(f, detail::typed<T, Exec>(*space.handle));
  });
}

template <class F>
auto dispatch(const Element& x, const F& f) {
  return dispatch(x.space, [&]<class T, class Exec>(const TensorSpace<T, Exec>& U) {
    return f(ts::Element<T, Exec>(U, Tensor<T, Exec>(x.values)));
  });
}

template <class F>
auto dispatch(const CsrMatrix& a, const F& f) {
  return with_types(a.type, a.device, [&]<class T, class Exec>(T, Backend<Exec>) {
    return wrapped_call(f, std::any_cast<const ts::CsrMatrix<T, Exec>&>(a.matrix));
  });
}

}  // namespace tenspace::python
