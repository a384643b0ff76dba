#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <variant>

#include <tenspace/core/shape.hpp>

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

namespace detail {

using Subscript = std::variant<Index, Slice>;

template <class T>
concept SubscriptLike = std::same_as<T, Slice> || (std::integral<T> && !std::same_as<T, bool>);

template <SubscriptLike T>
Subscript to_subscript(const T& value) {
  if constexpr (std::integral<T>) {
    return static_cast<Index>(value);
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

/// Axes without a subscript are taken whole. Throws IndexError, or ValueError for a step of 0.
Selection resolve(const Shape& shape, std::span<const Subscript> subscripts);

template <SubscriptLike... Subscripts>
Selection resolve(const Shape& shape, const Subscripts&... subscripts) {
  const std::array<Subscript, sizeof...(Subscripts)> list{to_subscript(subscripts)...};
  return resolve(shape, std::span<const Subscript>(list));
}

Shape selected_shape(const Shape& shape, const Selection& selection);

}  // namespace detail
}  // namespace tenspace
