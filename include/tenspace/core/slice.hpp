#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <variant>

#include <tenspace/core/axes.hpp>
#include <tenspace/core/entry_type.hpp>

namespace tenspace {

/// A range of indices with Python's rules: negative ends count from the back, and ends beyond the
/// axis are clipped.
struct Slice {
  std::optional<Index> start;
  std::optional<Index> stop;
  Index step = 1;
};

/// `start:stop:step`, where `{}` leaves an end open.
constexpr Slice slice(std::optional<Index> start, std::optional<Index> stop, Index step = 1) {
  return {start, stop, step};
}

/// All of an axis: Python's `:`.
inline constexpr Slice whole{};

/// The type of `ellipsis`.
struct Ellipsis {};
/// The type of `newaxis`.
struct NewAxis {};

/// As many whole axes as the other subscripts leave: Python's `...`.
inline constexpr Ellipsis ellipsis{};

/// A new axis of extent 1.
inline constexpr NewAxis newaxis{};

namespace detail {

using Subscript = std::variant<Index, Slice, Ellipsis, NewAxis>;

/// A subscript that gives a view.
template <class T>
concept BasicSubscript = Integer<T> || OneOf<T, Slice, Ellipsis, NewAxis>;

template <BasicSubscript T>
Subscript to_subscript(const T& value) {
  if constexpr (Integer<T>) {
    return number_as<Index>("index", value);
  } else {
    return value;
  }
}

/// What a subscript picks from one axis, checked against its extent.
struct AxisSelection {
  Index start = 0;
  Index count = 0;
  Index step = 1;
  bool keeps_axis = true;
};

/// One entry for each axis of the indexed array.
using Selection = std::array<AxisSelection, max_rank>;

struct Subscripted {
  Selection selection;
  AxisSet new_axes;  ///< as axes of the result
};

/// Axes without a subscript are taken whole. Throws IndexError, or ValueError for a step of 0.
Subscripted resolve(const Shape& shape, std::span<const Subscript> subscripts);

template <BasicSubscript... Subscripts>
Subscripted resolve(const Shape& shape, const Subscripts&... subscripts) {
  const std::array<Subscript, sizeof...(Subscripts)> list{to_subscript(subscripts)...};
  return resolve(shape, std::span<const Subscript>(list));
}

/// Turns a negative index into the one it stands for. Throws IndexError.
Index resolve_index(const Shape& shape, int axis, Index index);

Shape selected_shape(const Shape& shape, const Selection& selection);

}  // namespace detail
}  // namespace tenspace
