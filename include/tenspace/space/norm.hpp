#pragma once

#include <tenspace/space/detail/weighted_sum.hpp>
#include <tenspace/space/element.hpp>

namespace tenspace {
namespace detail {

// A norm is the distance from a constant 0, so every term takes two values.

struct AbsoluteDifference {
  template <class A, class B>
  TENSPACE_INLINE auto operator()(const A& x, const B& y) const {
    return math::absolute(Promoting<op::subtract>{}(x, y));
  }
};

struct SquareTerm {
  template <class A, class B>
  TENSPACE_INLINE double operator()(double weight, const A& x, const B& y) const {
    const auto difference = Promoting<op::subtract>{}(x, y);
    using T = decltype(difference);
    const double term = weight * math::squared_modulus(convert<wide_t<T>>(difference));
    if constexpr (std::same_as<real_t<T>, float>) return term;  // far inside the range of double
    return unless_underflow<double>(term, math::largest_part(difference) != 0);
  }
};

template <class Real>
struct PowerTerm {
  Real p;

  template <class A, class B>
  TENSPACE_INLINE double operator()(double weight, const A& x, const B& y) const {
    const auto gap = static_cast<Real>(AbsoluteDifference{}(x, y));
    return unless_underflow<Real>(weight * math::uniform_power(gap, p), gap != 0);
  }
};

/// Accumulates (Σ t^p)^(1/p) scaled by the largest t so far, as the classic BLAS nrm2 does, so that
/// nothing can overflow.
struct RescaledNorm {
  using is_rarely_used = void;

  struct value_type {
    double largest;
    double sum;
  };

  double p;

  TENSPACE_INLINE static value_type identity() { return {0, 0}; }
  TENSPACE_INLINE static value_type lift(double t) { return {t, 1}; }

  KOKKOS_FUNCTION value_type join(const value_type& a, const value_type& b) const {
    const value_type& high = a.largest < b.largest ? b : a;
    const value_type& low = a.largest < b.largest ? a : b;
    const double ratio = low.largest == high.largest ? 1 : low.largest / high.largest;
    return {high.largest, high.sum + low.sum * std::pow(ratio, p)};
  }

  double finish(const value_type& total) const {
    return total.largest * std::pow(total.sum, 1 / p);
  }
};

/// t = w^(1/p) |x - y|, which is finite whenever the norm is.
struct RescaledTerm {
  double inverse_p;
  double root_of_constant;

  template <class A, class B>
  KOKKOS_FUNCTION double operator()(double weight, const A& x, const B& y) const {
    const double root = root_of_constant * std::pow(weight, inverse_p);
    const auto a = convert<wide_t<A>>(x);
    const auto b = convert<wide_t<B>>(y);
    const double gap = AbsoluteDifference{}(a, b);
    return gap <= math::largest<double> ? root * gap
                                        : root * AbsoluteDifference{}(0.25 * a, 0.25 * b) * 4;
  }
};

/// The distance in a space whose norm is a single sum or maximum.
template <class Real, class Exec, class X, class Y>
double flat_distance(const char* call, const Structure<Real, Exec>& space, const Window& window,
                     const X& x, const Y& y) {
  const auto& weights = space.flat;
  const Partition* const partition = space.partition.get();
  const Index count = space.shape.size();
  if (count == 0) return 0;
  if (std::isinf(space.exponent)) {
    const auto gaps = pointwise(call, AbsoluteDifference{}, x, y);
    return reduce_window<Exec>(call, partition, window, gaps, Maximum<value_t<decltype(gaps)>>{});
  }
  if (space.exponent == 2) {
    const double sum = weighted_sum(call, space, window, SquareTerm{}, x, y);
    if (is_reliable<double>(sum, count, weights.factor_bound)) {
      return std::sqrt(weights.constant) * std::sqrt(sum);
    }
  } else {
    const auto p = static_cast<Real>(space.exponent);
    const double sum = weighted_sum(call, space, window, PowerTerm<Real>{p}, x, y);
    if (is_reliable<Real>(sum, count, weights.factor_bound)) {
      return std::pow(weights.constant, 1.0 / p) * std::pow(sum, 1.0 / p);
    }
  }
  const RescaledNorm reducer{space.exponent};
  const RescaledTerm term{1 / space.exponent, std::pow(weights.constant, 1 / space.exponent)};
  return reducer.finish(reduce_window<Exec>(
      call, partition, window, pointwise(call, term, general_factors(weights), x, y), reducer));
}

/// The block of `window` that has index `part` along `axis`.
Window narrowed(const Window& window, int axis, Index part);

/// The norm in a product, from `of_part(j)` for each component.
template <class Real, class Exec, class OfPart>
double norm_of_parts(const Structure<Real, Exec>& space, const OfPart& of_part) {
  const RescaledNorm reducer{space.exponent};
  auto total = RescaledNorm::identity();
  for (Index part = 0; part < space.part_count(); ++part) {
    const double root = std::pow(space.component_weight(part), 1 / space.exponent);
    total = reducer.join(total, RescaledNorm::lift(root * of_part(part)));
  }
  return std::isnan(total.sum) ? total.sum : reducer.finish(total);
}

/// Where exponents differ between the levels of a power space, takes its components one by one.
template <class Real, class Exec, class X, class Y>
double distance(const char* call, const Structure<Real, Exec>& space, const Window& window,
                const X& x, const Y& y) {
  if (space.has_one_exponent) return flat_distance(call, space, window, x, y);
  const int axis = window.shape.rank() - space.shape.rank();
  return norm_of_parts(space, [&](Index part) -> double {
    return distance(call, *space.component, narrowed(window, axis, part), x, y);
  });
}

// These four are compiled once.

template <class T, class Exec>
double element_norm(const Element<T, Exec>& x);

template <class T, class Exec>
double element_distance(const Element<T, Exec>& x, const Element<T, Exec>& y);

template <class T, class Exec>
double stored_norm(const Element<T, Exec>& x);

template <class T, class Exec>
double stored_distance(const Element<T, Exec>& x, const Element<T, Exec>& y);

/// The operands of an inner product, a norm or a distance, and the space that they share.
template <Expression... X>
struct Measured {
  static_assert(!(OneOf<value_t<X>, bool> || ...),
                "tenspace: bool has no inner product and no norm");

  using Domain = decltype(common_domain("", node_of(std::declval<X>()).domain()...));
  static_assert(
      Domain::strength > 0,
      "tenspace: inner, norm and dist need a space; make an Element with space.element(tensor)");

  /// Integers are measured as doubles.
  using T = promote_t<floating_t<value_t<X>>...>;

  /// Whether a kernel that is compiled once can take them.
  static constexpr bool are_elements = (std::same_as<X, Element<T, backend_t<X...>>> && ...);

  explicit Measured(const char* name, const X&... x)
      : call(name), domain(common_domain(call, node_of(x).domain()...)) {
    (domain.require_shape(call, x.shape()), ...);
  }

  const auto& space() const { return *domain.structure; }

  /// This rank's slab of an operand.
  template <Expression Y>
  auto term(const Y& operand) const {
    return local_slab_in(call, domain, node_of(astype<floating_t<value_t<Y>>>(operand)));
  }

  /// A user-defined metric takes tensors, so expressions are evaluated for it.
  template <Expression Y>
  auto element(const Y& operand) const {
    return domain.attach(
        evaluated("a custom metric", local_slab_in(call, domain, node_of(astype<T>(operand)))));
  }

  const char* call;
  Domain domain;
};

}  // namespace detail

/// The weighted p-norm ‖x‖ in the space of an Element or of an expression of Elements. One pass,
/// and a second, rescaled one if that over- or underflows.
template <Expression X>
auto norm(const X& x) {
  using Measured = detail::Measured<X>;
  using Real = real_t<typename Measured::T>;
  if constexpr (Measured::are_elements) {
    return static_cast<Real>(detail::element_norm(x));
  } else {
    const Measured in("norm", x);
    return static_cast<Real>(in.space().measures_stored_parts()
                                 ? detail::stored_norm(in.element(x))
                                 : detail::distance("norm", in.space(), {in.space().held},
                                                    in.term(x), detail::constant(Real(0))));
  }
}

/// The distance ‖x - y‖ in the operands' space, without a temporary.
template <Expression X, Expression Y>
auto dist(const X& x, const Y& y) {
  using Measured = detail::Measured<X, Y>;
  using Real = real_t<typename Measured::T>;
  const Measured in("dist", x, y);
  if constexpr (Measured::are_elements) {
    return static_cast<Real>(detail::element_distance(x, y));
  } else {
    return static_cast<Real>(
        in.space().measures_stored_parts()
            ? detail::stored_distance(in.element(x), in.element(y))
            : detail::distance("dist", in.space(), {in.space().held}, in.term(x), in.term(y)));
  }
}

}  // namespace tenspace
