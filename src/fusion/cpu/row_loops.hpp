#pragma once

// The row kernel's vector loops for the leaves. An output may be one of the inputs.

#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

template <class Real>
struct RowLoops {
  /// Any leaf but `dot`, with its `numbers`. The outputs of a radial one must be apart from its
  /// inputs.
  static void apply(const TileProgram::Stage& stage, bool has_gains, const Real* numbers,
                    const Real* const* inputs, int begin, int end, Real* const* outputs);

  /// `Leaf::dot` of two or three inputs.
  static void add_dots(int count, const Real* const* inputs, int begin, int end, double* totals);
};

}  // namespace tenspace::detail::fusion
