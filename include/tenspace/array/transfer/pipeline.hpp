#pragma once

// Out-of-core processing: streams host arrays through the device, one chunk at a time.

#include <functional>
#include <span>

#include <tenspace/array/transfer/copy.hpp>

namespace tenspace {

/// How a pipeline cuts its arrays.
struct Chunking {
  Index size = 0;  ///< along the axis; the last chunk may be thinner
  int axis = 0;
};

/// The chunk that a pipeline's function is working on.
struct Chunk {
  Index start;  ///< along the axis, in the whole arrays
  Index size;
  int lane;  ///< below `Pipeline::lanes()`; the chunks of one lane run in order
};

namespace detail {

struct PipedArray {
  RawTensor host;
  bool is_uploaded;
  bool is_downloaded;
};

/// A host array whose chunks the function gets as `Tensor<T>`.
template <class T>
struct Piped : PipedArray {};

using ChunkWork = std::function<void(const Chunk&, const RawTensor* on_device)>;

template <class Exec>
void run_pipeline(std::span<const Queue<Exec>> lanes, const Chunking& chunking,
                  std::span<const PipedArray> arrays, const ChunkWork& work);

}  // namespace detail

/// Marks a host tensor as a Pipeline input: its chunks are uploaded, and are read-only on the
/// device.
template <class T, class HostExec>
detail::Piped<const T> input(const Tensor<T, HostExec>& host) {
  static_assert(detail::is_host<HostExec>, "tenspace: a pipeline takes host tensors");
  return {{raw_of(host), true, false}};
}

/// Marks a host tensor as a Pipeline output: its chunks start uninitialised, and are downloaded.
template <class T, class HostExec>
detail::Piped<T> output(const Tensor<T, HostExec>& host) {
  static_assert(detail::is_host<HostExec>, "tenspace: a pipeline takes host tensors");
  static_assert(!std::is_const_v<T>, "tenspace: a Tensor<const T> is read-only");
  return {{raw_of(host), false, true}};
}

/// Marks a host tensor as a Pipeline input and output: its chunks are uploaded and downloaded.
template <class T, class HostExec>
detail::Piped<T> in_out(const Tensor<T, HostExec>& host) {
  return {{output(host).host, true, true}};
}

/// Streams chunks of host arrays through several queues, called lanes, in round-robin order, so
/// that one chunk's upload, another's work and a third's download overlap. Make it once: queues
/// keep their plans and their memory.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Pipeline {
 public:
  explicit Pipeline(int lanes = 3) {
    detail::require_positive("Pipeline", "the number of lanes", lanes);
    queues_.resize(lanes);
  }

  // There are no moves, which would leave an empty handle.
  Pipeline(const Pipeline&) = default;
  Pipeline& operator=(const Pipeline&) = default;
  ~Pipeline() = default;

  /// How many chunks can be in flight at once.
  int lanes() const { return static_cast<int>(queues_.size()); }

  /// Calls `function(chunk, tensors...)` for each chunk, with its lane's queue current and a
  /// contiguous tensor on `Exec` for each of `arrays`. Waits for all of them. Throws ShapeError
  /// unless the arrays are equally long, and ValueError if an output overlaps another.
  template <class F, class... T>
    requires(sizeof...(T) > 0)
  void run(const Chunking& chunking, F&& function, const detail::Piped<T>&... arrays) const {
    const std::array<detail::PipedArray, sizeof...(T)> piped{arrays...};
    const auto work = [&](const Chunk& chunk, const detail::RawTensor* parts) {
      [&]<std::size_t... K>(std::index_sequence<K...>) {
        function(chunk, Tensor<T, Exec>(parts[K])...);
      }(std::index_sequence_for<T...>{});
    };
    detail::run_pipeline<Exec>(queues_, chunking, piped, work);
  }

 private:
  std::vector<Queue<Exec>> queues_;
};

}  // namespace tenspace
