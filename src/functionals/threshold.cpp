#include <tenspace/functionals/detail/threshold.hpp>
#include <tenspace/space/detail/weighted_sum.hpp>

namespace tenspace::detail {
namespace {

/// A threshold as a distance below the largest level, which avoids cancellation at large levels.
struct Depth {
  double top;
  double depth;

  TENSPACE_INLINE double operator()(double level) const {
    return math::maximum(depth - (top - level), 0.0);
  }

  /// One level's contribution to the mass above the threshold, and to its first moment.
  TENSPACE_INLINE Vector<double, 2> operator()(double level, double mass) const {
    const double gap = top - level;
    return gap < depth ? Vector<double, 2>{{mass, mass * gap}} : Vector<double, 2>{{0, 0}};
  }
};

template <class Real, class Exec>
Levels<Exec> wide_weights(const Structure<Real, Exec>& space) {
  return evaluated("weights", space.flat.constant * general_factors(space.flat));
}

}  // namespace

template <class Exec>
Levels<Exec> Thresholds<Exec>::weights_of(const Structure<float, Exec>& space) {
  return wide_weights(space);
}

template <class Exec>
Levels<Exec> Thresholds<Exec>::weights_of(const Structure<double, Exec>& space) {
  return wide_weights(space);
}

template <class Exec>
double Thresholds<Exec>::largest(const Levels<Exec>& levels) const {
  return reduce_window<Exec>("threshold", partition, {levels.shape()}, node_of(levels),
                             Maximum<double>{});
}

template <class Exec>
double Thresholds<Exec>::total(const Levels<Exec>& levels, const Levels<Exec>& masses) const {
  return reduce_window<Exec>("threshold", partition, {levels.shape()}, masses * levels,
                             Sum<double>{});
}

// Newton's method on a convex, piecewise linear function: monotone, and exact in finitely many
// steps.
template <class Exec>
double Thresholds<Exec>::threshold_to_sum(const Levels<Exec>& levels, const Levels<Exec>& masses,
                                          double wanted) const {
  const char* const call = "threshold";
  Depth cut{largest(levels), math::infinity<double>};
  while (true) {
    const auto above = reduce_window<Exec>(call, partition, {levels.shape()},
                                           pointwise(call, cut, levels, masses), SumOfVectors<2>{});
    const double next = (wanted + above[1]) / above[0];
    if (!(next < cut.depth)) break;
    cut.depth = next;
  }
  store(call, pointwise(call, cut, levels), levels);
  return cut.top - cut.depth;
}

#define TENSPACE_INSTANTIATE(Exec) template struct Thresholds<Exec>;
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
