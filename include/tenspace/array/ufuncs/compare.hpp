#pragma once

// Comparing whole arrays, on the device.

#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {

/// The bounds of `isclose`, and whether NaN is close to NaN.
struct Tolerance {
  double rtol = 1e-5;
  double atol = 1e-8;
  bool equal_nan = false;
};

namespace detail {

template <class T>
struct IsClose {
  real_t<T> rtol;
  real_t<T> atol;
  bool equal_nan;

  template <class A, class B>
  TENSPACE_INLINE bool operator()(const A& first, const B& second) const {
    const T a = convert<T>(first);
    const T b = convert<T>(second);
    if (a == b) return true;
    if (!math::isfinite(b)) return equal_nan && math::isnan(a) && math::isnan(b);
    return math::absolute(a - b) <= atol + rtol * math::absolute(b);
  }
};

}  // namespace detail

/// The expression |a - b| <= atol + rtol |b|. An infinity is close only to itself.
template <class A, class B>
  requires detail::LazyOperands<A, B>
auto isclose(const A& a, const B& b, const Tolerance& tolerance = {}) {
  using T = detail::common_argument_t<detail::Quotient, A, B>;
  const detail::IsClose<T> test{static_cast<real_t<T>>(tolerance.rtol),
                                static_cast<real_t<T>>(tolerance.atol), tolerance.equal_nan};
  return detail::pointwise("isclose", test, detail::argument_node<T>("isclose", a),
                           detail::argument_node<T>("isclose", b));
}

/// Whether `isclose` holds everywhere. Blocks until the result is on the host.
template <class A, class B>
  requires detail::LazyOperands<A, B>
bool allclose(const A& a, const B& b, const Tolerance& tolerance = {}) {
  return all(isclose(a, b, tolerance));
}

/// Whether the shapes and all entries are equal, and for two Elements their spaces. NaN is not
/// equal to NaN.
template <Expression A, Expression B>
bool array_equal(const A& a, const B& b) {
  if constexpr (requires { a.space(), b.space(); }) {
    if constexpr (std::same_as<decltype(a.space()), decltype(b.space())>) {
      return a.space() == b.space() && all(equal(a, b));
    } else {
      return false;
    }
  } else {
    return a.shape() == b.shape() && all(equal(a, b));
  }
}

}  // namespace tenspace
