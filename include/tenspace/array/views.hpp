#pragma once

// The views that NumPy spells as functions. All share their entries with their argument.

#include <tenspace/array/tensor.hpp>

namespace tenspace {

/// A view without `axes`, which must have extent 1; by default without all axes of extent 1.
template <class T, class Exec>
Tensor<T, Exec> squeeze(const Tensor<T, Exec>& x) {
  return Tensor<T, Exec>(detail::squeeze(raw_of(x), std::nullopt));
}

template <class T, class Exec>
Tensor<T, Exec> squeeze(const Tensor<T, Exec>& x, const Axes& axes) {
  return Tensor<T, Exec>(detail::squeeze(raw_of(x), axes));
}

/// A view with a new axis of extent 1, which is `axis` of the result.
template <class T, class Exec>
Tensor<T, Exec> expand_dims(const Tensor<T, Exec>& x, int axis) {
  return Tensor<T, Exec>(detail::expand_dims(raw_of(x), axis));
}

/// A view with axis `from` moved to position `to`, and the others in their order.
template <class T, class Exec>
Tensor<T, Exec> moveaxis(const Tensor<T, Exec>& x, int from, int to) {
  return Tensor<T, Exec>(detail::move_axis(raw_of(x), from, to));
}

/// A view with two axes exchanged.
template <class T, class Exec>
Tensor<T, Exec> swapaxes(const Tensor<T, Exec>& x, int first, int second) {
  return Tensor<T, Exec>(detail::swap_axes(raw_of(x), first, second));
}

/// A view with the entries along `axes` in reverse order.
template <class T, class Exec>
Tensor<T, Exec> flip(const Tensor<T, Exec>& x, const Axes& axes = all_axes) {
  return Tensor<T, Exec>(detail::flip(raw_of(x), axes));
}

/// A view of `x` broadcast to `shape`. Writing to it throws ValueError if it repeats an entry.
template <class T, class Exec>
Tensor<T, Exec> broadcast_to(const Tensor<T, Exec>& x, const Shape& shape) {
  return Tensor<T, Exec>(detail::broadcast_to("broadcast_to", raw_of(x), shape));
}

/// A writable view of the entries (i, i + offset) of the two axes, along a new last axis.
template <class T, class Exec>
Tensor<T, Exec> diagonal(const Tensor<T, Exec>& x, Index offset = 0, int first_axis = 0,
                         int second_axis = 1) {
  return Tensor<T, Exec>(detail::diagonal(raw_of(x), offset, first_axis, second_axis));
}

/// All entries along one axis: a view where the strides allow, else a copy.
template <class T, class Exec>
Tensor<T, Exec> ravel(const Tensor<T, Exec>& x) {
  if (const auto view = detail::try_reshape(raw_of(x), x.size())) return Tensor<T, Exec>(*view);
  return x.flatten();
}

}  // namespace tenspace
