#pragma once

#include <array>
#include <span>

#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

/// A CPU's way to run a TileProgram: one thread takes a whole tile, and each sum or leaf is a
/// vector loop over a row of it. Rows that lie straight in memory are read and written there, so
/// the slots hold only what the program computes on its way.
template <class Real>
class RowKernel {
 public:
  /// `totals` has `max_totals` numbers for each tile.
  RowKernel(const TileProgram& program, std::span<const double> numbers, double* totals);

  void operator()(Index tile) const;

 private:
  class Rows;

  const TileProgram& program_;
  double* totals_;
  std::array<Real, TileProgram::max_numbers> numbers_;

  // By the same launch, so that a load needs a copy.
  std::array<bool, TileProgram::max_loads> is_overwritten_{};
};

}  // namespace tenspace::detail::fusion
