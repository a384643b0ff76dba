#include <tenspace/array/indexing/indices.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/kernel/detail/fast_divisor.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

struct FindBounds {
  using value_type = IndexBounds;

  TENSPACE_INLINE static IndexBounds identity() { return {}; }
  TENSPACE_INLINE static IndexBounds lift(Index index) { return {index, index}; }

  TENSPACE_INLINE static IndexBounds join(const IndexBounds& a, const IndexBounds& b) {
    return {math::minimum(a.lowest, b.lowest), math::maximum(a.highest, b.highest)};
  }
};

class IndexAlong {
 public:
  IndexAlong(Index stride, Index extent)
      : extent_(extent),
        by_stride_(std::max<Index>(stride, 1)),
        by_extent_(std::max<Index>(extent, 1)) {}

  TENSPACE_INLINE Index operator()(Index position) const {
    const Index line = by_stride_.quotient(position);
    return line - by_extent_.quotient(line) * extent_;
  }

 private:
  Index extent_;
  FastDivisor<std::uint64_t> by_stride_;
  FastDivisor<std::uint64_t> by_extent_;
};

}  // namespace

void require_indices_below(const char* call, const IndexBounds& bounds, Index count) {
  if (bounds.lowest < 0 || bounds.highest >= count) {
    throw IndexError(message(call, ": needs indices from 0 to ", count - 1, ", got ",
                             bounds.lowest < 0 ? bounds.lowest : bounds.highest));
  }
}

template <class Exec>
IndexBounds bounds_of(const Tensor<const Index, Exec>& indices) {
  return total_of("indices", indices, FindBounds{});
}

template <class Exec>
std::vector<Tensor<Index, Exec>> unravel_positions(const Tensor<Index, Exec>& positions,
                                                   const Shape& shape) {
  if (shape.rank() == 0)
    throw ShapeError("nonzero and unravel_index need a shape of rank 1 or more");
  if (shape.rank() == 1) return {positions};
  const Strides strides = row_major_strides(shape);
  std::vector<Tensor<Index, Exec>> indices;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    indices.push_back(
        eval(pointwise("nonzero", IndexAlong(strides[axis], shape[axis]), positions)));
  }
  return indices;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TENSPACE_INSTANTIATE(Exec)                                                        \
  template IndexBounds bounds_of(const Tensor<const Index, Exec>&);                       \
  template std::vector<Tensor<Index, Exec>> unravel_positions(const Tensor<Index, Exec>&, \
                                                              const Shape&);
// NOLINTEND(bugprone-macro-parentheses)
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail

std::vector<tenspace::Index> tenspace::unravel_index(Index position, const Shape& shape) {
  detail::require_indices_below("unravel_index", {position, position}, shape.size());
  std::vector<Index> index(shape.rank());
  for (int axis = shape.rank() - 1; axis >= 0; position /= shape[axis--]) {
    index[axis] = position % shape[axis];
  }
  return index;
}
