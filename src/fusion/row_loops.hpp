#pragma once

// The vector loops of the row kernel. An output may be one of the inputs.

#include <array>
#include <span>

#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

template <class Real>
struct RowTap {
  Real coefficient;
  TapKind kind;
  const Real* first;
  const Real* second;
};

template <class Real>
struct RowLoops {
  /// Sets entries `begin` to `end` of `out` to the sum of the taps, in their order. `spare` is a
  /// row for partial sums.
  static void add_up(std::span<RowTap<Real>> taps, int begin, int end, Real* spare, Real* out);

  /// Any leaf but `dot`, with its `numbers`. The outputs of a radial one must be apart from its
  /// inputs.
  static void apply(const TileProgram::Stage& stage, bool has_gains, const Real* numbers,
                    const std::array<const Real*, max_inputs>& inputs, int begin, int end,
                    const std::array<Real*, max_inputs>& outputs);

  /// `Leaf::dot` of two or three inputs.
  static void add_dots(int count, const std::array<const Real*, max_inputs>& inputs, int begin,
                       int end, double* totals);
};

}  // namespace tenspace::detail::fusion
