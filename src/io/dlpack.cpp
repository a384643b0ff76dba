#include <atomic>
#include <map>

#include <tenspace/io/dlpack.hpp>

#include "core/message.hpp"
#include "core/open_queues.hpp"
#include "core/sticky_error.hpp"
#include "io/dlpack_abi.hpp"

namespace tenspace::detail {
namespace {

template <class Exec>
DLDevice dlpack_device() {
  return {is_host<Exec> ? kDLCPU : kDLCUDA, Backend<Exec>::device()};
}

template <class Managed>
constexpr bool is_versioned = std::same_as<Managed, DLManagedTensorVersioned>;

/// Fences the device before memory goes back to its owner, who may reuse it at once and knows only
/// its own streams.
template <class Exec>
void wait_for_device() {
  if (is_host<Exec> || !Kokkos::is_initialized() || has_sticky_error) return;
  const std::lock_guard lock(whole_device_mutex<Exec>());
  Kokkos::fence();
}

template <class Managed, class Exec>
struct Exported {
  RawTensor array;
  std::shared_ptr<void> memory;  // which the pool would free when Kokkos stops
  std::optional<Queue<Exec>> receiver;
  std::vector<Index> extents;
  Managed managed{};
  Exported* next_abandoned = nullptr;

  static void release(Managed* managed) {
    auto* const self = static_cast<Exported*>(managed->manager_ctx);
    if (Kokkos::is_initialized()) {
      wait_for_device<Exec>();
      delete self;
    } else {  // only Kokkos could free the memory, so it is left to the exit
      static std::atomic<Exported*> abandoned;
      self->next_abandoned = abandoned.exchange(self);
    }
  }
};

/// Whether the stride of some axis of extent above 1 passes the test. False for an empty array.
bool has_axis(const RawTensor& array, bool (*has_such_stride)(Index)) {
  for (int axis = 0; axis < array.shape.rank(); ++axis) {
    if (array.shape[axis] > 1 && has_such_stride(array.strides[axis]))
      return array.shape.size() > 0;
  }
  return false;
}

template <class Exec>
void require_reachable(const DLDevice& device) {
  const DLDevice own = dlpack_device<Exec>();
  const bool is_reachable =
      is_host<Exec>
          ? device.device_type == kDLCPU || device.device_type == kDLCUDAHost
          : device.device_type == kDLCUDAManaged ||
                (device.device_type == own.device_type && device.device_id == own.device_id);
  if (!is_reachable) {
    throw DeviceError(message(
        "from_dlpack: the entries are on device ", device.device_id, " of DLPack type ",
        device.device_type, ", which the ", Backend<Exec>::name(),
        " backend does not use; move them there, or name their backend in from_dlpack<T, Exec>"));
  }
}

}  // namespace

DLDataType dlpack_type(EntryType type) {
  constexpr std::uint8_t bool_code = 6;  // which older headers do not name
  constexpr std::array<std::uint8_t, 5> by_kind{bool_code, kDLUInt, kDLInt, kDLFloat, kDLComplex};
  return {by_kind[static_cast<int>(type.kind)], static_cast<std::uint8_t>(8 * type.bytes), 1};
}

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

template <class Managed, class Exec>
Managed* export_dlpack(const RawTensor& array, EntryType type, Access access,
                       const std::optional<Queue<Exec>>& receiver) {
  const char* const call = is_versioned<Managed> ? "to_dlpack_versioned" : "to_dlpack";
  require_may_wait<Exec>(call);
  if constexpr (is_versioned<Managed>) {
    if (has_axis(array, [](Index stride) { return stride < 0; })) {
      refuse(call, "not every receiver can take a reversed view; export a copy()");
    }
    if (has_axis(array, [](Index stride) { return stride == 0; })) access = Access::read;
  } else {
    require_writable(call, array);
  }
  const QueueScope scope(receiver.value_or(Queue<Exec>::current()));
  acquire<Exec>(array, access);
  if (!receiver) current_queue_state<Exec>().wait();

  using Holder = Exported<Managed, Exec>;
  auto* const exported = new Holder{array,
                                    array.buffer ? array.buffer->owner() : nullptr,
                                    receiver,
                                    {array.shape.begin(), array.shape.end()}};
  Strides& strides = exported->array.strides;
  for (int axis = 0; axis < array.shape.rank(); ++axis) {
    if (array.shape[axis] <= 1 || array.shape.size() == 0) strides[axis] = std::abs(strides[axis]);
  }
  Managed& managed = exported->managed;
  managed.dl_tensor = {array.data,
                       dlpack_device<Exec>(),
                       array.shape.rank(),
                       dlpack_type(type),
                       exported->extents.data(),
                       strides.data(),
                       0};
  managed.manager_ctx = exported;
  managed.deleter = Holder::release;
  if constexpr (is_versioned<Managed>) {
    managed.version = dlpack_version;
    managed.flags = access == Access::read ? dlpack_read_only : 0;
  }
  return &managed;
}

template <class Managed, class Exec>
RawTensor import_dlpack(Managed* managed, EntryType type, Access access) {
  require_running();
  if (managed == nullptr) throw ValueError("from_dlpack: got a null pointer");
  if constexpr (is_versioned<Managed>) {
    if (managed->version.major != dlpack_version.major) {
      throw ValueError(message("from_dlpack: got DLPack version ", managed->version.major,
                               "; ask the producer for version ", dlpack_version.major));
    }
    if (access == Access::write && (managed->flags & dlpack_read_only) != 0) {
      refuse("from_dlpack",
             "the entries are read-only, so they can only be const; use from_dlpack<const T>");
    }
  }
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
    throw ValueError(
        "from_dlpack: these strides may overlap, so the entries can only be const; use "
        "from_dlpack<const T>");
  }

  const std::shared_ptr<Managed> owner(managed, [](Managed* self) {
    wait_for_device<Exec>();
    if (self->deleter != nullptr) self->deleter(self);
  });
  array.buffer = std::make_shared<Buffer>(owner, array.data, 0);
  // The producer has ordered only the current queue after its work.
  if constexpr (!is_host<Exec>) acquire<Exec>(array, Access::write);
  return array;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TENSPACE_INSTANTIATE_FOR(Managed, Exec)                        \
  template Managed* export_dlpack(const RawTensor&, EntryType, Access, \
                                  const std::optional<Queue<Exec>>&);  \
  template RawTensor import_dlpack<Managed, Exec>(Managed*, EntryType, Access);
// NOLINTEND(bugprone-macro-parentheses)
#define TENSPACE_INSTANTIATE(Exec)                \
  TENSPACE_INSTANTIATE_FOR(DLManagedTensor, Exec) \
  TENSPACE_INSTANTIATE_FOR(DLManagedTensorVersioned, Exec)
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE
#undef TENSPACE_INSTANTIATE_FOR

}  // namespace tenspace::detail
