#pragma once

// All that programs need of a precision and a backend.

#include <array>
#include <functional>
#include <span>

#include <tenspace/space/detail/erased_space.hpp>

#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

using Totals = std::array<double, max_totals>;

/// What the shapes of tiles are chosen by.
struct Tuning {
  bool is_gpu;
  int entry_bytes;
  int scratch_bytes;   ///< for a team
  int thread_bytes;    ///< what Kokkos takes of those for each thread
  int wanted_tiles;    ///< a march is cut short until there are this many
  int max_iterations;  ///< of a solver in one pass over memory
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

  /// Runs the kernel. It waits only if the program has totals.
  virtual Totals launch(const char* label, const TileProgram& program,
                        std::span<const double> numbers) const = 0;

  /// Delivers the parcels, and does other work while they travel.
  virtual void exchange(const char* call, const Ranks& ranks, std::span<const Parcel> parcels,
                        const std::function<void()>& meanwhile) const = 0;

  /// Whether a graph of small kernels is faster than they are.
  virtual bool launches_are_slow() const = 0;

  /// A function that replays `calls`, which it runs once to record them. Only if launches are slow.
  virtual std::function<void()> recorded(const std::function<void()>& calls) const = 0;

  const Tuning tuning;
};

/// The engine that new programs take. Tests replace it, to run a GPU's tiles on the host.
template <class Real, class Exec>
const Engine*& chosen_engine();

}  // namespace tenspace::detail::fusion
