#include <tenspace/array/algorithms/histogram.hpp>

#include "core/message.hpp"

namespace tenspace::detail {

Index copies_of_bins(Index bins, Index entries, bool on_host) {
  constexpr Index entries_per_total = 16;
  // A GPU's copies share a cache. Each of a CPU's has its own, and a thread to work on it.
  const Index room = std::min<Index>(on_host ? 1 << 22 : 1 << 16, entries / entries_per_total);
  const Index most = on_host ? std::min<Index>(entries / (4 * host::chunk_entries), 64) : room;
  const Index copies = std::min(room / std::max<Index>(bins, 1), most);
  return static_cast<Index>(std::bit_floor<std::uint64_t>(std::max<Index>(copies, 1)));
}

Index bins_for(const IndexBounds& bounds, Index minlength) {
  if (bounds.lowest < 0 || minlength < 0) {
    throw ValueError(message("bincount: needs numbers that are not negative, got ",
                             std::min(bounds.lowest, minlength)));
  }
  return std::max(std::min(bounds.highest, math::largest<Index> - 1) + 1, minlength);
}

void require_ascending_edges(bool are_ascending) {
  if (!are_ascending) throw ValueError("histogram: needs two or more edges, in ascending order");
}

Interval histogram_range(Interval range, Index bins) {
  if (bins < 1 || bins == math::largest<Index>) {
    throw ValueError(message("histogram: cannot make ", bins, " bins"));
  }
  if (!(range.low <= range.high && std::isfinite(range.high - range.low))) {
    throw ValueError(
        message("histogram: needs a finite range, got ", range.low, " to ", range.high));
  }
  return range.low < range.high ? range : Interval{range.low - 0.5, range.high + 0.5};
}

void require_wide_bins(Interval range, Index bins, double epsilon, double smallest_normal) {
  const double largest = std::max({std::abs(range.low), std::abs(range.high), smallest_normal});
  if ((range.high - range.low) / static_cast<double>(bins) <
      std::ldexp(epsilon, std::ilogb(largest))) {
    throw ValueError(
        message("histogram: ", bins, " bins from ", range.low, " to ", range.high,
                " are too narrow for the type of the entries; give fewer, or a wider range"));
  }
}

}  // namespace tenspace::detail
