#include <algorithm>
#include <deque>
#include <limits>
#include <numeric>

#include <tenspace/array/transfer/copy.hpp>
#include <tenspace/core/backend.hpp>

namespace tenspace::detail {
namespace {

constexpr Index staging_bytes = Index{8} << 20;

/// One core copies at a fraction of the link's speed.
constexpr int most_staging_threads = 8;
constexpr Index least_bytes_per_thread = Index{256} << 10;

/// A device copies shorter rows more slowly than the host gathers them.
constexpr Index shortest_row_bytes = 64;
constexpr Index longest_pitch = std::numeric_limits<int>::max();

Index bytes_of(const RawTensor& array) { return array.shape.size() * array.entry_bytes; }

/// The axes of `array` from the largest stride to the smallest.
[[maybe_unused]] Axes memory_order(const RawTensor& array) {
  std::vector<int> axes(array.shape.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::stable_sort(axes, std::greater{},
                           [&](int axis) { return std::abs(array.strides[axis]); });
  return Axes(axes);
}

/// `host` as contiguous rows with one pitch, if a 2-D device copy of them would be efficient.
[[maybe_unused]] std::optional<RawTensor> as_rows(const RawTensor& host) {
  Index length = 1;
  for (int axis = host.shape.rank() - 1; axis >= 0; --axis) {
    if (host.shape[axis] > 1 && host.strides[axis] != length) break;
    length *= host.shape[axis];
  }
  auto rows = try_reshape(host, {host.shape.size() / length, length});
  if (!rows || rows->shape[0] == 1) return rows;
  const Index pitch = rows->strides[0];
  const bool suits = length * host.entry_bytes >= shortest_row_bytes && pitch >= length &&
                     pitch * host.entry_bytes <= longest_pitch;
  return suits ? rows : std::nullopt;
}

template <class Exec>
void copy_rows(const Exec& exec, Direction direction, const RawTensor& rows, void* device) {
  const std::size_t row_bytes = rows.shape[1] * rows.entry_bytes;
  const std::size_t pitch = rows.strides[0] * rows.entry_bytes;
  const std::size_t count = rows.shape[0];
  DeviceCalls<Exec>::copy(exec,
                          direction == Direction::to_device
                              ? RowCopy{device, row_bytes, rows.data, pitch, row_bytes, count}
                              : RowCopy{rows.data, pitch, device, row_bytes, row_bytes, count});
}

/// A queue's pinned staging buffer, for host memory that is pageable or has unsuitable strides.
struct Staging {
  explicit Staging(const QueueBase& /*queue*/) : block(allocate_pinned(staging_bytes, 1)) {}

  RawTensor block;
};

/// The first axis that can be cut, or the last.
int outermost_axis(const Shape& shape) {
  int axis = 0;
  while (axis + 1 < shape.rank() && shape[axis] == 1) ++axis;
  return axis;
}

/// The host-side copy to or from the staging buffer. The arrays have no buffers, since the copy
/// must not wait for the transfer that it is part of.
struct HostCopy {
  RawTensor from;
  RawTensor to;
  Index threads = std::min(Host{}.concurrency(), int{most_staging_threads});

  // This runs on the driver's thread, for which Kokkos has no team.
  // NOLINTNEXTLINE(bugprone-exception-escape): `transfer` has made the checks that could throw
  static void run(void* self) noexcept {
    const HostCopy& copy = *static_cast<const HostCopy*>(self);
    const Index parts = std::min(copy.threads, bytes_of(copy.to) / least_bytes_per_thread);
    if (parts <= 1) return copy_entries<Host>("transfer", copy.from, copy.to);
    const int axis = outermost_axis(copy.to.shape);
#ifdef _OPENMP
#pragma omp parallel for num_threads(parts)
#endif
    for (Index part = 0; part < parts; ++part) {
      const Index start = copy.to.shape[axis] * part / parts;
      const Index count = copy.to.shape[axis] * (part + 1) / parts - start;
      copy_entries<Host>("transfer", narrow(copy.from, axis, start, count),
                         narrow(copy.to, axis, start, count));
    }
  }
};

template <class Exec>
void copy_staged(const QueueState<Exec>& queue, Direction direction, RawTensor host,
                 std::byte* device, std::deque<HostCopy>& copies) {
  if (bytes_of(host) > staging_bytes) {
    const int axis = outermost_axis(host.shape);
    const Index slab_bytes = bytes_of(host) / host.shape[axis];
    const Index step = std::max<Index>(staging_bytes / slab_bytes, 1);
    for (Index start = 0; start < host.shape[axis]; start += step) {
      const RawTensor piece = narrow(host, axis, start, std::min(step, host.shape[axis] - start));
      copy_staged(queue, direction, piece, device + start * slab_bytes, copies);
    }
    return;
  }
  const auto staging = queue.template own<Staging>();
  const RawTensor staged{nullptr, staging->block.data, host.entry_bytes, host.shape,
                         row_major_strides(host.shape)};
  const RawTensor one_row = reshape(staged, {1, host.shape.size()});
  host.buffer = nullptr;
  if (direction == Direction::to_host) copy_rows(queue.exec(), direction, one_row, device);
  copies.push_back(direction == Direction::to_host ? HostCopy{staged, host}
                                                   : HostCopy{host, staged});
  DeviceCalls<Exec>::call_on_host(queue.exec(), HostCopy::run, &copies.back());
  if (direction == Direction::to_device) copy_rows(queue.exec(), direction, one_row, device);
}

/// What a transfer needs until it is done. Device memory needs no reference: its reuse is
/// stream-ordered, and freeing it waits.
struct InFlight {
  std::shared_ptr<Buffer> host;
  std::deque<HostCopy> copies;
};

template <class Exec>
void transfer_contiguous(Direction direction, const RawTensor& host, const RawTensor& device) {
  const auto& queue = current_queue_state<Exec>();
  const bool is_upload = direction == Direction::to_device;
  acquire_on_device(queue, host, is_upload ? Access::read : Access::write);
  acquire_on_device(queue, device, is_upload ? Access::write : Access::read);

  const auto in_flight = std::make_shared<InFlight>();
  in_flight->host = host.buffer;
  const auto rows = as_rows(host);
  if (rows && DeviceCalls<Exec>::is_pinned(host.data)) {
    copy_rows(queue.exec(), direction, *rows, device.data);
  } else {
    copy_staged(queue, direction, host, device.data, in_flight->copies);
  }
  queue.keep(in_flight);
}

}  // namespace

template <class Exec>
void transfer(const char* call, Direction direction, const RawTensor& host,
              const RawTensor& device) {
  const bool is_upload = direction == Direction::to_device;
  const RawTensor& from = is_upload ? host : device;
  const RawTensor& to = is_upload ? device : host;
  require_same_shape(call, to.shape, from.shape);
  require_writable(call, to);
  if constexpr (is_host<Exec>) {
    copy_entries<Exec>(call, from, to);
  } else if (host.shape.size() > 0) {
    // Where the layouts differ, the device rearranges the entries, since it is the faster.
    const Axes order = memory_order(host);
    const RawTensor view = permute(device, order);
    const RawTensor dense =
        view.is_contiguous() ? view : allocate<Exec>(view.shape, view.entry_bytes);
    if (!is_upload) copy_entries<Exec>(call, view, dense);
    transfer_contiguous<Exec>(direction, permute(host, order), dense);
    if (is_upload) copy_entries<Exec>(call, dense, view);
  }
}

#define TENSPACE_INSTANTIATE(Exec) \
  template void transfer<Exec>(const char*, Direction, const RawTensor&, const RawTensor&);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
