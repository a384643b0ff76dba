#pragma once

// Assigns planes to slots of a tile's scratch memory by their live ranges, as in linear-scan
// register allocation. A plane whose earlier slices are still read gets consecutive slots of the
// ring buffer.

#include <span>
#include <vector>

namespace tenspace::detail::fusion {

/// The interval [begin, end) in which a plane is live, within one step of a tile.
struct LiveRange {
  int begin;
  int end;
  int depth;  ///< how many of its earlier slices are still read
};

struct SlotAssignment {
  std::vector<int> slots;  ///< of each plane's newest slice. The earlier ones lie before it
  int count;
};

SlotAssignment assign_slots(std::span<const LiveRange> planes);

}  // namespace tenspace::detail::fusion
