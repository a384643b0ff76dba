#pragma once

// Lowering of a fused group of stages to one kernel.

#include <optional>
#include <vector>

#include "fusion/dataflow.hpp"

namespace tenspace::detail::fusion {

/// Stages on one grid, lowered to a TileProgram.
struct Kernel {
  /// Adjacent axes of the grid that no tap involves are collapsed into one.
  struct Axis {
    int innermost = -1;  ///< of the grid's axes in it, counted from the last
    Index extent = 1;
    bool is_shifted = false;
    bool is_periodic = false;
    bool is_split = false;   ///< partitioned over ranks
    bool is_padded = false;  ///< taps rely on the zeros that loads give beyond its ends
  };

  struct Port {
    Address address;
    std::vector<Index> strides;  ///< for each of `axes`
    Plane plane;
  };

  /// Operation counts per interior entry, for the cost model.
  struct Work {
    int loads = 0;
    int stores = 0;
    int sums = 0;
    int taps = 0;
  };

  Grid grid;

  /// One for each Role, and then any that the host loops over.
  std::vector<Axis> axes;

  std::vector<Port> ports;  ///< the loads first
  std::vector<Number> numbers;
  int most_inputs = 0;  ///< the most that any stage has
  Work work;

  /// Complete except for the ports and the tile counts, which each launch fills in.
  TileProgram program{};

  double efficiency = 1;  ///< the fraction of a tile that is not redundant halo
  double time = 0;        ///< see `estimated_time`
};

/// A stage, and which of its outputs go to memory.
struct KernelStage {
  const Stage* stage;
  std::array<bool, max_inputs> is_stored;
};

/// Lowers stages to one kernel, or returns nothing if they are too many or their halo is too wide
/// for a tile. They must be in topological order, and all other planes that they read must be in
/// memory. The result is the same on every rank.
std::optional<Kernel> lower(const Dataflow& flow, std::span<const KernelStage> stages);

}  // namespace tenspace::detail::fusion
