#include "functionals/epigraph_points.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* quadratic_call = "quadratic_epigraph";

/// The positive root of u³ / 2 + b u = c, for c > 0. Newton's method converges monotonically from
/// any upper bound, and the one used is within a small factor.
TENSPACE_INLINE double positive_root(double b, double c) {
  double u = math::maximum(std::cbrt(4 * c), 2 * std::sqrt(math::maximum(-b, 0.0)));
  if (b > 0) u = math::minimum(u, c / b);
  for (;;) {
    const double next = (u * u + c / u) / (1.5 * u + b / u);
    if (!(next < u)) return u;
    u = next;
  }
}

template <class Real>
struct Paraboloid {
  FieldEntries<const Real> z;
  const double* weights;
  Index last;
  double curvature;
  double radius;

  TENSPACE_INLINE double length(Index point) const {
    double total = 0;
    for (Index j = 0; j < last; ++j)
      total = math::hypot(total, std::sqrt(weights[j]) * z(j, point));
    return total;
  }

  TENSPACE_INLINE double height(double length) const { return curvature * length * length / 2; }
};

template <class Real>
struct ParaboloidExcess : Paraboloid<Real> {
  double* results = nullptr;

  TENSPACE_INLINE void operator()(Index point) const {
    const double inner = (1 - slack<Real>)*this->length(point);
    results[point] =
        math::maximum(inner - this->radius, this->height(inner) - this->z(this->last, point));
  }
};

template <class Real>
struct ProjectOnParaboloid : Paraboloid<Real> {
  FieldEntries<Real> out;

  TENSPACE_INLINE void operator()(Index point) const {
    const double length = this->length(point);
    double t = this->z(this->last, point);
    double kept = math::minimum(length, this->radius);
    if (t < this->height(kept)) {
      // With t scaled by the square root of its weight, the norm is Euclidean.
      const double unit = std::sqrt(this->weights[this->last]);
      const double steepness = this->curvature * unit;
      if (length > 0) {
        kept = math::minimum(
            positive_root(1 - steepness * unit * t, steepness * length) / steepness, kept);
      }
      t = this->height(kept);
    }
    const double factor = kept == length ? 1 : kept / length;
    for (Index j = 0; j < this->last; ++j)
      out(j, point) = static_cast<Real>(factor * this->z(j, point));
    out(this->last, point) = static_cast<Real>(t);
  }
};

template <class Real, class Exec>
void project_on(const Paraboloid<Real>& set, const Tensor<Real, Exec>& out) {
  const auto overwrite = [&](const Tensor<Real, Exec>& values) {
    launch_tasks<Exec>(quadratic_call, set.z.points, set.last + 1,
                       ProjectOnParaboloid<Real>{set, entries_of_field(values)});
  };
  through_contiguous(out, overwrite);
}

}  // namespace

template <class Real, class Exec>
QuadraticEpigraph<Real, Exec>::QuadraticEpigraph(const TensorSpace<Real, Exec>& points,
                                                 double curvature, double radius)
    : space(points), curvature_(curvature), radius_(radius) {
  require_positive(quadratic_call, "the curvature", curvature);
  if (radius != HUGE_VAL) require_positive(quadratic_call, "the radius", radius);
  const auto weights = epigraph_weights(quadratic_call, points);
  weights_ = tensor<double, Exec>(weights.size(), weights);
}

template <class Real, class Exec>
double QuadraticEpigraph<Real, Exec>::value(const Point& z) const {
  const auto dense = contiguous<const Real, Exec>(z.local());
  const Paraboloid<Real> set{entries_of_field(dense), weights_.data(), weights_.size() - 1,
                             curvature_, radius_};
  const double worst =
      worst_point<Exec>(quadratic_call, set.z.points, weights_.size(), ParaboloidExcess<Real>{set});
  return indicator(largest_of_ranks(quadratic_call, partition_of(z), worst));
}

template <class Real, class Exec>
void QuadraticEpigraph<Real, Exec>::prox(double /*step*/, const Point& z, const Point& out) const {
  const auto dense = contiguous<const Real, Exec>(z.local());
  const Paraboloid<Real> set{entries_of_field(dense), weights_.data(), weights_.size() - 1,
                             curvature_, radius_};
  project_on(set, out.local());
}

#define TENSPACE_INSTANTIATE(Real, Exec) template class QuadraticEpigraph<Real, Exec>;
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
