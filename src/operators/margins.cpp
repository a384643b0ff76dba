#include <tenspace/operators/detail/margins.hpp>

#include "array/exchange.hpp"
#include "core/partition.hpp"

namespace tenspace::detail {

// Every rank visits the ghost rows of all ranks in the same order, so that sends and receives
// match.
template <class T, class Exec>
Margins<T, Exec>::Margins(const char* call, PartitionHandle partition, std::vector<PadWidth> widths,
                          Pad pad)
    : call_(call), partition_(std::move(partition)), widths_(std::move(widths)), pad_(pad) {
  if (!partition_) return;
  const auto [before, after] = widths_[split_axis()];
  const Index first = partition_->offset() - before;
  for (int rank = 0; rank < partition_->ranks->size(); ++rank) {
    const Index start = partition_->starts[rank];
    const Index end = partition_->starts[rank + 1];
    for (Index k = 0; start < end && k < before + after; ++k) {
      const Index row = k < before ? start - before + k : end + k - before;
      const bool is_inside = row >= 0 && row < partition_->extent;
      if (!is_inside && pad == Pad::constant) continue;
      const Index source = is_inside ? row : boundary_index(pad, partition_->extent, row);
      if (partition_->holds(source)) halo_rows_.push_back({source - first, rank, false});
      if (rank == partition_->ranks->rank())
        halo_rows_.push_back({row - first, partition_->owner_of(source), true});
    }
  }
}

template <class T, class Exec>
int Margins<T, Exec>::split_axis() const {
  return static_cast<int>(widths_.size()) - 1 - partition_->trailing_axes;
}

template <class T, class Exec>
Tensor<T, Exec> Margins<T, Exec>::extend(const Input<T, Exec>& x) const {
  const Tensor<T, Exec> extended = tenspace::pad(x, widths_, pad_);
  if (halo_rows_.empty()) return extended;
  Exchange<Exec> exchange(call_, *partition_->ranks);
  for (const auto& [row, peer, is_ghost] : halo_rows_) {
    const RawTensor entries = narrow(raw_of(extended), split_axis(), row, 1);
    is_ghost ? exchange.receive(peer, entries) : exchange.send(peer, entries);
  }
  exchange.run();
  return extended;
}

template <class T, class Exec>
void Margins<T, Exec>::fold(const Tensor<T, Exec>& extended, const Tensor<T, Exec>& out) const {
  if (!partition_) return Extension<T, Exec>::fold(extended, widths_, pad_, out);
  const int axis = split_axis();
  const auto rows = [&](Index start, Index count) {
    return Tensor<T, Exec>(narrow(raw_of(extended), axis, start, count));
  };
  Exchange<Exec> exchange(call_, *partition_->ranks);
  std::vector<std::pair<Tensor<T, Exec>, Tensor<T, Exec>>> sums;
  for (const auto& [row, peer, is_ghost] : halo_rows_) {
    const auto own = rows(row, 1);
    if (is_ghost) {
      exchange.send(peer, raw_of(own));
    } else {
      exchange.receive(peer, raw_of(sums.emplace_back(own, empty<T, Exec>(own.shape())).second));
    }
  }
  exchange.run();
  for (const auto& [own, margin] : sums) combine<T, Exec>(call_, T(1), margin, T(1), own, own);

  std::vector<PadWidth> others = widths_;
  others[axis] = {0, 0};
  Extension<T, Exec>::fold(rows(widths_[axis].before, partition_->rows), others, pad_, out);
}

#define TENSPACE_INSTANTIATE(T, Exec) template class Margins<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
