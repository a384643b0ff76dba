#include <map>

#include <dlpack/dlpack.h>

#include <tenspace/io/dlpack.hpp>

#include "core/message.hpp"
#include "core/open_queues.hpp"
#include "core/spoilt_device.hpp"

namespace tenspace::detail {
namespace {

DLDataType dlpack_type(EntryType type) {
  constexpr std::uint8_t bool_code = 6;  // which older headers do not name
  constexpr std::array<std::uint8_t, 5> by_kind{bool_code, kDLUInt, kDLInt, kDLFloat, kDLComplex};
  return {by_kind[static_cast<int>(type.kind)], static_cast<std::uint8_t>(8 * type.bytes), 1};
}

template <class Exec>
DLDevice dlpack_device() {
  return {is_host<Exec> ? kDLCPU : kDLCUDA, Backend<Exec>::device()};
}

struct Exported {
  RawTensor array;
  std::vector<Index> extents;
  DLManagedTensor managed;
};

template <class Exec>
void require_reachable(const DLDevice& device) {
  const DLDevice own = dlpack_device<Exec>();
  const bool is_reachable =
      is_host<Exec> ? device.device_type == kDLCPU || device.device_type == kDLCUDAHost
                    : device.device_type == own.device_type && device.device_id == own.device_id;
  if (!is_reachable) {
    throw DeviceError(message("from_dlpack: the entries are on device ", device.device_id,
                              " of DLPack type ", device.device_type, ", which the ",
                              Backend<Exec>::name(), " backend does not use"));
  }
}

/// Whether an axis steps within the reach of those with smaller strides. Broadcasts do not count,
/// since each write checks for them.
bool may_overlap_itself(const RawTensor& array) {
  std::multimap<Index, Index> extents_by_stride;
  for (int axis = 0; axis < array.shape.rank(); ++axis) {
    extents_by_stride.emplace(std::abs(array.strides[axis]), array.shape[axis]);
  }
  Index reach = 0;
  for (const auto& [stride, extent] : extents_by_stride) {
    if (stride > 0 && extent > 1 && stride <= reach) return array.shape.size() > 0;
    reach += stride * (extent - 1);
  }
  return false;
}

}  // namespace

template <class Exec>
DLManagedTensor* export_dlpack(const RawTensor& array, EntryType type) {
  require_writable("to_dlpack", array);
  require_may_wait<Exec>("to_dlpack");
  acquire<Exec>(array, Access::write);
  current_queue_state<Exec>().wait();

  auto* exported = new Exported{array, {array.shape.begin(), array.shape.end()}, {}};
  exported->managed = {
      {array.data, dlpack_device<Exec>(), array.shape.rank(), dlpack_type(type),
       exported->extents.data(), exported->array.strides.data(), 0},
      exported,
      [](DLManagedTensor* self) { delete static_cast<Exported*>(self->manager_ctx); }};
  return &exported->managed;
}

template <class Exec>
RawTensor import_dlpack(DLManagedTensor* managed, EntryType type, Access access) {
  require_running();
  if (managed == nullptr) throw ValueError("from_dlpack: got a null pointer");
  const DLTensor& given = managed->dl_tensor;
  require_reachable<Exec>(given.device);
  const DLDataType wanted = dlpack_type(type);
  if (given.dtype.code != wanted.code || given.dtype.bits != wanted.bits ||
      given.dtype.lanes != 1) {
    throw ValueError(message("from_dlpack: expected ", to_string(type), ", got DLPack type code ",
                             +given.dtype.code, " with ", +given.dtype.bits, " bits and ",
                             given.dtype.lanes, " lanes"));
  }
  if (given.ndim < 0 || given.ndim > max_rank) {
    throw ShapeError(message("from_dlpack: rank ", given.ndim, " is not between 0 and ", max_rank));
  }

  const Shape shape(std::span<const Index>(given.shape, given.ndim));
  RawTensor array{nullptr, static_cast<std::byte*>(given.data) + given.byte_offset, type.bytes,
                  shape, row_major_strides(shape)};
  if (given.strides != nullptr) std::copy_n(given.strides, given.ndim, array.strides.begin());
  if (shape.size() > 0 &&
      (given.data == nullptr || reinterpret_cast<std::uintptr_t>(array.data) % type.bytes != 0)) {
    throw ValueError(
        message("from_dlpack: the entries are missing, or not aligned to ", type.bytes, " bytes"));
  }
  if (access == Access::write && may_overlap_itself(array)) {
    throw ValueError("from_dlpack: these strides may overlap, so the entries can only be const");
  }

  const std::shared_ptr<DLManagedTensor> owner(managed, [](DLManagedTensor* self) {
    // The producer may reuse the memory at once, and knows nothing of our queues.
    if (!is_host<Exec> && Kokkos::is_initialized() && !detail::device_is_spoilt) {
      const std::lock_guard lock(whole_device_mutex<Exec>());
      Kokkos::fence();
    }
    if (self->deleter != nullptr) self->deleter(self);
  });
  array.buffer = std::make_shared<Buffer>(owner, array.data, 0);
  return array;
}

#define TENSPACE_INSTANTIATE(Exec)                                            \
  template DLManagedTensor* export_dlpack<Exec>(const RawTensor&, EntryType); \
  template RawTensor import_dlpack<Exec>(DLManagedTensor*, EntryType, Access);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
