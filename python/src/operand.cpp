#include "operand.hpp"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>

#include "dlpack.hpp"

namespace tenspace::python {
namespace {

bool is_number(nb::handle object) {
  if (PyFloat_Check(object.ptr()) || PyLong_Check(object.ptr()) || PyComplex_Check(object.ptr()))
    return true;
  // NumPy's scalars, but no array of rank 0
  return PyNumber_Check(object.ptr()) != 0 && !nb::hasattr(object, "__len__");
}

void require_device(const Array& given, Device device, bool may_upload) {
  if (given.device == device || (may_upload && given.device == Device::cpu)) return;
  throw DeviceError(message(Call::name(), ": expected entries on ", name_of(device),
                            ", got some on ", name_of(given.device), "; move them there first"));
}

}  // namespace

complex<double> coefficient_for(EntryType type, std::complex<double> number) {
  if (type.kind != Kind::complex && number.imag() != 0)
    refuse_type("got a complex number for " + name_of(type) + " entries");
  return {number.real(), number.imag()};
}

std::complex<double> reciprocal_of(std::complex<double> divisor) {
  if (divisor != 0.0) return divisor.imag() == 0 ? 1 / divisor.real() : 1.0 / divisor;
  const WithGil gil;
  PyErr_SetString(PyExc_ZeroDivisionError, "division by zero");
  throw nb::python_error();
}

std::optional<Operand> Operand::of(nb::handle object) {
  Operand operand;
  operand.object_ = object;
  if (object.is_none()) return {};
  if (nb::try_cast(object, operand.element_, false)) {
    operand.array_ = operand.element_;
  } else if (nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object)) {
    operand.is_list_ = true;
  } else if (std::complex<double> number; is_number(object) && nb::try_cast(object, number)) {
    operand.number_ = number;
  } else if (!nb::try_cast(object, operand.array_, false) && !nb::hasattr(object, "__dlpack__") &&
             !nb::hasattr(object, "__array__") && !PyRange_Check(object.ptr()) &&
             !nb::hasattr(object, "shape")) {
    return {};
  }
  return operand;
}

Operand Operand::required(nb::handle object) {
  if (const auto operand = of(object)) return *operand;
  refuse_type(message("expected an array, got ", nb::inst_name(object).c_str()));
}

Array Operand::converted(const std::string& type) const {
  const WithGil gil;
  const auto copy = imported(from_module("_arrays", "converted")(object_, type, Call::name()));
  if (!copy) refuse_type("DLPack cannot take these entries");
  return *copy;
}

std::optional<Array> Operand::shared() const {
  if (array_ != nullptr) return *array_;
  if (is_foreign() && !import_) import_ = imported(object_);
  return import_;
}

Array Operand::as_it_is() const {
  const std::optional<Array> given = shared();
  return given ? *given : converted("");
}

Array Operand::as(EntryType type, Device device, Use use) const {
  std::optional<Array> given = shared();
  if (use == Use::output) {
    if (!given) refuse_type("the output must be an element, or an array that DLPack can share");
    if (given->type != type)
      refuse_type("the output must be " + name_of(type) + ", got " + name_of(given->type));
    given->require_writable();
  }
  if (given) require_device(*given, device, use == Use::data);
  if (!given || given->type != type) {
    const bool is_ours = array_ != nullptr && std::min(array_->type.kind, type.kind) >= Kind::real;
    given = is_ours ? array_->converted_to(type) : converted(name_of(type));
    require_device(*given, device, use == Use::data || is_list_ || number_);
  }
  return given->device == device ? *given : given->copied_to(device);
}

Space Operand::own_space() const {
  if (element_ != nullptr) return element_->space;
  const Array own = as_it_is();
  return plain_space(own.values.shape, own.type, own.device);
}

Element Operand::in(const Space& space, Use use) const {
  if (element_ == nullptr) return moved_into(space, use);
  require_device(*element_, space.device(), false);
  if (element_->type != space->type) {
    throw SpaceError(message(Call::name(), ": expected an element of ", name_of(space->type),
                             ", got one of ", name_of(element_->type), "; convert it with astype"));
  }
  if (element_->space.handle != space.handle)
    space->require_equal(Call::name(), *element_->space.handle);
  if (use == Use::output) element_->require_writable();
  return *element_;
}

Element Operand::moved_into(const Space& space, Use use) const {
  if (use != Use::output && (number_ || (is_list_ && space->is_product))) {
    Element x = Element::empty(space);
    number_ ? write_to(x, use) : write_parts_to(x, use);
    return x;
  }
  const Array array = as(space->type, space.device(), use);
  detail::require_same_shape(Call::name(), space->shape, array.values.shape);
  return {space, array.values, array.is_writable};
}

void Operand::write_to(const Element& out, Use use) const {
  with_types(out.type, out.device, [&]<class T, class Exec>(T, Backend<Exec>) {
    if (number_) {
      const T value = as_entry<T>(*number_);
      return detail::fill_entries<Exec>(Call::name(), &value, out.values);
    }
    const bool has_space = element_ != nullptr || (is_list_ && out.space->is_product);
    const Array given = has_space ? in(out.space, use) : as(out.type, out.device, use);
    detail::copy_entries<Exec>(Call::name(), given.values, out.values);
  });
}

void Operand::write_parts_to(const Element& out, Use use) const {
  const WithGil gil;
  const nb::tuple parts(object_);
  if (static_cast<Index>(parts.size()) != out.space->part_count) {
    throw ShapeError(
        message(Call::name(), ": expected ", out.space->part_count, " parts, got ", parts.size()));
  }
  for (Index k = 0; k < out.space->part_count; ++k) {
    const Operand part = required(parts[k]);
    const ErasedElement target = ErasedElement(out).part(k);
    Call(Call::name()).run([&] { target.assign(part.moved_into({target.space}, use)); });
  }
}

}  // namespace tenspace::python
