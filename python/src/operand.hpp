#pragma once

// Arguments that hold entries: our own arrays, any with DLPack, lists and numbers.

#include <complex>

#include <tenspace/array/indexing/indices.hpp>

#include "handles.hpp"

namespace tenspace::python {

/// What a call does with an operand, and so what may happen if it has another type or device.
enum class Use {
  output,    ///< it is shared, or refused
  argument,  ///< it may be converted, but stays on its device
  data,      ///< it is read once at set-up, so it may also be uploaded
};

/// Throws TypeError for a complex `number` beside real entries.
complex<double> coefficient_for(EntryType type, std::complex<double> number);

template <class T>
T as_entry(std::complex<double> number) {
  const complex<double> checked = coefficient_for(entry_type<T>, number);
  if constexpr (is_complex<T>) {
    return detail::convert<T>(checked);
  } else {
    return static_cast<T>(checked.real());
  }
}

/// Throws Python's ZeroDivisionError for 0.
std::complex<double> reciprocal_of(std::complex<double> divisor);

/// It borrows the Python object. Its members need no GIL.
class Operand {
 public:
  /// Nothing, if `object` cannot hold entries. Needs the GIL.
  static std::optional<Operand> of(nb::handle object);

  /// The same, but throws TypeError.
  static Operand required(nb::handle object);

  const std::optional<std::complex<double>>& number() const { return number_; }

  /// Null, unless it is an Element.
  const Element* element() const { return element_; }

  /// Whether another library's array owns its entries.
  bool is_foreign() const { return array_ == nullptr && !number_ && !is_list_; }

  Operand without_space() const {
    Operand plain = *this;
    plain.element_ = nullptr;
    return plain;
  }

  /// Nothing, unless its entries can be shared.
  std::optional<Array> shared() const;

  /// In its own type and on its own device.
  Array as_it_is() const;

  Array as(EntryType type, Device device, Use use) const;

  /// An Element's space, or else the unweighted one of its shape, type and device.
  Space own_space() const;

  /// An Element must be of that space.
  Element in(const Space& space, Use use = Use::argument) const;

  /// Gives any entries of that shape this space.
  Element moved_into(const Space& space, Use use) const;

  /// Broadcasts it to `out`.
  void write_to(const Element& out, Use use) const;

  template <class T, class Exec>
  ts::Element<T, Exec> in(const TensorSpace<T, Exec>& space, Use use = Use::argument) const {
    return {space, Tensor<T, Exec>(in(wrapped(space), use).values)};
  }

  template <class T, class Exec>
  Tensor<const T, Exec> tensor(Use use = Use::data) const {
    return Tensor<const T, Exec>(as(entry_type<T>, device_of<Exec>, use).values);
  }

  /// Entries of any shape, in the type and on the device of a typed space or matrix.
  template <class Typed>
  auto tensor_like(const Typed& /*other*/, Use use = Use::data) const {
    return tensor<EntryOf<Typed>, BackendOf<Typed>>(use);
  }

  template <class Typed>
  auto indices_like(const Typed& /*other*/) const {
    return Indices<BackendOf<Typed>>(tensor<Index, BackendOf<Typed>>());
  }

 private:
  /// A copy in the named type, or its own if that is empty, made by the library that owns it.
  Array converted(const std::string& type) const;

  void write_parts_to(const Element& out, Use use) const;

  nb::handle object_;
  const Array* array_ = nullptr;
  const Element* element_ = nullptr;
  std::optional<std::complex<double>> number_;
  bool is_list_ = false;
  mutable std::optional<Array> import_;  // kept, since an exchange orders streams on a GPU
};

/// `out`, which must be a writable element of `space`, or else a new element.
inline Element output_in(const Space& space, const std::optional<Operand>& out) {
  return out ? out->in(space, Use::output) : Element::empty(space);
}

/// Sets `out` to what `function(arguments...)` returns.
template <class... Arguments>
void store_result(const ErasedElement& out, const Function& function,
                  const Arguments&... arguments) {
  const WithGil gil;
  const nb::object result = function(arguments...);
  const Operand values = Operand::required(result);
  Call("the result of your function").run([&] {
    out.assign(values.moved_into({out.space}, Use::argument));
  });
}

}  // namespace tenspace::python

template <>
struct nanobind::detail::type_caster<tenspace::python::Operand> {
  NB_TYPE_CASTER(tenspace::python::Operand, const_name("tenspace._arrays.ArrayLike"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* kept) noexcept {
    const auto operand = Value::of(source);
    if (!operand) return false;
    value = *operand;
    if (kept != nullptr) kept->append(source.inc_ref().ptr());  // its list may change meanwhile
    return true;
  }
};
