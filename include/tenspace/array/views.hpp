#pragma once

// The views that NumPy spells as functions. A Tensor or an Element gives a plain tensor that shares
// its entries, and a lazy expression gives another one.

#include <tenspace/array/eval.hpp>

namespace tenspace {

/// A view without `axes`, which must have extent 1; by default without all axes of extent 1.
template <Expression X>
auto squeeze(const X& x, const Axes& axes) {
  return detail::view_of("squeeze", x, [&](const auto& a) { return detail::squeeze(a, axes); });
}

template <Expression X>
auto squeeze(const X& x) {
  return detail::view_of("squeeze", x, [](const auto& a) { return detail::squeeze(a, {}); });
}

/// A view with a new axis of extent 1, which is `axis` of the result.
template <Expression X>
auto expand_dims(const X& x, int axis) {
  return detail::view_of("expand_dims", x,
                         [&](const auto& a) { return detail::expand_dims(a, axis); });
}

/// A view with axis `from` moved to position `to`, and the others in their order.
template <Expression X>
auto moveaxis(const X& x, int from, int to) {
  return detail::view_of("moveaxis", x,
                         [&](const auto& a) { return detail::move_axis(a, from, to); });
}

/// A view with two axes exchanged.
template <Expression X>
auto swapaxes(const X& x, int first, int second) {
  return detail::view_of("swapaxes", x,
                         [&](const auto& a) { return detail::swap_axes(a, first, second); });
}

/// A view with the entries along `axes` in reverse order.
template <Expression X>
auto flip(const X& x, const Axes& axes = all_axes) {
  return detail::view_of("flip", x, [&](const auto& a) { return detail::flip(a, axes); });
}

/// A view of `x` broadcast to `shape`. Writing to it throws ValueError if it repeats an entry.
template <Expression X>
auto broadcast_to(const X& x, const Shape& shape) {
  const char* const call = "broadcast_to";
  return detail::view_of(call, x,
                         [&](const auto& a) { return detail::broadcast_to(call, a, shape); });
}

/// A view of the entries (i, i + offset) of the two axes, along a new last axis. That of a tensor
/// is writable.
template <Expression X>
auto diagonal(const X& x, Index offset = 0, int first_axis = 0, int second_axis = 1) {
  return detail::view_of("diagonal", x, [&](const auto& a) {
    return detail::diagonal(a, offset, first_axis, second_axis);
  });
}

/// All entries along one axis, as a tensor: a view where the strides allow, else a copy.
template <Expression X>
auto ravel(const X& x) {
  if constexpr (detail::Handle<X>) {
    const auto array = detail::as_plain("ravel", x);
    using Result = std::remove_const_t<decltype(array)>;
    if (const auto view = detail::try_reshape(raw_of(array), array.size())) return Result(*view);
    return Result(array.flatten());
  } else {
    return detail::evaluated("ravel", x).reshape(x.shape().size());
  }
}

/// `x.transpose(axes)`, as the Array API spells it.
template <Expression X>
auto permute_dims(const X& x, const Axes& axes) {
  return detail::as_plain("permute_dims", x).transpose(axes);
}

/// A view with the last two axes exchanged.
template <Expression X>
auto matrix_transpose(const X& x) {
  return swapaxes(x, -2, -1);
}

/// A tensor with the entries in another shape: a view where the strides allow, else a copy.
template <Expression X>
auto reshape(const X& x, const NewShape& shape) {
  const Shape resolved = resolve_shape(shape, x.shape());
  if constexpr (detail::Handle<X>) {
    const auto array = detail::as_plain("reshape", x);
    if (const auto view = detail::try_reshape(raw_of(array), resolved))
      return decltype(ravel(x))(*view);
  }
  return ravel(x).reshape(resolved);
}

/// The shape that all of these broadcast to. Throws ShapeError if there is none.
template <std::same_as<Shape>... Shapes>
Shape broadcast_shapes(const Shapes&... shapes) {
  return detail::broadcast("broadcast_shapes", {&detail::no_axes, &shapes...});
}

/// A tuple of views of the operands, broadcast to one shape.
template <Expression... X>
auto broadcast_arrays(const X&... operands) {
  const Shape shape = broadcast_shapes(operands.shape()...);
  return std::make_tuple(broadcast_to(operands, shape)...);
}

}  // namespace tenspace
