#pragma once

// The type-erased interface between the fusion compiler and one precision on one backend.

#include <functional>
#include <span>

#include <tenspace/space/detail/erased_space.hpp>

#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

/// Up to this many entries, a kernel on a GPU is bound by launch latency.
inline constexpr Index launch_bound_entries = 1 << 19;

/// The target's parameters for tile size selection.
struct Tuning {
  bool is_gpu;
  int entry_bytes;
  int scratch_bytes;   ///< per team: shared memory on a GPU, cache on a CPU
  int thread_bytes;    ///< the part of `scratch_bytes` that Kokkos reserves per thread
  int wanted_tiles;    ///< the streamed axis is split until there are this many tiles
  int max_iterations;  ///< the depth of temporal blocking: solver iterations per kernel
};

class Engine {
 public:
  /// A message to or from another rank.
  struct Parcel {
    int peer;
    RawTensor values;
    Access access;  ///< `read` sends the values
  };

  explicit Engine(const Tuning& shapes) : tuning(shapes) {}
  virtual ~Engine() = default;

  static const Engine& of(const ErasedSpace& space);

  virtual RawTensor allocate(const Shape& shape, int entry_bytes) const = 0;
  virtual void copy(const RawTensor& from, const RawTensor& to) const = 0;
  virtual void acquire(const RawTensor& array, Access access) const = 0;

  /// Launches the kernel. Synchronises only if the program has a total, which it returns.
  virtual double launch(const char* label, const TileProgram& program,
                        std::span<const double> numbers) const = 0;

  /// A halo exchange that overlaps communication with the computation in `meanwhile`.
  virtual void exchange(const char* call, const Ranks& ranks, std::span<const Parcel> parcels,
                        const std::function<void()>& meanwhile) const = 0;

  /// Whether launch overhead is high enough that small kernels gain from graph replay.
  virtual bool has_launch_overhead() const = 0;

  /// Runs `calls` once under graph capture, and returns a function that replays the graph. Requires
  /// `has_launch_overhead()`.
  virtual std::function<void()> recorded(const std::function<void()>& calls) const = 0;

  const Tuning tuning;
};

/// The engine for new programs. Tests replace it to run the GPU kernel on the host.
template <class Real, class Exec>
const Engine*& chosen_engine();

}  // namespace tenspace::detail::fusion
