#pragma once

// The CPU's interpreter of a TileProgram: cache blocking, with SIMD loops over rows.

#include <array>
#include <span>

#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

/// One thread runs a whole tile, and each sum or leaf is a vectorised loop over one of its rows.
/// Contiguous rows are read and written in place, so the slots hold only intermediate values.
template <class Real>
class RowKernel {
 public:
  /// `totals` has a number for each tile.
  RowKernel(const TileProgram& program, std::span<const double> numbers, double* totals);

  void operator()(Index tile) const;

 private:
  class Rows;

  const TileProgram& program_;
  double* totals_;
  std::array<Real, TileProgram::max_numbers> numbers_;

  // Whether this launch also stores to a load's array, in which case the load must copy.
  std::array<bool, TileProgram::max_loads> is_overwritten_{};
};

}  // namespace tenspace::detail::fusion
