#include <tenspace/array/halos.hpp>

namespace tenspace::detail {
namespace {

/// One row, seen as each of `count`.
RawTensor repeated_row(const RawTensor& slab, Index row, Index count) {
  RawTensor rows = narrow(slab, 0, row, 1);
  rows.shape = with_extent(rows.shape, 0, count);
  rows.strides[0] = 0;
  return rows;
}

}  // namespace

template <class Exec>
auto Halos<Exec>::ends_of(const Shape& slab) const -> std::vector<End> {
  const Index rows = partition_->rows;
  const Index extent = partition_->extent;
  const Index offset = partition_->offset();
  const auto holder_outside = [&](Index row) -> std::optional<int> {
    const Index global = offset + row;
    if ((row >= 0 && row < rows) || (!wraps_ && (global < 0 || global == extent))) return {};
    return partition_->owner_of((global + extent) % extent);
  };
  std::vector<End> ends;
  for (Index row = 0; rows < extent && row < rows; row += std::max<Index>(rows - 1, 1)) {
    const auto before = holder_outside(row - 1);
    const auto after = holder_outside(row + 1);
    if (!before && !after) continue;
    const Index behind = before || row > 0 ? 1 : 0;
    const Index ahead = after || row < rows - 1 ? 1 : 0;
    const RowSpan span{behind, 1, offset + row - behind != 0, offset + row + ahead != extent - 1};
    ends.push_back({row, {with_extent(slab, 0, behind + 1 + ahead), {}, span}, before, after});
  }
  return ends;
}

template <class Exec>
auto Halos<Exec>::patches_of(const RawTensor& slab) const -> const Patches* {
  const auto found = std::find_if(patches_.begin(), patches_.end(),
                                  [&](const Patches& own) { return same_entries(own.slab, slab); });
  return found == patches_.end() ? nullptr : &*found;
}

// One rank may be the neighbour on both sides. So all list what travels forwards first.
template <class Exec>
void Halos<Exec>::fetch(const RawTensor& slab, const std::vector<End>& ends,
                        Exchange<Exec>& exchange) {
  std::vector<RawTensor> patches;
  for (const End& end : ends) {
    const RawTensor& patch =
        patches.emplace_back(allocate<Exec>(end.patch.shape, slab.entry_bytes));
    const Index first = end.before ? 1 : 0;
    const Index count = patch.shape[0] - first - (end.after ? 1 : 0);
    const Index start = std::max<Index>(end.row - 1, 0);
    copy_entries<Exec>(call_, narrow(slab, 0, start, count), narrow(patch, 0, first, count));
  }
  const auto row = [](const RawTensor& array, Index index) { return narrow(array, 0, index, 1); };
  const End& first = ends.front();
  const End& last = ends.back();
  if (last.after) exchange.send(*last.after, row(slab, last.row));
  if (first.before) exchange.receive(*first.before, row(patches.front(), 0));
  if (first.before) exchange.send(*first.before, row(slab, 0));
  if (last.after) exchange.receive(*last.after, row(patches.back(), last.patch.shape[0] - 1));
  patches_.push_back({slab, patches});
}

template <class Exec>
void Halos<Exec>::for_each_piece(const Shape& slab, std::span<const Operand> operands,
                                 const std::function<void(const Window&)>& launch) {
  if (slab.size() == 0) return;
  const std::vector<End> ends = ends_of(slab);
  if (ends.empty()) return launch({slab});

  Exchange<Exec> exchange(call_, *partition_->ranks);
  std::vector<RawTensor> slabs;
  for (const auto& [array, use] : operands) {
    slabs.push_back(*array);
    if (use != Use::shifted || array->shape != slab) continue;
    if (patches_of(*array) == nullptr) fetch(*array, ends, exchange);
  }
  exchange.start();
  const bool is_cut_before = ends.front().before.has_value();
  const bool is_cut_after = ends.back().after.has_value();
  const Index inside = slab[0] - std::ssize(ends);
  if (inside > 0)
    launch({slab, {}, RowSpan{is_cut_before ? 1 : 0, inside, is_cut_before, is_cut_after}});
  exchange.finish();

  for (std::size_t end = 0; end < ends.size(); ++end) {
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (!operands[k].is_streamed() || slabs[k].shape != slab) continue;
      // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the caller's copy is not const
      const_cast<RawTensor&>(*operands[k].array) =
          operands[k].use == Use::shifted
              ? patches_of(slabs[k])->of_ends[end]
              : repeated_row(slabs[k], ends[end].row, ends[end].patch.shape[0]);
    }
    launch(ends[end].patch);
  }
}

#define TENSPACE_INSTANTIATE(Exec) template class Halos<Exec>;
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
