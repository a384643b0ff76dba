#pragma once

// Weighted sums, and the test for overflow and underflow in them.

#include <tenspace/array/factories.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/space/detail/structure.hpp>

namespace tenspace::detail {

struct WideProduct {
  template <class Real>
  TENSPACE_INLINE double operator()(Real a, Real b) const {
    return static_cast<double>(a) * static_cast<double>(b);
  }
};

/// `f(w)`, where the expression `w` is the weights without their constant.
template <class Real, class Exec, class F>
auto with_factors(const FlatWeights<Real, Exec>& weights, const F& f) {
  const auto& factors = weights.factors;
  if (factors.empty()) return f(constant(Real(1)));
  if (factors.size() == 1) return f(factors[0]);
  return f(pointwise("weights", WideProduct{}, factors[0], factors[1]));
}

/// The weights without their constant, as one expression type for all weightings: slower than
/// `with_factors`, for kernels that rarely run.
template <class Real, class Exec>
auto general_factors(const FlatWeights<Real, Exec>& weights) {
  auto factors = weights.factors;
  factors.resize(2, ones<Real, Exec>({}));
  return pointwise("weights", WideProduct{}, factors[0], factors[1]);
}

/// Σ term(w, operands...) over a `window` of the plain values that each rank holds, in double
/// precision and without the weights' constant.
template <class Real, class Exec, class Term, class... X>
auto weighted_sum(const char* call, const Structure<Real, Exec>& space, const Window& window,
                  const Term& term, const X&... operands) {
  return with_factors(space.flat, [&](const auto& w) {
    const auto terms = pointwise(call, term, w, operands...);
    return reduce_window<Exec>(call, space.partition.get(), window, terms,
                               Sum<value_t<decltype(terms)>>{});
  });
}

/// Keeps a term that underflowed in precision `Real` from vanishing, so that a sum of 0 is exact.
template <class Real, class T>
TENSPACE_INLINE T unless_underflow(const T& term, bool is_nonzero) {
  constexpr double tiny = math::smallest_normal<Real>;
  const bool is_tiny = math::largest_part(term) < tiny;
  return both(both(is_tiny, is_nonzero), !math::isnan(term)) ? T(tiny) : term;
}

/// Whether a sum of `count` terms from `unless_underflow` lost nothing to overflow or underflow.
template <class Real, class T>
bool is_reliable(const T& sum, Index count, double factor_bound) {
  const double size = math::absolute(sum);
  const double lost =
      math::smallest_normal<Real> * std::max(factor_bound, 1.0) * static_cast<double>(count);
  return size == 0 || (std::isfinite(size) && size * math::epsilon<Real> >= lost);
}

}  // namespace tenspace::detail
