#pragma once

#include <bitset>
#include <vector>

#include <tenspace/core/scalar.hpp>
#include <tenspace/core/shape.hpp>

namespace tenspace {

class Axes;

namespace detail {

using AxisSet = std::bitset<max_rank>;

AxisSet axis_set(const char* call, const Axes& axes, int rank);

}  // namespace detail

/// Some axes of an array, in order: `Axes{0, -1}`. Negative ones count from the last.
class Axes {
 public:
  template <Integer... Axis>
  Axes(Axis... axes) : axes_{static_cast<int>(axes)...} {}  // NOLINT(google-explicit-constructor)

  explicit Axes(std::vector<int> axes) : axes_(std::move(axes)) {}

  /// Every axis, whatever the rank.
  struct All {};
  Axes(All /*all*/) : is_all_(true) {}  // NOLINT(google-explicit-constructor)

 private:
  /// The non-negative axes that `axes` names in an array of rank `rank`. Throws IndexError for one
  /// out of range, and ValueError for a repeated one.
  friend std::vector<int> resolve_axes(const char* call, const Axes& axes, int rank);
  friend detail::AxisSet detail::axis_set(const char* call, const Axes& axes, int rank);

  std::vector<int> axes_;
  bool is_all_ = false;
};

/// Every axis, wherever an Axes is taken.
inline constexpr Axes::All all_axes{};

/// Whether reduced axes stay, with extent 1, so that the result broadcasts against the input.
struct KeepDims {
  bool is_set = false;
};

/// Keeps the reduced axes: `sum(x, 1, keepdims)`.
inline constexpr KeepDims keepdims{true};

namespace detail {

/// The order of axes that undoes `order`.
Axes inverse_permutation(const std::vector<int>& order);

/// `shape` with `extent` along `axis`.
Shape with_extent(const Shape& shape, int axis, Index extent);

/// `shape` without `axes`, or with extent 1 along them.
Shape reduced_shape(const Shape& shape, AxisSet axes, KeepDims keep);

/// The product of the extents along `axes`.
Index entries_along(const Shape& shape, AxisSet axes);

}  // namespace detail
}  // namespace tenspace
