#pragma once

// The CPU kernel's SIMD loops for the leaves. An output may alias an input.

#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

template <class Real>
struct RowLoops {
  /// Applies any leaf but `dot`, with parameters `numbers`. A radial leaf's outputs must not alias
  /// its inputs.
  static void apply(const TileProgram::Stage& stage, bool has_gains, const Real* numbers,
                    const Real* const* inputs, int begin, int end, Real* const* outputs);

  static double dot(const Real* a, const Real* b, int begin, int end);
};

}  // namespace tenspace::detail::fusion
