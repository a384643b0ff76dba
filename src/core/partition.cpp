#include "core/partition.hpp"

#include <algorithm>
#include <cmath>

#include <tenspace/core/layout.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// How many of the rows that a slice picks lie before `row`.
Index picked_before(const AxisSelection& slice, Index row) {
  return row <= slice.start ? 0 : std::min((row - slice.start - 1) / slice.step + 1, slice.count);
}

bool has_empty_slab(const Partition& partition) {
  const auto& starts = partition.starts;
  return std::adjacent_find(starts.begin(), starts.end()) != starts.end() ||
         std::ranges::any_of(partition.parts, [](const PartitionHandle& part) {
           return part && has_empty_slab(*part);
         });
}

}  // namespace

PartitionHandle Partition::of_slabs(std::shared_ptr<const Ranks> ranks, std::vector<Index> starts,
                                    int trailing_axes) {
  const Index rows = starts[ranks->rank() + 1] - starts[ranks->rank()];
  const Index extent = starts.back();
  return std::make_shared<const Partition>(
      Partition{std::move(ranks), trailing_axes, extent, rows, {{0, rows}}, std::move(starts)});
}

void Partition::require_slabs(const char* call) const {
  if (has_slabs()) return;
  throw SpaceError(message(
      call, ": does not work on a partitioned product of unequal spaces; use it on each part()"));
}

int Partition::owner_of(Index row) const {
  return static_cast<int>(std::upper_bound(starts.begin(), starts.end(), row) - starts.begin()) - 1;
}

bool Partition::splits(const char* call, const Shape& shape) const {
  const int axis = axis_in(shape);
  if (axis < 0 || shape[axis] == 1) return false;
  if (shape[axis] != extent) {
    throw ShapeError(message(call, ": values of shape ", shape, " do not fit a space of ", extent,
                             " rows that is ", describe(),
                             "; a plain tensor stands for all rows, not for this rank's"));
  }
  require_slabs(call);
  return true;
}

PartitionHandle Partition::selected(const Selection& selection) const {
  const AxisSelection& slice = selection.front();
  if (!slice.keeps_axis || slice.step < 0) {
    throw SpaceError("indexing: a partitioned axis takes only a slice with a positive step");
  }
  std::vector<Index> picked;
  picked.reserve(starts.size());
  for (const Index start : starts) picked.push_back(picked_before(slice, start));
  const auto kept = std::count_if(selection.begin() + 1, selection.begin() + 1 + trailing_axes,
                                  [](const AxisSelection& axis) { return axis.keeps_axis; });
  return of_slabs(ranks, picked, static_cast<int>(kept));
}

Selection Partition::held(const Shape& shape, Selection selection) const {
  AxisSelection& slice = selection[axis_in(shape)];
  if (!has_slabs()) {  // whose rows can only be taken all
    slice.count = rows;
    return selection;
  }
  const Index skipped = picked_before(slice, offset());
  slice.count = picked_before(slice, offset() + rows) - skipped;
  slice.start = slice.count == 0 ? 0 : slice.start + skipped * slice.step - offset();
  return selection;
}

std::string Partition::describe() const {
  constexpr int most_shown = 8;
  std::vector<std::string> counts;
  for (int rank = 0; has_slabs() && rank < std::min(ranks->size(), most_shown); ++rank) {
    counts.push_back(message(starts[rank + 1] - starts[rank]));
  }
  if (ranks->size() > most_shown) counts.emplace_back("...");
  return message("partitioned over ", ranks->size(), ranks->size() == 1 ? " rank" : " ranks",
                 has_slabs() ? message(" as (", joined(counts), ')') : "");
}

bool Partition::operator==(const Partition& other) const {
  const auto is_same = [](const PartitionHandle& a, const PartitionHandle& b) {
    return is_same_partition(a.get(), b.get());
  };
  return ranks == other.ranks && trailing_axes == other.trailing_axes && extent == other.extent &&
         starts == other.starts && std::ranges::equal(parts, other.parts, is_same);
}

bool has_slabs(const Partition& partition) { return partition.has_slabs(); }

Index first_row(const char* call, const Partition* partition) {
  if (partition == nullptr) return 0;
  partition->require_slabs(call);
  return partition->offset();
}

int partitioned_axis(const Partition& partition, const Shape& shape) {
  return partition.axis_in(shape);
}

std::span<const RowRange> counted_rows(const Partition& partition) { return partition.counted; }

RawTensor local_slab_of(const char* call, const Partition* partition, const RawTensor& array) {
  if (partition == nullptr || !partition->splits(call, array.shape)) return array;
  return narrow(array, partition->axis_in(array.shape), partition->offset(), partition->rows);
}

PartitionHandle common_partition(const char* call, const PartitionHandle& domain,
                                 const PartitionHandle& range) {
  if (domain && range && domain->ranks != range->ranks) {
    throw SpaceError(message(call,
                             ": the domain and the range lie on different communicators; "
                             "partition both over the same one"));
  }
  return domain ? domain : range;
}

void run_together(const char* call, const Partition& partition, const std::function<void()>& work) {
  partition.ranks->together(call, work);
}

void all_reduce_bytes(const char* call, const Partition& partition, std::span<std::byte> value,
                      const JoinBytes& join) {
  partition.ranks->join_all(call, value, join);
}

bool is_same_partition(const Partition* a, const Partition* b) {
  return a == b || (a != nullptr && b != nullptr && *a == *b);
}

bool has_whole_part(const Partition* partition) {
  return partition == nullptr ||
         std::any_of(partition->parts.begin(), partition->parts.end(),
                     [](const PartitionHandle& part) { return has_whole_part(part.get()); });
}

Shape local_shape_of(const Partition* partition, const Shape& shape) {
  const int axis = partition == nullptr ? -1 : partition->axis_in(shape);
  if (axis < 0 || shape[axis] != partition->extent) return shape;
  return with_extent(shape, axis, partition->rows);
}

void refuse_partition(const char* call, const Partition& partition) {
  throw SpaceError(message(call, ": does not work on a space that is ", partition.describe(),
                           "; gather the element, or use its local() slab"));
}

void require_whole_along(const char* call, const Partition* partition, const Shape& shape,
                         AxisSet axes) {
  if (partition == nullptr || !axes[partition->axis_in(shape)]) return;
  throw SpaceError(message(call, ": does not work along axis ", partition->axis_in(shape),
                           ", which is ", partition->describe(), "; gather the element first"));
}

void require_same_partition(const char* call, const Partition* expected, const Partition* given) {
  if (is_same_partition(expected, given)) return;
  const auto text = [](const Partition* own) { return own != nullptr ? own->describe() : "whole"; };
  const bool share_ranks =
      expected == nullptr || given == nullptr || expected->ranks == given->ranks;
  throw SpaceError(message(call, ": one operand is ", text(expected), " and another ", text(given),
                           share_ranks ? "" : " of another communicator"));
}

double largest_of_ranks(const char* call, const Partition* partition, double value) {
  const auto larger = [](double a, double b) { return a > b || std::isnan(a) ? a : b; };
  return all_reduce(call, partition, value, larger);
}

bool holds_on_every_rank(const char* call, const Partition* partition, bool condition) {
  return largest_of_ranks(call, partition, condition ? 0 : 1) == 0;
}

bool overlaps_on_any_rank(const char* call, const Partition* partition, bool overlaps_here) {
  if (partition == nullptr || !has_empty_slab(*partition)) return overlaps_here;
  return !holds_on_every_rank(call, partition, !overlaps_here);
}

}  // namespace tenspace::detail
