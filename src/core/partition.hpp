#pragma once

// The inside of a Partition. The public headers know only core/detail/distribution.hpp.

#include <vector>

#include <tenspace/core/axes.hpp>
#include <tenspace/core/detail/distribution.hpp>

#include "core/ranks.hpp"

namespace tenspace::detail {

/// A slab decomposition of one axis, whose indices are called rows. It counts that axis from the
/// last, so it also describes the arrays that have more axes in front, and those that broadcast to
/// them.
struct Partition {
  /// Rank r holds the rows from `starts[r]` up to `starts[r + 1]`.
  static PartitionHandle of_slabs(std::shared_ptr<const Ranks> ranks, std::vector<Index> starts,
                                  int trailing_axes);

  /// False for a product of unequal spaces, where a rank holds a piece of each part.
  bool has_slabs() const { return !starts.empty(); }

  /// Throws SpaceError unless there are slabs.
  void require_slabs(const char* call) const;

  Index offset() const { return starts[ranks->rank()]; }
  int owner_of(Index row) const;
  bool holds(Index row) const { return row >= offset() && row < offset() + rows; }

  /// Negative if an array of this shape lacks the axis.
  int axis_in(const Shape& shape) const { return shape.rank() - 1 - trailing_axes; }

  /// Whether values of this shape vary along the axis, rather than broadcast. Throws unless a
  /// rank's share of them is a view.
  bool splits(const char* call, const Shape& shape) const;

  /// The same slabs, in arrays with another number of axes after the split one.
  PartitionHandle with_trailing_axes(int count) const { return of_slabs(ranks, starts, count); }

  /// The partition of a view of an array whose first axis is split. Throws SpaceError for a single
  /// index or a negative step along that axis.
  PartitionHandle selected(const Selection& selection) const;

  /// What `selection` picks from this rank's share of an array of `shape`.
  Selection held(const Shape& shape, Selection selection) const;

  std::string describe() const;
  bool operator==(const Partition& other) const;

  std::shared_ptr<const Ranks> ranks;
  int trailing_axes;
  Index extent;
  Index rows;                     ///< that this rank holds
  std::vector<RowRange> counted;  ///< the rows that it reduces: replicated rows count only once
  std::vector<Index> starts;      ///< of the slabs, with the extent as the last
  std::vector<PartitionHandle> parts{};  ///< of a product of unequal spaces
};

/// The starts of equal slabs, and the extent. The first ranks hold one row more than the last.
inline std::vector<Index> even_starts(Index extent, Index ranks) {
  std::vector<Index> starts{0};
  for (Index rank = 0; rank < ranks; ++rank)
    starts.push_back(starts.back() + extent / ranks + (rank < extent % ranks ? 1 : 0));
  return starts;
}

}  // namespace tenspace::detail
