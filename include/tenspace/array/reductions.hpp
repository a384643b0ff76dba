#pragma once

#include <tenspace/array/complex_math.hpp>
#include <tenspace/array/expression.hpp>
#include <tenspace/kernel/reduce.hpp>

namespace tenspace {
namespace detail {

/// Throws ValueError for a shape without entries.
void require_entries(const char* call, const Shape& shape);

/// What reducers whose terms are plain numbers have in common.
template <class T>
struct Accumulates {
  using value_type = T;

  template <class Term>
  TENSPACE_INLINE static T lift(const Term& term) {
    return convert<T>(term);
  }
};

template <class T>
struct Sum : Accumulates<wide_t<T>> {
  using Wide = wide_t<T>;
  static constexpr const char* name = "sum";

  TENSPACE_INLINE static Wide identity() { return Wide(0); }
  TENSPACE_INLINE static Wide join(const Wide& a, const Wide& b) { return a + b; }
};

template <class T>
struct Product : Accumulates<wide_t<T>> {
  using Wide = wide_t<T>;
  static constexpr const char* name = "prod";

  TENSPACE_INLINE static Wide identity() { return Wide(1); }
  TENSPACE_INLINE static Wide join(const Wide& a, const Wide& b) { return a * b; }
};

template <class T>
TENSPACE_INLINE T greatest_value() {
  constexpr real_t<T> infinity = math::infinity<real_t<T>>;
  if constexpr (is_complex<T>) {
    return {infinity, infinity};
  } else {
    return infinity;
  }
}

// Kokkos's own Min and Max start from a finite value and drop NaN.

template <class T>
struct Minimum : Accumulates<T> {
  static constexpr const char* name = "min";
  static constexpr bool needs_entries = true;

  TENSPACE_INLINE static T identity() { return greatest_value<T>(); }
  TENSPACE_INLINE static T join(const T& a, const T& b) { return math::minimum(a, b); }
};

template <class T>
struct Maximum : Accumulates<T> {
  static constexpr const char* name = "max";
  static constexpr bool needs_entries = true;

  TENSPACE_INLINE static T identity() { return -greatest_value<T>(); }
  TENSPACE_INLINE static T join(const T& a, const T& b) { return math::maximum(a, b); }
};

template <class T>
struct Mean : Sum<T> {
  static constexpr const char* name = "mean";
  static constexpr bool needs_entries = true;

  static wide_t<T> finish(const wide_t<T>& total, Index count) {
    return math::divide(total, static_cast<double>(count));
  }
};

template <Expression X, Reducer R>
auto reduce(const char* call, const X& expression, const R& reducer) {
  const auto& node = node_of(expression);
  return launch_reduce<execution_space_t<X>>(call, {node.shape()}, node, reducer);
}

}  // namespace detail

/// The type of `sum`, `max` and the like. A call reduces all entries of an expression in one pass,
/// without weights, and waits for the result.
template <template <class> class Reducer>
struct Reduction {
  template <Expression X>
  value_t<X> operator()(const X& expression) const {
    using R = Reducer<value_t<X>>;
    const Shape& shape = expression.shape();
    if constexpr (requires { R::needs_entries; }) detail::require_entries(R::name, shape);
    auto total = detail::reduce(R::name, expression, R{});
    if constexpr (requires { R::finish; }) total = R::finish(total, shape.size());
    return detail::convert<value_t<X>>(total);
  }
};

/// These accumulate in double precision.
inline constexpr Reduction<detail::Sum> sum{};
inline constexpr Reduction<detail::Product> prod{};
inline constexpr Reduction<detail::Mean> mean{};

/// A NaN among the entries is the result. Like `mean`, they throw ValueError if there are none.
inline constexpr Reduction<detail::Minimum> min{};
inline constexpr Reduction<detail::Maximum> max{};

}  // namespace tenspace
