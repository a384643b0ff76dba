#include <numeric>

#include <tenspace/array/algorithms/quantile.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

struct RowOf {
  Index length;

  TENSPACE_INLINE std::uint64_t operator()(Index position) const { return position / length; }
};

}  // namespace

template <class Exec>
RawTensor group_by_row(const RawTensor& positions, Index length) {
  if (positions.shape.size() <= length) return positions;
  const auto rows =
      evaluated("sort", pointwise("sort", RowOf{length}, Stored<Index, Exec>{positions}));
  const auto last_row = static_cast<std::uint64_t>(positions.shape.size() / length - 1);
  return sort_by_key<Exec>({raw_of(rows), positions}, static_cast<int>(std::bit_width(last_row)))
      .indices;
}

RankRange ranks_for_quantiles(const char* call, std::span<const double> qs, Index length) {
  if (length == 0) refuse(call, "needs at least one entry");
  RankRange ranks{qs.empty() ? 0 : length - 1, 0};
  for (const double q : qs) {
    if (!(q >= 0 && q <= 1)) throw ValueError(message(call, ": q must be from 0 to 1, got ", q));
    const auto below = static_cast<Index>(q * static_cast<double>(length - 1));
    ranks = {std::min(ranks.first, below), std::max(ranks.last, std::min(below + 1, length - 1))};
  }
  return ranks;
}

RawTensor with_axes_last(const RawTensor& array, AxisSet axes) {
  std::vector<int> order(array.shape.rank());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(), [&](int axis) { return !axes[axis]; });
  return permute(array, Axes(order));
}

#define TENSPACE_INSTANTIATE(Exec) template RawTensor group_by_row<Exec>(const RawTensor&, Index);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
