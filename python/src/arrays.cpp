// Array: entries without a space, which other libraries share through DLPack.

#include <tenspace/array/print.hpp>

#include "binding.hpp"
#include "dlpack.hpp"

namespace tenspace::python {

std::complex<double> Array::item() const {
  return with_types(type, device, [&]<class T, class Exec>(T, Backend<Exec>) {
    const auto value = detail::convert<complex<double>>(Tensor<T, Exec>(values).item());
    return std::complex<double>(value.real(), value.imag());
  });
}

Array Array::copied_to(Device target) const {
  const char* const call = Call::name();
  const RawTensor from = target == device ? values : row_major_on(device).values;
  Array copy{{}, type, target};
  with_device(target, [&]<class Exec>(Backend<Exec>) {
    copy.values = detail::allocate<Exec>(values.shape, type.bytes);
    if (target == device) {
      detail::copy_entries<Exec>(call, from, copy.values);
    } else if (target == Device::cuda) {
      detail::copy_from_host<Exec>(call, from.data, copy.values);
    } else {
      detail::copy_to_host<Kokkos::DefaultExecutionSpace>(call, from, copy.values.data);
    }
  });
  return copy;
}

Array Array::converted_to(EntryType target) const {
  if (target == type) return copied_to(device);
  if (target.kind < type.kind)
    refuse_type("cannot convert " + name_of(type) + " to " + name_of(target));
  return with_types(type, device, [&]<class From, class Exec>(From, Backend<Exec>) {
    return with_types(target, device, [&]<class To>(To, auto /*backend*/) {
      if constexpr (std::same_as<From, To> || (is_complex<From> && !is_complex<To>)) {
        return Array();
      } else {
        return wrapped(Tensor<From, Exec>(values).template astype<To>());
      }
    });
  });
}

void Array::require_writable() const {
  if (!is_writable) detail::refuse(Call::name(), "the output is read-only; use its copy()");
}

void bind_arrays(nb::module_& m) {
  nb::class_<Array> array(
      m, "Array",
      "Entries without a space. `np.from_dlpack(a)`, `torch.from_dlpack(a)` and "
      "`cupy.from_dlpack(a)` share them.");
  array
      .def_prop_ro(
          "shape", [](const Array& a) { return tuple_of(a.values.shape); }, "The extents.")
      .def_prop_ro(
          "ndim", [](const Array& a) { return a.values.shape.rank(); }, "The number of axes.")
      .def_prop_ro(
          "size", [](const Array& a) { return a.values.shape.size(); }, "The number of entries.")
      .def_prop_ro(
          "dtype", [](const Array& a) { return name_of(a.type); },
          "NumPy's name of the entry type.")
      .def_prop_ro(
          "device", [](const Array& a) { return name_of(a.device); }, "'cpu' or 'cuda'.")
      .def_ro("is_writable", &Array::is_writable, "Whether it can be an output.")
      .def("__dlpack__", exported, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "dl_device"_a = nb::none(), "copy"_a = nb::none(),
           nb::sig(
               "def __dlpack__(self, *, stream: typing.Any = None, max_version: typing.Any = None, "
               "dl_device: typing.Any = None, copy: bool | None = None) -> typing.Any"))
      .def("__dlpack_device__", dlpack_device_of);
  def_in_python(
      array, "__array__", "tenspace._arrays", "as_numpy",
      "def __array__(self, dtype: typing.Any = None, copy: bool | None = None) -> typing.Any",
      "Shares entries on the CPU with NumPy, and refuses those on a GPU.");
  def(
      array, "to",
      [](const Array& a, const DeviceName& device) {
        return a.device == device ? a : a.copied_to(device);
      },
      "device"_a, "The entries on a device: shared if they are there, and else copied.");
  array.def(
      "__eq__",
      [](const Array& /*a*/, nb::handle other) {
        if (Operand::of(other))
          refuse_type("== does not compare entries; use dist, or convert with from_dlpack");
        return false;
      },
      "other"_a.none());
  def(array, "__bool__", [](const Array& a) { return a.item() != 0.0; });
  def(array, "__complex__", [](const Array& a) { return a.item(); });
  def(array, "__float__", [](const Array& a) {
    if (a.type.kind == Kind::complex) refuse_type("the entry is complex");
    return a.item().real();
  });
  def(array, "__str__", [](const Array& a) {
    return with_device(a.device, [&]<class Exec>(Backend<Exec>) {
      return detail::printed<Exec>(a.values, a.type);
    });
  });
  array.def("__repr__", [](nb::pointer_and_handle<Array> a) {
    return message("<Array of ", name_of(a.p->type), " on ", name_of(a.p->device), ", shape ",
                   a.p->values.shape, ">\n", nb::str(a.h).c_str());
  });
}

}  // namespace tenspace::python
