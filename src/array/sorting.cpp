#include <tenspace/array/algorithms/sorting.hpp>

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

#define TENSPACE_INSTANTIATE(Exec) template RawTensor group_by_row<Exec>(const RawTensor&, Index);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
