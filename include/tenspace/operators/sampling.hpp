#pragma once

#include <tenspace/array/indexing/indices.hpp>
#include <tenspace/array/indexing/scatter_add.hpp>
#include <tenspace/operators/user_operator.hpp>

namespace tenspace {
namespace detail {

/// Counts negative positions from the end.
struct Sample {
  Index size;

  TENSPACE_INLINE Index place(Index position) const {
    return position < 0 ? position + size : position;
  }

  template <class T>
  TENSPACE_INLINE T operator()(const T* entries, Index position) const {
    return entries[place(position)];
  }

  template <class T>
  TENSPACE_INLINE void operator()(const Adder<T, 1>& add, const T& value, Index position) const {
    add(value, place(position));
  }
};

}  // namespace detail

/// The gather x ↦ its entries at these row-major positions, which may repeat; its transpose is a
/// scatter-add. `range` has their shape. Throws IndexError for a position outside the domain.
template <class T, class Exec>
auto sampling(const TensorSpace<T, Exec>& domain, const TensorSpace<T, Exec>& range,
              const std::type_identity_t<Indices<Exec>>& positions) {
  detail::require_whole_spaces("sampling", domain, range);
  detail::require_same_shape("sampling (the range)", positions.shape(), range.shape());
  if (const auto [lowest, highest] = bounds_of(positions); lowest <= highest) {
    for (const Index end : {lowest, highest}) detail::resolve_index(domain.size(), 0, end);
  }
  const detail::Sample sample{domain.size()};
  return linear_operator(
      domain, range,
      [=](const detail::Input<T, Exec>& x, const Tensor<T, Exec>& out) {
        const detail::Table<T, Exec> entries{raw_of(x)};
        detail::store("sampling", detail::pointwise("sampling", sample, entries, positions), out);
      },
      [=](const detail::Input<T, Exec>& y, const Tensor<T, Exec>& out) {
        out.assign(0);
        scatter_add<1>(out.reshape(out.size()), OutOfRange::skip, sample, y, positions);
      });
}

/// The gather x ↦ its entries at these row-major positions, into a range with weight 1.
template <class T, class Exec>
auto sampling(const TensorSpace<T, Exec>& domain,
              const std::type_identity_t<Indices<Exec>>& positions) {
  return sampling(domain, TensorSpace<T, Exec>(positions.shape()), positions);
}

}  // namespace tenspace
