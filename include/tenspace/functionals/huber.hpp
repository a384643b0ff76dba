#pragma once

// Integrals of a function of the length |v| at each point: Huber's, and for γ = 0 the length
// itself.

#include <tenspace/functionals/derived.hpp>
#include <tenspace/operators/pointwise.hpp>

namespace tenspace {

/// For `group_l1`.
struct GroupL1Options {
  double exponent = 2;  ///< of the norm at each point: 2, or 1, which gives the same as `l1`
};

namespace detail {

// Each of these multiplies a vector by a function of its length.

template <class Real>
struct SoftThreshold {
  Real step;
  Real floor;

  static SoftThreshold of(double step, double gamma) {
    return {static_cast<Real>(step), static_cast<Real>(step + gamma)};
  }

  TENSPACE_INLINE Real operator()(Real size) const {
    return 1 - step / (size < floor ? floor : size);
  }
};

template <class Real>
struct ClipToUnit {
  Real floor;

  static ClipToUnit of(double step, double gamma) { return {static_cast<Real>(1 + step * gamma)}; }

  TENSPACE_INLINE Real operator()(Real size) const { return 1 / (size < floor ? floor : size); }
};

template <class Factor>
struct RadialRule {
  Factor factor;

  template <class V>
  TENSPACE_INLINE V operator()(const V& v, experimental::NoData /*data*/) const {
    return factor(length(v)) * v;
  }
};

template <class T, class Exec>
struct Radial {
  static constexpr auto locality = experimental::Locality::per_point;

  TensorSpace<T, Exec> space;
  double gamma;
  bool is_grouped;  ///< whether a point has the components of a power space, or one entry

  /// The local rules measure lengths without component weights.
  bool is_local() const {
    const auto& weighting = structure_of(space)->weighting;
    return is_grouped && weighting.constant == 1 &&
           (weighting.axes.empty() || weighting.axes.front() == 1.0);
  }
};

// The whole-array members of these two are compiled once.

template <class T, class Exec>
struct HuberDual;

template <class T, class Exec>
struct Huber : Radial<T, Exec> {
  double value(const Element<T, Exec>& v) const;
  void prox(double step, const Element<T, Exec>& v, const Element<T, Exec>& out) const;
  void gradient(const Element<T, Exec>& v, const Element<T, Exec>& out) const;
  Functional<HuberDual<T, Exec>> conjugate() const;

  std::optional<double> lipschitz(Norms /*norms*/) const {
    return this->gamma > 0 ? std::optional(1 / this->gamma) : std::nullopt;
  }

  template <Expression X, class Visitor>
  bool visit_gradient(const X& x, const Visitor& visitor) const
    requires(point_components<X> > 0)
  {
    using Real = real_t<T>;
    const RadialRule<ClipToUnit<Real>> rule{{static_cast<Real>(this->gamma)}};
    return this->is_local() && this->gamma >= math::smallest_normal<Real> &&
           visitor(pointwise("gradient", rule, x, constant(experimental::NoData{})));
  }

  template <int N>
  auto local(double step) const {
    using Factor = SoftThreshold<real_t<T>>;
    return experimental::local_prox(RadialRule<Factor>{Factor::of(step, this->gamma)});
  }
};

/// γ ‖v‖² / 2 where no vector is longer than 1, else infinity.
template <class T, class Exec>
struct HuberDual : Radial<T, Exec> {
  double value(const Element<T, Exec>& v) const;
  void prox(double step, const Element<T, Exec>& v, const Element<T, Exec>& out) const;
  Functional<Huber<T, Exec>> conjugate() const;

  double strong_convexity() const { return this->gamma; }

  template <int N>
  auto local(double step) const {
    using Factor = ClipToUnit<real_t<T>>;
    return experimental::local_prox(RadialRule<Factor>{Factor::of(step, this->gamma)});
  }
};

template <class T, class Exec>
auto radial(const char* call, const TensorSpace<T, Exec>& space, double gamma, bool is_grouped) {
  structure_of(space)->require_inner_product(call);
  require_within(call, "gamma", gamma, 0, HUGE_VAL);
  return functional(Huber<T, Exec>{{space, gamma, is_grouped}});
}

}  // namespace detail

/// ∫ |v| on a power space, where |v|² = Σ c |v_j|² at each point, with the component weights c.
/// Of a gradient, this is the total variation.
template <class T, class Exec>
auto group_l1(const TensorSpace<T, Exec>& space, const GroupL1Options& options = {}) {
  structure_of(space)->require_power("group_l1");
  if (options.exponent != 1 && options.exponent != 2) {
    detail::refuse("group_l1", "the exponent must be 1 or 2");
  }
  return detail::radial("group_l1", space, 0, options.exponent == 2);
}

/// ∫ of |x|² / (2 gamma) up to |x| = gamma, and of |x| - gamma / 2 beyond.
template <class T, class Exec>
auto huber(const TensorSpace<T, Exec>& space, double gamma) {
  return detail::radial("huber", space, gamma, false);
}

/// The same of the length at each point of a power space, as for `group_l1`.
template <class T, class Exec>
auto group_huber(const TensorSpace<T, Exec>& space, double gamma) {
  structure_of(space)->require_power("group_huber");
  return detail::radial("group_huber", space, gamma, true);
}

}  // namespace tenspace
