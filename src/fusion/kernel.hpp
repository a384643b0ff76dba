#pragma once

#include <optional>
#include <vector>

#include "fusion/dataflow.hpp"

namespace tenspace::detail::fusion {

/// Stages on one grid, lowered to a TileProgram.
struct Kernel {
  /// Neighbouring axes of the grid that no tap involves count as one.
  struct Axis {
    int innermost = -1;  ///< of the grid's axes in it, counted from the last
    Index extent = 1;
    bool is_shifted = false;
    bool is_periodic = false;
    bool is_split = false;   ///< over ranks
    bool is_padded = false;  ///< taps rely on the zeros that loads give beyond its ends
  };

  struct Port {
    Address address;
    std::vector<Index> strides;  ///< for each of `axes`
    Plane plane;
  };

  /// What it does for each entry of the interior.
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
  int most_inputs = 0;  ///< of a stage
  Work work;

  /// All but the ports, and how the tiles cover the launch.
  TileProgram program{};

  double efficiency = 1;  ///< the share of a tile's entries that it keeps
  double time = 0;        ///< see `estimated_time`
};

/// A stage, and which of its outputs go to memory.
struct KernelStage {
  const Stage* stage;
  std::array<bool, max_inputs> is_stored;
};

/// Nothing if the stages are too many or reach too far for one tile. Each comes after those that it
/// reads, and all other planes are in memory. Every rank decides alike.
std::optional<Kernel> lower(const Dataflow& flow, std::span<const KernelStage> stages);

}  // namespace tenspace::detail::fusion
