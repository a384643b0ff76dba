#include "dlpack.hpp"

#include <nanobind/stl/pair.h>

#include <tenspace/io/dlpack.hpp>

#include "io/dlpack_abi.hpp"

namespace tenspace::python {
namespace {

using detail::Access;
using Versioned = DLManagedTensorVersioned;

constexpr std::uint64_t is_copied_flag = 2;
constexpr std::intptr_t unordered_stream = -1;
constexpr std::intptr_t legacy_stream = 1;

template <class Managed>
constexpr bool is_versioned = std::same_as<Managed, Versioned>;

template <class Managed>
constexpr const char* capsule_name = is_versioned<Managed> ? "dltensor_versioned" : "dltensor";

std::intptr_t own_stream() {
  std::intptr_t stream = 0;
  TENSPACE_IF_CUDA(stream = reinterpret_cast<std::intptr_t>(
                       Queue<Kokkos::Cuda>::current().exec().cuda_stream());)
  return stream == 0 ? legacy_stream : stream;
}

Device device_with(int dlpack_type) {
  if (dlpack_type == kDLCPU || dlpack_type == kDLCUDAHost) return Device::cpu;
  if (dlpack_type != kDLCUDA && dlpack_type != kDLCUDAManaged)
    throw DeviceError(message(Call::name(), ": the entries are on neither a CPU nor a CUDA GPU"));
  require_built(Device::cuda);
  return Device::cuda;
}

std::optional<EntryType> type_with(DLDataType given) {
  return find_type([given](EntryType type) {
    const DLDataType own = detail::dlpack_type(type);
    return own.code == given.code && own.bits == given.bits && own.lanes == given.lanes;
  });
}

template <class Managed>
std::optional<Array> consumed(nb::handle capsule, Device device) {
  auto* const given =
      static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name<Managed>));
  if (given == nullptr) throw nb::python_error();
  const auto type = type_with(given->dl_tensor.dtype);
  const auto address = reinterpret_cast<std::uintptr_t>(given->dl_tensor.data);
  if (!type || (address + given->dl_tensor.byte_offset) % type->bytes != 0) return {};

  // The producer's deleter may run any Python code, so it goes through our record of the GIL.
  auto own = std::make_unique<Managed>(*given);
  own->manager_ctx = given;
  own->deleter = [](Managed* self) {
    const WithGil gil;
    auto* const producer = static_cast<Managed*>(std::unique_ptr<Managed>(self)->manager_ctx);
    if (producer->deleter != nullptr) producer->deleter(producer);
  };

  // The old protocol cannot say what is read-only, as all of JAX's arrays are.
  Array array{{}, *type, device, false};
  if constexpr (is_versioned<Managed>)
    array.is_writable = (given->flags & detail::dlpack_read_only) == 0;
  array.values = with_device(device, [&]<class Exec>(Backend<Exec>) {
    return detail::import_dlpack<Managed, Exec>(own.get(), *type, Access::read);
  });
  array.is_writable = array.is_writable && !detail::may_overlap_itself(array.values);
  static_cast<void>(own.release());  // NOLINT(bugprone-unused-return-value): the array has it
  PyCapsule_SetName(capsule.ptr(),
                    is_versioned<Managed> ? "used_dltensor_versioned" : "used_dltensor");
  return array;
}

nb::object capsule_of(nb::handle object, Device device) {
  const nb::object stream = device == Device::cuda ? nb::cast(own_stream()) : nb::none();
  const nb::object request = object.attr("__dlpack__");
  try {
    return request(nb::arg("stream") = stream, nb::arg("max_version") = nb::make_tuple(1, 0));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    return request(nb::arg("stream") = stream);  // as the protocol says, for an older producer
  }
}

template <class Managed>
nb::object capsule_with(const Array& array, bool needs_waiting, bool is_copy) {
  const Access access = array.is_writable ? Access::write : Access::read;
  Managed* const managed = Call("__dlpack__").run([&] {
    return with_device(array.device, [&]<class Exec>(Backend<Exec>) {
      return detail::export_dlpack<Managed, Exec>(
          array.values, array.type, access,
          needs_waiting ? std::nullopt : std::optional(Queue<Exec>::current()));
    });
  });
  if constexpr (is_versioned<Managed>) managed->flags |= is_copy ? is_copied_flag : 0;
  return nb::steal(PyCapsule_New(managed, capsule_name<Managed>, [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, capsule_name<Managed>) == 0) return;  // a consumer has it
    auto* const unused =
        static_cast<Managed*>(PyCapsule_GetPointer(capsule, capsule_name<Managed>));
    unused->deleter(unused);
  }));
}

}  // namespace

std::optional<Array> imported(nb::handle object) {
  const WithGil gil;
  if (!nb::hasattr(object, "__dlpack__")) return {};
  // PyTorch would export a lazily negated view with the wrong sign.
  if (nb::hasattr(object, "is_neg") && nb::cast<bool>(object.attr("is_neg")())) return {};
  const Device device = device_with(nb::cast<DlpackPair>(object.attr("__dlpack_device__")()).first);
  try {
    const nb::object capsule = capsule_of(object, device);
    return PyCapsule_IsValid(capsule.ptr(), capsule_name<Versioned>) != 0
               ? consumed<Versioned>(capsule, device)
               : consumed<DLManagedTensor>(capsule, device);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_BufferError)) throw;
    return {};
  }
}

DlpackPair dlpack_device_of(const Array& array) {
  return with_device(array.device, []<class Exec>(Backend<Exec>) {
    return DlpackPair(detail::is_host<Exec> ? kDLCPU : kDLCUDA, Backend<Exec>::device());
  });
}

nb::object exported(const Array& array, std::optional<std::intptr_t> stream,
                    std::optional<DlpackPair> max_version, std::optional<DlpackPair> device,
                    std::optional<bool> copy) {
  const Device target = device ? device_with(device->first) : array.device;
  const bool has_flags = max_version && max_version->first >= 1;
  const bool is_reversed =
      std::ranges::any_of(std::span(array.values.strides).first(array.values.shape.rank()),
                          [](Index stride) { return stride < 0; });
  const bool must_copy = target != array.device || is_reversed || !(has_flags || array.is_writable);
  if (must_copy && copy == false) {
    throw nb::buffer_error(
        "only a copy can change the device, undo a reversed view or protect read-only entries");
  }
  const bool is_copy = must_copy || copy == true;
  const Array shared =
      is_copy ? Call("__dlpack__").run([&] { return array.copied_to(target); }) : array;
  if (device && *device != dlpack_device_of(shared))
    throw nb::buffer_error("tenspace does not use that device");

  const bool needs_waiting =
      target == Device::cpu ||
      (stream != unordered_stream && stream.value_or(legacy_stream) != own_stream());
  return has_flags ? capsule_with<Versioned>(shared, needs_waiting, is_copy)
                   : capsule_with<DLManagedTensor>(shared, needs_waiting, is_copy);
}

}  // namespace tenspace::python
