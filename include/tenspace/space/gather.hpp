#pragma once

// Scatter and gather, between the elements of a partitioned space and global tensors.

#include <tenspace/space/element.hpp>

namespace tenspace {
namespace detail {

enum class Flow { to_slabs, to_whole };

/// Copies between the slabs and the global tensor `whole()` on rank `root`, or on every rank if
/// there is no root. Only those ranks call `whole`. Compiled once.
template <class Exec>
void move_slabs(const char* call, const Partition& partition, const Shape& shape,
                const RawTensor& slab, Flow flow, std::optional<int> root,
                const std::function<RawTensor()>& whole);

template <class T, class Exec>
std::optional<Tensor<T, Exec>> gathered_on(const char* call, const Element<T, Exec>& x,
                                           std::optional<int> root) {
  const Partition* const partition = partition_of(x);
  if (partition == nullptr) return x.tensor().copy();
  std::optional<Tensor<T, Exec>> result;
  move_slabs<Exec>(call, *partition, x.shape(), raw_of(x.local()), Flow::to_whole, root,
                   [&] { return raw_of(result.emplace(empty<T, Exec>(x.shape()))); });
  return result;
}

}  // namespace detail

/// Distributes the global `values` of rank `root` as an element of `space`. Those of the other
/// ranks are ignored. Collective if the space is partitioned.
template <class T, class Exec>
Element<T, Exec> scatter(const TensorSpace<T, Exec>& space,
                         const std::type_identity_t<Tensor<const T, Exec>>& values, int root = 0) {
  const char* const call = "scatter";
  const auto checked = [&] {
    detail::require_same_shape(call, space.shape(), values.shape());
    return values;
  };
  if (!space.is_partitioned()) return space.element(checked());
  std::optional<Element<T, Exec>> x;
  detail::together(call, detail::partition_of(space), [&] { x.emplace(space.empty()); });
  detail::move_slabs<Exec>(call, *detail::partition_of(space), space.shape(), raw_of(x->local()),
                           detail::Flow::to_slabs, root, [&] { return raw_of(checked()); });
  return *x;
}

/// A copy of all entries of `x` on rank `root`, and nothing on the others. Collective. If the space
/// is not partitioned, every caller gets a copy.
template <class T, class Exec>
std::optional<Tensor<T, Exec>> gather(const Element<T, Exec>& x, int root = 0) {
  return detail::gathered_on("gather", x, root);
}

/// A copy of all entries of `x` on every rank. Collective if the space is partitioned.
template <class T, class Exec>
Tensor<T, Exec> all_gather(const Element<T, Exec>& x) {
  return detail::gathered_on("all_gather", x, std::nullopt).value();
}

}  // namespace tenspace
