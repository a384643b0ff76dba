#include "fusion/slots.hpp"

#include <algorithm>
#include <limits>

namespace tenspace::detail::fusion {

SlotAssignment assign_slots(std::span<const LiveRange> planes) {
  struct FreeInterval {
    int begin = std::numeric_limits<int>::min();
    int end = std::numeric_limits<int>::max();
  };
  std::vector<FreeInterval> free_intervals;  // of each slot
  std::vector<int> slots(planes.size());
  std::vector<std::size_t> flat;

  // The slot of a plane's newest slice is free until its definition, and that of its oldest slice
  // is free after its last use.
  for (std::size_t k = 0; k < planes.size(); ++k) {
    const auto [begin, end, depth] = planes[k];
    if (depth == 0) {
      flat.push_back(k);
      continue;
    }
    free_intervals.push_back({.begin = end});
    free_intervals.resize(free_intervals.size() + depth - 1, {0, 0});
    slots[k] = static_cast<int>(free_intervals.size());
    free_intervals.push_back({.end = begin});
  }

  std::ranges::stable_sort(flat, {}, [&](std::size_t k) { return planes[k].begin; });
  for (const std::size_t k : flat) {
    auto found = std::ranges::find_if(free_intervals, [&](const FreeInterval& own) {
      return own.begin <= planes[k].begin && planes[k].end <= own.end;
    });
    if (found == free_intervals.end()) found = free_intervals.emplace(found);
    found->begin = planes[k].end;
    slots[k] = static_cast<int>(found - free_intervals.begin());
  }
  return {slots, static_cast<int>(free_intervals.size())};
}

}  // namespace tenspace::detail::fusion
