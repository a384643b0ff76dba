#pragma once

// Array manipulation that copies: concatenate, stack, pad, tile, roll and meshgrid.

#include <tuple>

#include <tenspace/array/boundary.hpp>
#include <tenspace/array/factories.hpp>
#include <tenspace/array/views.hpp>

namespace tenspace {

/// How many entries `pad` adds at each end of an axis.
struct PadWidth {
  Index before;
  Index after;
};

/// Which way `meshgrid` lays out its first two vectors: as (columns, rows), or in order.
enum class Indexing { xy, ij };

namespace detail {

/// A new array, and the view of it that each part fills.
struct Joined {
  RawTensor whole;
  std::vector<RawTensor> parts;
};

enum class Join { concatenate, stack };

template <class Exec>
Joined allocate_joined(Join how, const std::vector<Shape>& parts, int axis, int entry_bytes);

template <class T, class Exec>
auto join(Join how, const std::vector<Tensor<T, Exec>>& parts, int axis) {
  std::vector<Shape> shapes;
  for (const auto& part : parts) shapes.push_back(part.shape());
  const Joined room = allocate_joined<Exec>(how, shapes, axis, sizeof(T));
  for (std::size_t k = 0; k < parts.size(); ++k) {
    copy_entries<Exec>("join", raw_of(parts[k]), room.parts[k]);
  }
  return Tensor<std::remove_const_t<T>, Exec>(room.whole);
}

template <Expression... X>
auto join(Join how, const std::tuple<X...>& parts, int axis) {
  using Result = Tensor<promote_t<value_t<X>...>, backend_t<X...>>;
  return std::apply(
      [&](const X&... part) {
        const Joined room = allocate_joined<backend_t<X...>>(how, {part.shape()...}, axis,
                                                             sizeof(typename Result::value_type));
        const RawTensor* next = room.parts.data();
        (store("join", part, Result(*next++)), ...);
        return Result(room.whole);
      },
      parts);
}

template <class Exec>
RawTensor padded(const RawTensor& array, std::vector<PadWidth> widths, Pad pad, const void* value);

template <class Exec>
RawTensor tiled(const RawTensor& array, const Shape& repeats);

template <class Exec>
RawTensor rolled(const RawTensor& array, const std::vector<Index>& shifts, const Axes& axes);

}  // namespace detail

/// Joins `parts` along an existing axis. They are tensors of one type, as in `concatenate({a, b})`,
/// or any expressions, as in `concatenate(std::tuple{a, 2 * b})`, whose types are then promoted.
/// Throws ShapeError unless the other axes agree, and ValueError for no parts.
template <class T, class Exec>
auto concatenate(const std::vector<Tensor<T, Exec>>& parts, int axis = 0) {
  return detail::join(detail::Join::concatenate, parts, axis);
}

template <class T, class Exec>
auto concatenate(std::initializer_list<Tensor<T, Exec>> parts, int axis = 0) {
  return concatenate(std::vector(parts), axis);
}

template <Expression... X>
auto concatenate(const std::tuple<X...>& parts, int axis = 0) {
  return detail::join(detail::Join::concatenate, parts, axis);
}

/// `concatenate`, as the Array API spells it.
template <class Parts>
auto concat(const Parts& parts, int axis = 0) {
  return concatenate(parts, axis);
}

template <class T, class Exec>
auto concat(std::initializer_list<Tensor<T, Exec>> parts, int axis = 0) {
  return concatenate(parts, axis);
}

/// Joins `parts` of one shape along a new axis. They are tensors of one type, or a `std::tuple` of
/// any expressions, whose types are then promoted.
template <class T, class Exec>
auto stack(const std::vector<Tensor<T, Exec>>& parts, int axis = 0) {
  return detail::join(detail::Join::stack, parts, axis);
}

template <class T, class Exec>
auto stack(std::initializer_list<Tensor<T, Exec>> parts, int axis = 0) {
  return stack(std::vector(parts), axis);
}

template <Expression... X>
auto stack(const std::tuple<X...>& parts, int axis = 0) {
  return detail::join(detail::Join::stack, parts, axis);
}

/// A padded copy of `x`, with one pair of widths for each axis or one for all. `value` is the fill
/// value of `Pad::constant`. Throws ValueError for a negative width, or a mode that only finite
/// differences have.
template <Expression X, Scalar Value = value_t<X>>
auto pad(const X& x, const std::vector<PadWidth>& widths, Pad mode = Pad::constant,
         const Value& value = {}) {
  using Exec = detail::backend_t<X>;
  const auto entry = detail::number_to_store<value_t<X>>("pad", value);
  return Tensor<value_t<X>, Exec>(
      detail::padded<Exec>(raw_of(detail::stored("pad", x)), widths, mode, &entry));
}

template <Expression X, Integer Width, Scalar Value = value_t<X>>
auto pad(const X& x, Width width, Pad mode = Pad::constant, const Value& value = {}) {
  const auto both_ends = detail::number_as<Index>("pad", width);
  return pad(x, {{both_ends, both_ends}}, mode, value);
}

/// `x` repeated along each axis. The shorter of its shape and `repeats` gets leading 1s.
template <Expression X>
auto tile(const X& x, const Shape& repeats) {
  using Exec = detail::backend_t<X>;
  return Tensor<value_t<X>, Exec>(detail::tiled<Exec>(raw_of(detail::stored("tile", x)), repeats));
}

/// A copy of `x`, circularly shifted along each of `axes`.
template <Expression X>
auto roll(const X& x, const std::vector<Index>& shifts, const Axes& axes) {
  using Exec = detail::backend_t<X>;
  return Tensor<value_t<X>, Exec>(
      detail::rolled<Exec>(raw_of(detail::stored("roll", x)), shifts, axes));
}

template <Expression X>
auto roll(const X& x, Index shift, const Axes& axes) {
  return roll(x, std::vector{shift}, axes);
}

/// A copy of `x`, circularly shifted as if it were flattened in row-major order.
template <Expression X>
auto roll(const X& x, Index shift) {
  return roll(ravel(detail::stored("roll", x)), shift, 0).reshape(x.shape());
}

/// Coordinate arrays from coordinate vectors, as a tuple: `auto [x, y] = meshgrid(xs, ys)`.
template <Expression... X>
auto meshgrid(Indexing indexing, const X&... vectors) {
  constexpr int rank = sizeof...(X);
  const Shape shape{vectors.shape().size()...};
  int axis = 0;
  const auto spread = [&](const auto& vector) {
    const Shape own = detail::reduced_shape(shape, ~detail::AxisSet().set(axis++), keepdims);
    const auto grid = broadcast_to(ravel(vector).reshape(own), shape);
    return (indexing == Indexing::xy && rank > 1 ? swapaxes(grid, 0, 1) : grid).copy();
  };
  return std::tuple{spread(detail::stored("meshgrid", vectors))...};
}

template <Expression... X>
auto meshgrid(const X&... vectors) {
  return meshgrid(Indexing::xy, vectors...);
}

}  // namespace tenspace
