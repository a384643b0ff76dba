#pragma once

// Indicator functions of convex sets in real spaces: 0 inside and infinite outside. Their proximal
// operators are projections.

#include <tenspace/functionals/detail/datum.hpp>
#include <tenspace/functionals/detail/threshold.hpp>

namespace tenspace {
namespace detail {

FunctionalHandle box_on(const ErasedSpace::Handle& space, const Datum& lower, const Datum& upper);

/// Base of the constraints on the unweighted sum Σ x. A projection in the space's norm moves an
/// entry of weight w in proportion to 1 / w.
template <class Real, class Exec>
struct FixedSum {
  using Point = Element<Real, Exec>;

  TensorSpace<Real, Exec> space;
  double sum;
  Levels<Exec> weights = Thresholds<Exec>::weights_of(*structure_of(space));
  Levels<Exec> masses = evaluated("constraint", reciprocal(weights));
  Levels<Exec> one = ones<double, Exec>({});
  Thresholds<Exec> thresholds{partition_of(space)};

  /// `sign factors x`, in double precision.
  static Levels<Exec> times(const Levels<Exec>& factors, const Point& x, double sign = 1) {
    return evaluated("constraint", sign * factors * x.local());
  }

  static void store_times(const Levels<Exec>& factors, const Levels<Exec>& levels,
                          const Point& out) {
    store("constraint", factors * levels, out.local());
  }

  double plain_sum(const Point& x) const { return thresholds.total(times(one, x), one); }
};

template <class Real, class Exec>
struct Simplex : FixedSum<Real, Exec> {
  using Point = Element<Real, Exec>;

  double value(const Point& x) const {
    const double violation = std::abs(this->plain_sum(x) - this->sum);
    return indicator(math::maximum(this->thresholds.largest(this->times(this->one, x, -1)),
                                   violation - sum_slack<Real>(x.size()) * this->sum));
  }

  void prox(double /*step*/, const Point& x, const Point& out) const {
    const auto levels = this->times(this->weights, x);
    this->thresholds.threshold_to_sum(levels, this->masses, this->sum);
    this->store_times(this->masses, levels, out);
  }

  double conjugate_value(const Point& y) const {
    return this->sum * this->thresholds.largest(this->times(this->weights, y));
  }
};

template <class Real, class Exec>
struct SumConstraint : FixedSum<Real, Exec> {
  using Point = Element<Real, Exec>;

  double value(const Point& x) const {
    const double size = this->thresholds.total(
        evaluated("constraint", absolute(this->times(this->one, x))), this->one);
    return indicator(std::abs(this->plain_sum(x) - this->sum) - sum_slack<Real>(x.size()) * size);
  }

  void prox(double /*step*/, const Point& x, const Point& out) const {
    const Point direction = minimum_norm_point(1);
    lincomb(1, x, this->sum - this->plain_sum(x), direction, out);
    lincomb(1, out, this->sum - this->plain_sum(out), direction, out);  // what cancellation left
  }

  double conjugate_value(const Point& y) const {
    const double high = this->thresholds.largest(this->times(this->weights, y));
    const double low = -this->thresholds.largest(this->times(this->weights, y, -1));
    return this->sum * high + indicator(high - low - slack<Real> * std::abs(high));
  }

  void conjugate_prox(double step, const Point& y, const Point& out) const {
    out.assign(minimum_norm_point(this->plain_sum(y) - step * this->sum));
  }

 private:
  /// The minimum-norm element whose unweighted sum is `amount`.
  Point minimum_norm_point(double amount) const {
    const Point direction = this->space.empty();
    const double all =
        this->thresholds.total(broadcast_to(this->masses, this->space.local_shape()), this->one);
    this->store_times(this->masses, full<double, Exec>({}, amount / all), direction);
    return direction;
  }
};

template <template <class, class> class Set, class T, class Exec>
auto fixed_sum(const char* call, const TensorSpace<T, Exec>& space, double sum) {
  static_assert(std::floating_point<T>, "tenspace: this constraint needs a real space");
  structure_of(space)->require_inner_product(call);
  if (space.size() == 0) refuse(call, "needs a space with entries");
  return functional(Set<T, Exec>{{space, sum}});
}

}  // namespace detail

/// The indicator function of the box lower ≤ x ≤ upper. Each bound is a number, which may be
/// infinite, or an Element, which is shared. Throws ValueError for bounds that cross or are NaN.
template <class T, class Exec, ExpressionOrScalar Lower, ExpressionOrScalar Upper>
auto box(const TensorSpace<T, Exec>& space, const Lower& lower, const Upper& upper) {
  static_assert(std::floating_point<T>, "tenspace: a box needs a real space");
  const auto low = detail::datum_in("box", space, lower);
  const auto high = detail::datum_in("box", space, upper);
  if (!detail::holds_everywhere("box", space, low <= high)) {
    detail::refuse("box", "a lower bound is above its upper bound, or one is NaN");
  }
  return Functional<T, Exec>(
      detail::box_on(detail::erased(space), detail::erased_datum(low), detail::erased_datum(high)));
}

/// The indicator function of the nonnegative orthant, x ≥ 0.
template <class T, class Exec>
auto nonnegativity(const TensorSpace<T, Exec>& space) {
  return box(space, 0, detail::math::infinity<double>);
}

/// The indicator function of the simplex x ≥ 0, Σ x = `sum`. The sum ignores the space's weights.
template <class T, class Exec>
auto simplex(const TensorSpace<T, Exec>& space, double sum = 1) {
  detail::require_positive("simplex", "the sum", sum);
  return detail::fixed_sum<detail::Simplex>("simplex", space, sum);
}

/// The indicator function of the hyperplane Σ x = `sum`. The sum ignores the space's weights.
template <class T, class Exec>
auto sum_constraint(const TensorSpace<T, Exec>& space, double sum = 1) {
  detail::require_within("sum_constraint", "the sum", sum, -HUGE_VAL, HUGE_VAL);
  return detail::fixed_sum<detail::SumConstraint>("sum_constraint", space, sum);
}

}  // namespace tenspace
