#pragma once

// The GPU kernel's arguments: a TileProgram, and what the host precomputes for it.

#include <algorithm>
#include <span>
#include <utility>

#include "fusion/leaves.hpp"

namespace tenspace::detail::fusion {

/// Division by an invariant integer, as a multiply and a shift. Exact for dividends below 2^12 and
/// divisors up to 2^8.
class SmallDivisor {
 public:
  explicit SmallDivisor(int divisor) : inverse_(((1U << 20) + divisor - 1) / divisor) {}
  TENSPACE_INLINE int operator()(int number) const {
    return static_cast<int>(number * inverse_ >> 20);
  }

 private:
  unsigned inverse_;
};

/// What a launch passes to the tile kernel. Decoding overhead limits that kernel's speed, so the
/// host precomputes all that it can.
template <class Real>
struct TileArguments {
  TileArguments(const TileProgram& given, std::span<const double> values, double* of_tiles)
      : program(given),
        totals(of_tiles),
        strides(given.ports[std::max(given.port_count - 1, 0)].strides),
        byte_stride(byte_stride_with(strides)),
        ring(given.slot_count * given.slot_size),
        per_step(given.step),
        per_columns(given.columns) {
    std::ranges::transform(values, numbers.entries,
                           [](double value) { return static_cast<Real>(value); });
    for (int port = 0; port < given.port_count; ++port) {
      const auto& [origin, own] = given.ports[port];
      if (!std::ranges::equal(own.entries, strides.entries) ||
          !std::in_range<std::uint32_t>(byte_stride))
        slow_path_ports |= 1U << port;
      origins[port] = origin + given.leads[port] * own[march] * sizeof(Real);
    }
    for (const TileProgram::Stage& stage : std::span(given.stages.entries, given.stage_count)) {
      clears_padding |= given.guard > 0 && is_radial(stage.leaf, stage.inputs);
    }
  }

  /// The bytes from one entry of a run to the next.
  TENSPACE_INLINE Index byte_stride_with(const Vector<Index, 4>& own) const {
    return own[along] * program.step * Index{sizeof(Real)};
  }

  TileProgram program;
  Vector<Real, TileProgram::max_numbers> numbers{};
  double* totals;  ///< one for each tile

  Vector<Index, 4> strides;  ///< of most ports
  Index byte_stride;
  unsigned slow_path_ports = 0;  ///< bit mask of the rest, or all if `byte_stride` exceeds 32 bits

  Vector<std::uintptr_t, TileProgram::max_ports> origins{};  ///< ahead by each port's lead

  int ring;  ///< the ring buffer's size: the entries of all slots
  SmallDivisor per_step;
  SmallDivisor per_columns;
  bool clears_padding = false;
};

}  // namespace tenspace::detail::fusion
