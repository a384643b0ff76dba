#pragma once

#include <tenspace/space/norm.hpp>

namespace tenspace {
namespace detail {

struct InnerTerm {
  template <class A, class B>
  TENSPACE_INLINE auto operator()(double weight, const A& x, const B& y) const {
    const auto term = weight * (convert<wide_t<A>>(x) * math::conj(convert<wide_t<B>>(y)));
    if constexpr (std::same_as<real_t<A>, float> && std::same_as<real_t<B>, float>) {
      return term;  // far inside the range of double
    } else {
      return unless_underflow<double>(term,
                                      both(math::largest_part(x) != 0, math::largest_part(y) != 0));
    }
  }
};

/// An extended-range number, `mantissa` times two to the `exponent`, which neither overflows nor
/// underflows.
template <class T>
struct Unbounded {
  static constexpr int zero_exponent = -100000;

  T mantissa;
  int exponent;

  KOKKOS_FUNCTION static T shifted(const T& value, int by) {
    if constexpr (is_complex<T>) {
      return {std::ldexp(value.real(), by), std::ldexp(value.imag(), by)};
    } else {
      return std::ldexp(value, by);
    }
  }

  KOKKOS_FUNCTION static Unbounded from(const T& value, int exponent = 0) {
    const double size = math::largest_part(value);
    if (value == T(0)) return {value, zero_exponent};
    int own_exponent = 0;
    if (size <= math::largest<double>) std::frexp(size, &own_exponent);
    return {shifted(value, -own_exponent), exponent + own_exponent};
  }
};

struct UnboundedInnerTerm {
  double constant;

  template <class A, class B>
  KOKKOS_FUNCTION auto operator()(double weight, const A& x, const B& y) const {
    const auto c = Unbounded<double>::from(constant);
    const auto w = Unbounded<double>::from(weight);
    const auto a = Unbounded<wide_t<A>>::from(convert<wide_t<A>>(x));
    const auto b = Unbounded<wide_t<B>>::from(convert<wide_t<B>>(y));
    auto product = c.mantissa * w.mantissa * (a.mantissa * math::conj(b.mantissa));
    return Unbounded<decltype(product)>{product, c.exponent + w.exponent + a.exponent + b.exponent};
  }
};

template <class T>
struct UnboundedSum {
  using value_type = Unbounded<T>;
  using is_rarely_used = void;

  TENSPACE_INLINE static value_type identity() { return {T(0), value_type::zero_exponent}; }
  TENSPACE_INLINE static value_type lift(const value_type& term) { return term; }

  KOKKOS_FUNCTION static value_type join(const value_type& a, const value_type& b) {
    const int top = a.exponent > b.exponent ? a.exponent : b.exponent;
    return value_type::from(value_type::shifted(a.mantissa, a.exponent - top) +
                                value_type::shifted(b.mantissa, b.exponent - top),
                            top);
  }
};

template <class Real, class Exec, class X, class Y>
auto inner_product(const Structure<Real, Exec>& space, const X& x, const Y& y) {
  space.require_inner_product("inner");
  const auto& weights = space.flat;
  auto sum = weighted_sum("inner", space, {space.held}, InnerTerm{}, x, y);
  using Wide = decltype(sum);
  if (is_reliable<double>(sum, space.shape.size(), weights.factor_bound)) {
    return Wide(weights.constant * sum);
  }
  const auto terms =
      pointwise("inner", UnboundedInnerTerm{weights.constant}, general_factors(weights), x, y);
  const auto total = reduce_window<Exec>("inner", space.partition.get(), {space.held}, terms,
                                         UnboundedSum<Wide>{});
  return Unbounded<Wide>::shifted(total.mantissa, total.exponent);
}

// These two are compiled once.

template <class T, class Exec>
wide_t<T> element_inner(const Element<T, Exec>& x, const Element<T, Exec>& y);

template <class T, class Exec>
wide_t<T> stored_inner(const Element<T, Exec>& x, const Element<T, Exec>& y);

}  // namespace detail

/// The weighted inner product ⟨x, y⟩ = Σ w x conj(y): the second argument is conjugated. The
/// space's exponent must be 2. One pass, and a second, rescaled one if that over- or underflows.
template <Expression X, Expression Y>
auto inner(const X& x, const Y& y) {
  using Measured = detail::Measured<X, Y>;
  const Measured in("inner", x, y);
  if constexpr (Measured::are_elements) {
    return detail::convert<typename Measured::T>(detail::element_inner(x, y));
  } else {
    return detail::convert<typename Measured::T>(
        in.space().has_custom_metric() ? detail::stored_inner(in.element(x), in.element(y))
                                       : detail::inner_product(in.space(), in.term(x), in.term(y)));
  }
}

}  // namespace tenspace
