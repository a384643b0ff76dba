#include <tenspace/array/transfer/pipeline.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* pipeline_call = "Pipeline::run";

void check_arrays(const Chunking& chunking, std::span<const PipedArray> arrays) {
  require_positive(pipeline_call, "the size of a chunk", static_cast<double>(chunking.size));
  for (const PipedArray& array : arrays) {
    if (array.host.shape[chunking.axis] != arrays[0].host.shape[chunking.axis]) {
      throw ShapeError(message(pipeline_call, ": shapes ", arrays[0].host.shape, " and ",
                               array.host.shape, " differ along axis ", chunking.axis));
    }
    if (!array.is_downloaded) continue;
    require_writable(pipeline_call, array.host);
    for (const PipedArray& other : arrays) {
      const bool is_in_place = !other.is_downloaded && other.host.shape == array.host.shape &&
                               same_entries(other.host, array.host);
      if (&other != &array && !is_in_place && shares_memory(other.host, array.host)) {
        throw ValueError(message(pipeline_call,
                                 ": an output shares memory with another array; use in_out to "
                                 "update one array in place, or pass a copy()"));
      }
    }
  }
}

/// The chunk has no buffer, to skip dependency tracking: chunks are disjoint, but those of an inner
/// axis span the same addresses, and would be serialised.
RawTensor chunk_of(const RawTensor& host, int axis, const Chunk& chunk) {
  RawTensor part = narrow(host, resolve_axis(host.shape, axis), chunk.start, chunk.size);
  part.buffer = nullptr;
  return part;
}

template <class Exec>
void run_chunk(int axis, const Chunk& chunk, std::span<const PipedArray> arrays,
               const ChunkWork& work) {
  std::vector<RawTensor> on_device;
  for (const PipedArray& array : arrays) {
    const RawTensor part = chunk_of(array.host, axis, chunk);
    on_device.push_back(allocate<Exec>(part.shape, part.entry_bytes));
    if (array.is_uploaded) {
      transfer<Exec>(pipeline_call, Direction::to_device, part, on_device.back());
    }
  }
  work(chunk, on_device.data());
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    if (arrays[k].is_downloaded) {
      transfer<Exec>(pipeline_call, Direction::to_host, chunk_of(arrays[k].host, axis, chunk),
                     on_device[k]);
    }
  }
}

}  // namespace

template <class Exec>
void run_pipeline(std::span<const Queue<Exec>> lanes, const Chunking& chunking,
                  std::span<const PipedArray> arrays, const ChunkWork& work) {
  require_may_wait<Exec>(pipeline_call);
  check_arrays(chunking, arrays);
  for (const PipedArray& array : arrays) {
    acquire_on_host(array.host, array.is_downloaded ? Access::write : Access::read);
  }
  const Event<Exec> before = Queue<Exec>::current().mark();  // the caller's own kernels too
  for (const auto& lane : lanes) lane.start_after(before);

  const auto finish = [&] {
    for (const auto& lane : lanes) lane.fence();
  };
  try {
    const Index extent = arrays[0].host.shape[chunking.axis];
    for (Chunk chunk{0, 0, 0}; chunk.start < extent; chunk.start += chunk.size) {
      chunk.size = std::min(chunking.size, extent - chunk.start);
      const QueueScope scope(lanes[chunk.lane]);
      run_chunk<Exec>(chunking.axis, chunk, arrays, work);
      chunk.lane = (chunk.lane + 1) % static_cast<int>(lanes.size());
    }
  } catch (...) {
    finish();  // the caller may be about to free the arrays
    throw;
  }
  finish();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define TENSPACE_INSTANTIATE(Exec)                                                \
  template void run_pipeline<Exec>(std::span<const Queue<Exec>>, const Chunking&, \
                                   std::span<const PipedArray>, const ChunkWork&);
// NOLINTEND(bugprone-macro-parentheses)
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
