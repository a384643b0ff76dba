#pragma once

// How an array is spread over ranks. Where a function takes a pointer to a Partition, null stands
// for an array that every rank holds whole.

#include <vector>

#include <tenspace/core/axes.hpp>
#include <tenspace/core/ranks.hpp>

namespace tenspace::detail {

/// Splits one axis, whose indices are called rows. It counts that axis from the last, so it also
/// describes the arrays that have more axes in front, and those that broadcast to them.
struct Partition {
  using Handle = std::shared_ptr<const Partition>;

  struct Run {
    Index start;
    Index count;
  };

  /// Rank r holds the rows from `starts[r]` up to `starts[r + 1]`.
  static Handle of_slabs(std::shared_ptr<const Ranks> ranks, std::vector<Index> starts,
                         int trailing_axes);

  /// Otherwise it is of a product of unequal spaces, where a rank holds a piece of each part.
  bool has_slabs() const { return !starts.empty(); }

  /// Throws SpaceError unless it has.
  void require_slabs(const char* call) const;

  Index offset() const { return starts[ranks->rank()]; }
  int owner_of(Index row) const;
  bool holds(Index row) const { return row >= offset() && row < offset() + rows; }

  /// Negative if an array of this shape lacks the axis.
  int axis_in(const Shape& shape) const { return shape.rank() - 1 - trailing_axes; }

  /// Whether values of this shape vary along the axis, rather than broadcast. Throws unless a
  /// rank's share of them is a view.
  bool splits(const char* call, const Shape& shape) const;

  /// This rank's share of an array that it holds whole.
  RawTensor share_of(const char* call, const RawTensor& array) const;

  /// The same slabs, in arrays with another number of axes after the split one.
  Handle with_trailing_axes(int count) const { return of_slabs(ranks, starts, count); }

  /// The partition of a view of an array whose first axis is split. Throws SpaceError for a single
  /// index or a negative step along that axis.
  Handle selected(const Selection& selection) const;

  /// What `selection` picks from this rank's share of an array of `shape`.
  Selection held(const Shape& shape, Selection selection) const;

  std::string describe() const;
  bool operator==(const Partition& other) const;

  std::shared_ptr<const Ranks> ranks;
  int trailing_axes;
  Index extent;
  Index rows;                   ///< that this rank holds
  std::vector<Run> counted;     ///< those that it reduces: rows that all ranks hold count only once
  std::vector<Index> starts;    ///< of the slabs, with the extent as the last
  std::vector<Handle> parts{};  ///< of such a product
};

bool is_same_partition(const Partition* a, const Partition* b);

/// Whether every rank holds all of the array, or of some part of a product.
bool has_whole_part(const Partition* partition);

/// The shape of this rank's share.
Shape held_shape(const Partition* partition, const Shape& shape);

[[noreturn]] void refuse_partition(const char* call, const Partition& partition);

/// Throws SpaceError for a partition.
inline void require_whole(const char* call, const Partition* partition) {
  if (partition != nullptr) refuse_partition(call, *partition);
}

/// The same only if it splits one of `axes`.
void require_whole_along(const char* call, const Partition* partition, const Shape& shape,
                         AxisSet axes);

/// Throws SpaceError unless they are the same.
void require_same_partition(const char* call, const Partition* expected, const Partition* given);

/// See `Ranks::together`.
template <class Work>
void together(const char* call, const Partition* partition, const Work& work) {
  partition != nullptr ? partition->ranks->together(call, std::cref(work)) : work();
}

/// NaN on any rank is the result.
double largest_of_ranks(const char* call, const Partition* partition, double value);

bool holds_on_every_rank(const char* call, const Partition* partition, bool condition);

/// Whether arrays overlap, from whether this rank's shares of them do. It communicates only if a
/// rank has no rows to tell by.
bool overlaps_on_any_rank(const char* call, const Partition* partition, bool overlaps_here);

}  // namespace tenspace::detail
