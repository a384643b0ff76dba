#pragma once

// Tile size selection for overlapped tiling: which axis has which Role, and how large a tile is.

#include "fusion/kernel.hpp"

namespace tenspace::detail::fusion {

/// Puts the grid's axes, which come innermost first, in the order of `Kernel::axes`. Returns false
/// if taps involve too many.
bool assign_roles(Kernel& kernel);

/// Sets the tile's shape, given the program's slots, the `halo` that its loads and stages need
/// together, and how far a single tap can `reach` along and across. Returns false if none fits.
bool choose_tile(Kernel& kernel, const TileProgram::Halo& halo, const std::array<int, 2>& reach);

/// The indices [begin, end) of an axis.
struct Range {
  Index begin;
  Index end;

  Index count() const { return end - begin; }
};

/// How many of the `slices` one team streams through and stores, given the `tiles` per slice.
int march_length(const TileLayout& program, const Tuning& tuning, Index slices, Index tiles);

/// Sets the origin and the number of the tiles that cover these ranges, one for each Role.
void cover(TileLayout& program, const Tuning& tuning, std::array<Range, 4> ranges);

}  // namespace tenspace::detail::fusion
