#pragma once

// Gathers whose indices differ from line to line, or are computed.

#include <tenspace/array/algorithms/sorting.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {
namespace detail {

/// The layout of the first entry of each line of `array` along `axis`. Throws unless the indices
/// have its rank, broadcast against its other axes, and lie on the axis.
RawTensor line_starts(const RawTensor& array, int axis, const Shape& indices,
                      const IndexBounds& bounds);

/// `repeat` with one count for all slices, or one for each. Throws ValueError for a negative one.
/// Explicitly instantiated.
template <class Exec>
RawTensor repeated(const RawTensor& array, const Indices<Exec>& counts, int axis);

}  // namespace detail

/// A plain tensor that takes from each line of `x` along `axis` the entries that the same line of
/// `indices` names, as `argsort` gives them. Throws IndexError for one out of range.
template <Expression X, Expression I>
auto take_along_axis(const X& x, const I& indices, int axis = -1) {
  using Exec = detail::backend_t<X, I>;
  const char* const call = "take_along_axis";
  const auto array = detail::stored(call, x);
  const auto checked = detail::indices_for_one_call<Exec>(indices);
  const auto starts = detail::line_starts(raw_of(array), axis, checked.shape(), bounds_of(checked));
  const detail::GatherEntry gather{{array.shape()[axis], array.stride(axis)}};
  return detail::evaluated(
      call, detail::pointwise(call, gather, detail::Table<value_t<X>, Exec>{raw_of(array)}, checked,
                              detail::Positions(starts)));
}

/// A plain tensor with each slice along `axis` repeated: `counts` times, or as often as its entry
/// of a vector says. Waits for the size of the result.
template <Expression X, class Counts = std::vector<Index>>
  requires(Integer<Counts> || detail::ArraySubscript<Counts>)
auto repeat(const X& x, const Counts& counts, int axis) {
  using Exec = detail::backend_t<X>;
  if constexpr (Integer<Counts>) {
    return repeat(x, std::vector{counts}, axis);
  } else {
    return Tensor<value_t<X>, Exec>(detail::repeated(
        raw_of(detail::stored("repeat", x)), detail::indices_for_one_call<Exec>(counts), axis));
  }
}

/// The same for the entries in row-major order.
template <Expression X, class Counts = std::vector<Index>>
  requires(Integer<Counts> || detail::ArraySubscript<Counts>)
auto repeat(const X& x, const Counts& counts) {
  return repeat(ravel(x), counts, 0);
}

}  // namespace tenspace
