#pragma once

#include <tenspace/array/expression.hpp>
#include <tenspace/math/real.hpp>

namespace tenspace {
namespace detail {

template <class To>
struct Cast {
  template <class From>
  TENSPACE_INLINE To operator()(const From& value) const {
    if constexpr (Integer<To> && math::Real<From>) {
      // Outside the range, processors differ in what a plain cast gives.
      constexpr auto low = static_cast<From>(math::lowest<To>);
      constexpr auto high = static_cast<From>(math::largest<To>);  // which may round up
      const From raised = blend(math::isnan(value), From{0}, value < low ? low : value);
      if constexpr (sizeof(To) < sizeof(From)) {
        return static_cast<To>(raised < high ? raised : high);
      } else {
        return raised < high ? static_cast<To>(raised) : To{math::largest<To>};
      }
    } else {
      return convert<To>(value);
    }
  }
};

}  // namespace detail

/// The expression of the values of `x` as `T`. Integers wrap around. Real numbers convert to
/// integers by truncation, saturate at the ends of the range, and give 0 for NaN.
template <Entry T, Expression X>
auto astype(const X& x) {
  if constexpr (std::same_as<T, value_t<X>>) {
    return detail::node_t<X>(detail::node_of(x));
  } else {
    return detail::pointwise("astype", detail::Cast<T>{}, x);
  }
}

}  // namespace tenspace
