#pragma once

// Which part of a tile's scratch memory holds which plane.

#include <span>
#include <vector>

namespace tenspace::detail::fusion {

/// When a plane needs its slot within one step of a tile, from `begin` up to `end`.
struct Lifetime {
  int begin;
  int end;
  int depth;  ///< how many of its earlier slices are still read
};

struct SlotAssignment {
  std::vector<int> slots;  ///< of each plane's newest slice. The earlier ones lie before it
  int count;
};

SlotAssignment assign_slots(std::span<const Lifetime> planes);

}  // namespace tenspace::detail::fusion
