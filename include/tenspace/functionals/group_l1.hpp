#pragma once

#include <tenspace/functionals/derived.hpp>

namespace tenspace {
namespace detail {

/// The Euclidean length, without a branch. Scaling by a power of two keeps the squares in range.
template <class T, int N>
TENSPACE_INLINE real_t<T> length(const Vector<T, N>& v) {
  using Real = real_t<T>;
  constexpr bool is_float = std::same_as<Real, float>;
  constexpr auto limit = static_cast<Real>(is_float ? 0x1p50 : 0x1p500);
  constexpr auto shift = static_cast<Real>(is_float ? 0x1p80 : 0x1p600);
  Real size = 0;
  repeat<N>([&](int k) TENSPACE_FLAT { size += math::largest_part(v[k]); });
  const Real scale = size > limit ? 1 / shift : size < 1 / limit ? shift : 1;
  const Real inverse = size > limit ? shift : size < 1 / limit ? 1 / shift : 1;
  Real sum = 0;
  repeat<N>([&](int k) TENSPACE_FLAT { sum += math::squared_modulus(scale * v[k]); });
  return inverse * std::sqrt(sum);
}

// Each of these multiplies a vector by a function of its length.

template <class Real>
struct SoftThreshold {
  Real step;

  TENSPACE_INLINE Real operator()(Real size) const {
    return 1 - step / (size < step ? step : size);
  }
};

template <class Real>
struct ClipToUnit {
  TENSPACE_INLINE Real operator()(Real size) const { return 1 / (size < 1 ? 1 : size); }
};

template <class Factor>
struct RadialRule {
  Factor factor;

  template <class V>
  TENSPACE_INLINE V operator()(const V& v, experimental::NoData /*data*/) const {
    return factor(length(v)) * v;
  }
};

/// What a functional of the pointwise length on a power space has.
template <class T, class Exec>
struct Radial {
  static constexpr auto locality = experimental::Locality::per_point;

  TensorSpace<T, Exec> space;

  /// The local rules measure lengths without component weights.
  bool is_local() const {
    const auto& weighting = structure_of(space)->weighting;
    return weighting.constant == 1 && (weighting.axes.empty() || weighting.axes.front() == 1.0);
  }
};

// The whole-array members of these two are compiled once.

template <class T, class Exec>
struct GroupBall;

template <class T, class Exec>
struct GroupL1 : Radial<T, Exec> {
  double value(const Element<T, Exec>& v) const;
  void prox(double step, const Element<T, Exec>& v, const Element<T, Exec>& out) const;
  void gradient(const Element<T, Exec>& v, const Element<T, Exec>& out) const;
  Functional<GroupBall<T, Exec>> conjugate() const;

  template <int N>
  auto local(double step) const {
    using Real = real_t<T>;
    return experimental::local_prox(RadialRule<SoftThreshold<Real>>{{static_cast<Real>(step)}});
  }
};

/// 0 where no vector is longer than 1, else infinity.
template <class T, class Exec>
struct GroupBall : Radial<T, Exec> {
  double value(const Element<T, Exec>& v) const;
  void prox(double step, const Element<T, Exec>& v, const Element<T, Exec>& out) const;
  Functional<GroupL1<T, Exec>> conjugate() const;

  template <int N>
  auto local(double /*step*/) const {
    return experimental::local_prox(RadialRule<ClipToUnit<real_t<T>>>{});
  }
};

}  // namespace detail

/// ∫ |v| on a power space, where |v|² = Σ c |v_j|² at each point, with the component weights c.
/// Of a gradient, this is the total variation.
template <class T, class Exec>
auto group_l1(const TensorSpace<T, Exec>& space) {
  structure_of(space)->require_power("group_l1");
  structure_of(space)->require_inner_product("group_l1");
  return detail::functional(detail::GroupL1<T, Exec>{{space}});
}

}  // namespace tenspace
