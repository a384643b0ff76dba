#pragma once

// The declarations that Tensor and Element need for advanced indexing; advanced.hpp has the rest.

#include <ranges>

#include <tenspace/array/expression.hpp>

namespace tenspace {
namespace detail {

template <class S>
concept HostIndexList = std::ranges::sized_range<S> && Integer<std::ranges::range_value_t<S>>;

/// Integers on the device or on the host, or a mask.
template <class S>
concept ArraySubscript = HostIndexList<S> || (Expression<S> && std::integral<value_t<S>>);

/// One array for each of several axes, as `nonzero` gives them.
template <class S>
concept ArraySubscripts = std::ranges::range<S> && Expression<std::ranges::range_value_t<S>>;

template <class S>
concept HasArray = ArraySubscript<S> || ArraySubscripts<S>;

template <class... S>
concept WithArrays = ((BasicSubscript<S> || HasArray<S>) && ...) && (HasArray<S> || ...);

template <class Exec, class Given>
decltype(auto) for_one_call(const Given& given);

}  // namespace detail

template <class T, class Exec>
class Picked;

/// The Tensor or Element that advanced indexing returns. It is like any other, except that
/// `a(mask).assign(0)`, which would write to a copy that nobody keeps, does not compile.
template <class Array>
class Copied : public Array {
 public:
  Copied(const Array& values) : Array(values) {}  // NOLINT(google-explicit-constructor)
  Copied(const Copied&) = default;
  Copied& operator=(const Copied&) & = default;
  ~Copied() = default;

  template <class X>
  void operator=(const X& values) && {
    std::move(*this).assign(values);
  }

  /// Writes to the copy, which must have a name.
  template <ExpressionOrScalar X>
  void assign(const X& values) const& {
    Array::assign(values);
  }

  template <ExpressionOrScalar X>
  void assign(const X& /*values*/) && {
    static_assert(
        detail::never<X>,
        "tenspace: a(indices) is a copy; to change a, write to a.at(indices) with assign or +=");
  }
};

}  // namespace tenspace
