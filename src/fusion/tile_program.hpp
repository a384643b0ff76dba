#pragma once

// The low-level intermediate representation (bytecode) that the kernels interpret: loads into slots
// of scratch memory, and stages that each compute `slots = leaf(sums of taps)`. Scratch memory is
// shared memory on a GPU, and a cache-sized buffer on a CPU. A program is passed by value as a GPU
// kernel's argument, which limits it to 4 KiB.

#include <array>
#include <cstdint>

#include <tenspace/core/shape.hpp>
#include <tenspace/kernel/values.hpp>

namespace tenspace::detail::fusion {

/// The pointwise functions, of inputs a, b, c and two parameters p, q. `v` is all inputs.
enum class Leaf : std::uint8_t {
  copy,
  clip,       ///< a between p and q, or between b and c
  excess,     ///< a minus its `clip`
  shrink,     ///< v (1 - q / max(|v|, p))
  normalize,  ///< v / max(|v|, p), where 0 / 0 is 0
  length,     ///< |v|
  quotient,   ///< a / max(b, p), and 0 where that divisor is
  dot,        ///< adds a b to the total
  // Of the point a, the data b and the step p.
  kl_prox,
  kl_dual_prox,
  cross_entropy_prox,
  cross_entropy_dual_prox,
  kl_derivative,
  kl_dual_derivative,
  cross_entropy_derivative,
  cross_entropy_dual_derivative,
  kl_value,
  kl_dual_value,
  cross_entropy_value,
  cross_entropy_dual_value,
  // Of the point a and the bounds b and c, where p is the relative error that counts as inside.
  box_indicator,
  box_support,
};

constexpr bool has_vector_value(Leaf leaf) {
  return leaf == Leaf::shrink || leaf == Leaf::normalize;
}

/// A tap is a coefficient times one value, or times the difference or the product of two. A
/// difference is taken before it is scaled, so a constant has a derivative of exactly 0.
enum class TapKind : std::uint8_t { single, difference, product };

/// Enough for the gradient of a vector field in three dimensions.
inline constexpr int max_inputs = 9;

/// The axes of a kernel. A thread owns a run of entries `along` a column of a tile, and the columns
/// lie side by side `across` it. A team streams its tile through the slices of the `march` axis
/// (2.5-D blocking). No tap is shifted along the `batch` axis.
enum Role : std::uint8_t { along, across, march, batch };

/// One precompiled variant of the GPU kernel. The variants trade register use against occupancy.
struct KernelVariant {
  bool marches;
  int inputs;  ///< the most that a stage may have

  /// The register blocking: bytes per thread. Long runs amortise the decoding of a tap best, but
  /// leave few threads to a team with many slots.
  int run_bytes;

  int loads_at_once;   ///< global loads in flight; further ones wait for these
  int resident_teams;  ///< per multiprocessor. With more, registers would spill
};

inline constexpr int gpu_long_run = 64;
inline constexpr int gpu_short_run = 32;

inline constexpr std::array gpu_variants{
    KernelVariant{false, 1, gpu_long_run, 3, 6},
    KernelVariant{false, 3, gpu_long_run, 5, 4},
    KernelVariant{false, 6, gpu_short_run, 7, 4},
    KernelVariant{false, max_inputs, gpu_short_run, 10, 3},
    KernelVariant{true, 1, gpu_long_run, 3, 4},
    KernelVariant{true, 3, gpu_short_run, 5, 4},
    KernelVariant{true, 3, gpu_short_run, 9, 3},
    KernelVariant{true, max_inputs, gpu_short_run, 12, 2},
};

inline constexpr int gpu_sector_bytes = 32;
inline constexpr int gpu_max_threads = 128;

/// The geometry of overlapped tiling, on the grid and in scratch memory, and a tile's loads. A tile
/// computes its halo redundantly, and stores only the rest: its "kept" entries.
struct TileLayout {
  static constexpr int max_boxes = 28;
  static constexpr int max_ports = 22;
  static constexpr int max_loads = 14;
  static constexpr std::uint8_t whole_box = 0;
  static constexpr std::uint8_t no_port = 255;
  static constexpr std::uint16_t no_slot = 65535;

  /// Boxes end near the grid's faces. To fit 16 bits, their bounds use folded coordinates, in which
  /// a longer axis has its middle cut out to leave this extent.
  static constexpr int folded_extent = 16384;
  static constexpr int fold_start = 64;

  enum class Ends : std::uint8_t { bounded, periodic, open };

  /// Indices are global, even on a partitioned grid.
  struct Axis {
    Index extent;
    Index left_out;  ///< by the fold
    Index corner;    ///< of the first tile
    int tiles;
    int kept;  ///< the entries that one tile stores
    int last_kept;
    int before;  ///< the halo before those
    Ends ends;   ///< what loads find beyond the extent: nothing, the other end, or memory
  };

  struct alignas(4) Box {
    Vector<std::int16_t, 3> begin;
    Vector<std::int16_t, 3> end;
  };

  /// How far beyond a tile's kept entries a plane is needed. Its `lead` is how many slices ahead of
  /// the current streaming step it is produced.
  struct Halo {
    Vector<std::int8_t, 3> before;
    Vector<std::int8_t, 3> after;
    std::int8_t lead;
  };

  /// A plane in global memory that the kernel loads or stores.
  struct Port {
    std::uintptr_t origin;
    Vector<Index, 4> strides;

    template <class Real>
    TENSPACE_INLINE Real* at(Index offset) const {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): a slab does not hold the grid's origin
      return reinterpret_cast<Real*>(origin + offset * sizeof(Real));
    }
  };

  /// Load k reads port k.
  struct Load {
    std::uint16_t slot;
    Halo halo;
    bool has_halo;  ///< whether it needs a halo within a slice
  };

  Vector<Axis, 4> axes;
  Box interior;  ///< where no boundary tap applies, and all other taps do
  Halo halo;     ///< of all planes together

  int columns;    ///< of a tile
  int runs;       ///< in a column
  int pitch;      ///< from one column of a slot to the next
  int guard;      ///< padding between slots, which taps at a tile's edge may read
  int slot_size;  ///< with its guard
  int slot_count;

  /// On a single line, a GPU's threads interleave their runs for coalesced access. The columns then
  /// continue the axis `along`, and the entries of a run lie `step` apart.
  bool is_interleaved;
  int step;

  int form;   ///< in `gpu_variants`
  int lanes;  ///< the entries of a run

  int steps_before;  ///< the streaming prologue: steps before the kept slices
  int steps_after;   ///< the epilogue
  int min_lead;      ///< of the stages
  int max_lead;

  int load_count;
  int port_count;
  int box_count;
  bool has_total;

  Vector<Port, max_ports> ports;
  Vector<std::int8_t, max_ports> leads;  ///< of the load, or of the stage that stores
  Vector<Box, max_boxes> boxes;
  Vector<Load, max_loads> loads;

  Index tile_count() const {
    return Index{axes[along].tiles} * axes[across].tiles * axes[march].tiles * axes[batch].tiles;
  }

  TENSPACE_INLINE int threads() const { return columns * runs; }

  /// Rounded up, so that what follows is aligned.
  TENSPACE_INLINE int scratch_entries() const {
    return (slot_count * slot_size + guard + 15) & ~15;
  }

  int scratch_bytes(int entry_bytes) const {
    return scratch_entries() * entry_bytes + (has_total ? threads() * int{sizeof(double)} : 0);
  }
};

struct TileProgram : TileLayout {
  static constexpr int max_taps = 76;
  static constexpr int max_stages = 16;
  static constexpr int max_sums = 32;
  static constexpr int max_numbers = 104;

  /// Slots and offsets count entries of the scratch memory. A value is 0 outside its box.
  struct alignas(8) Tap {
    Vector<std::uint16_t, 2> offsets;
    Vector<std::uint8_t, 2> boxes;
    TapKind kind;
    bool is_vectorisable;  ///< unless it has a second value that is shifted `along`
  };

  /// The end index of each class of a sum's taps. They start where those of the previous sum end.
  struct alignas(4) Sum {
    std::uint8_t singles;      ///< on a GPU, only those that are not shifted `along`
    std::uint8_t differences;  ///< with the same restriction as `singles`
    std::uint8_t others;
    std::uint8_t end;  ///< of the boundary taps, which do not reach the interior
  };

  struct alignas(4) Output {
    std::uint16_t slot = no_slot;
    std::uint8_t port = no_port;
    bool has_gain = false;
  };

  /// Its numbers are p, q, the inner factor of a radial leaf, and then a gain for each output.
  struct alignas(4) Operation {
    static constexpr int first_gain = 3;

    Leaf leaf;
    std::uint8_t inputs;
    std::uint8_t first_number;
    bool follows_barrier;
  };

  struct Stage : Operation {
    Halo halo;
    std::uint8_t first_sum;  ///< also the index of its first output

    int output_count() const { return leaf == Leaf::dot ? 0 : has_vector_value(leaf) ? inputs : 1; }
  };

  int stage_count;
  Vector<Tap, max_taps> taps;
  Vector<Stage, max_stages> stages;
  Vector<Sum, max_sums + 1> sums;  ///< the last is only ever prefetched
  Vector<Output, max_sums> outputs;

  TENSPACE_INLINE int first_tap_of(int sum) const { return sum == 0 ? 0 : sums[sum - 1].end; }

  int sum_count() const {
    return stages[stage_count - 1].first_sum + stages[stage_count - 1].inputs;
  }
};

}  // namespace tenspace::detail::fusion
