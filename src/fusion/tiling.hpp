#pragma once

// How tiles lie on a grid: which axis has which Role, and how large a tile is.

#include "fusion/kernel.hpp"

namespace tenspace::detail::fusion {

/// Puts the grid's axes, which come innermost first, in the order of `Kernel::axes`. Returns false
/// if taps involve too many.
bool assign_roles(Kernel& kernel);

/// Sets the tile's shape, given the program's slots, the `halo` that its loads and stages need
/// together, and how far a single tap can `reach` along and across. Returns false if none fits.
bool choose_tile(Kernel& kernel, const TileProgram::Halo& halo, const std::array<int, 2>& reach);

/// Sets how many tiles cover each axis from its `begin` up to its `end`.
void cover(TileProgram& program, const Tuning& tuning);

}  // namespace tenspace::detail::fusion
