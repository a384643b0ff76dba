#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "fusion/leaves.hpp"

namespace tenspace::detail::fusion {

/// Divides numbers below 2^12 by one of up to 2^8, with a product.
class SmallDivisor {
 public:
  explicit SmallDivisor(int divisor) : inverse_(((1U << 20) + divisor - 1) / divisor) {}
  TENSPACE_INLINE int operator()(int number) const {
    return static_cast<int>(number * inverse_ >> 20);
  }

 private:
  unsigned inverse_;
};

/// What a launch passes to the tile kernel. That kernel's speed is set by how little it spends on
/// decoding, so the host decides all that it can.
template <class Real>
struct TileArguments {
  TileArguments(const TileProgram& given, std::span<const double> values, double* of_tiles)
      : program(given),
        totals(of_tiles),
        strides(given.ports[std::max(given.port_count - 1, 0)].strides),
        jump(jump_with(strides)),
        ring(given.slot_count * given.slot_size),
        per_step(given.step),
        per_columns(given.columns) {
    std::ranges::transform(values, numbers.entries,
                           [](double value) { return static_cast<Real>(value); });
    for (int port = 0; port < given.port_count; ++port) {
      const auto& [origin, own] = given.ports[port];
      if (!std::ranges::equal(own.entries, strides.entries) || !std::in_range<std::uint32_t>(jump))
        odd_ports |= 1U << port;
      origins[port] = origin + given.leads[port] * own[march] * sizeof(Real);
    }
    for (const TileProgram::Stage& stage : std::span(given.stages.entries, given.stage_count)) {
      clears_gaps |= given.guard > 0 && is_radial(stage.leaf, stage.inputs);
    }
  }

  /// The bytes from one entry of a run to the next.
  TENSPACE_INLINE Index jump_with(const Vector<Index, 4>& own) const {
    return own[along] * program.step * Index{sizeof(Real)};
  }

  TileProgram program;
  Vector<Real, TileProgram::max_numbers> numbers{};
  double* totals;  ///< `max_totals` for each tile

  Vector<Index, 4> strides;  ///< of most ports
  Index jump;
  unsigned odd_ports = 0;  ///< the others as bits, or all if `jump` needs over 32 bits

  Vector<std::uintptr_t, TileProgram::max_ports> origins{};  ///< ahead by each port's lead

  int ring;  ///< the entries of all slots
  SmallDivisor per_step;
  SmallDivisor per_columns;
  bool clears_gaps = false;
};

}  // namespace tenspace::detail::fusion
