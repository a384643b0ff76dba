#pragma once

// Indicators of the points (x, t) that lie on or above a convex function, at each point of a power
// space whose last component is t. Their proximals are projections in that space's own norm.

#include <tenspace/array/detail/operands.hpp>
#include <tenspace/array/indexing/indices.hpp>
#include <tenspace/functionals/detail/called.hpp>

namespace tenspace {

/// For `quadratic_epigraph`.
struct QuadraticEpigraphOptions {
  double radius = HUGE_VAL;  ///< the largest |x|
};

/// For `piecewise_linear_epigraph`.
template <class Exec = Kokkos::DefaultExecutionSpace>
struct PiecewiseLinearEpigraphOptions {
  /// Lists the pieces that count, along its last axis; the axes before broadcast to the points. By
  /// default all do.
  std::optional<Indices<Exec>> pieces = {};

  /// How often the search may change its active set at one point, before the projection throws.
  int max_steps = 100;
};

namespace detail {

/// Compiled once, as is the next.
template <class Real, class Exec>
class QuadraticEpigraph {
  using Point = Element<Real, Exec>;

 public:
  QuadraticEpigraph(const TensorSpace<Real, Exec>& points, double curvature, double radius);

  double value(const Point& z) const;
  void prox(double step, const Point& z, const Point& out) const;

  TensorSpace<Real, Exec> space;

 private:
  double curvature_;
  double radius_;
  Input<double, Exec> weights_;
};

template <class Real, class Exec>
class PiecewiseLinearEpigraph {
  using Point = Element<Real, Exec>;

 public:
  PiecewiseLinearEpigraph(const TensorSpace<Real, Exec>& points, const Input<Real, Exec>& slopes,
                          const Input<Real, Exec>& offsets,
                          const PiecewiseLinearEpigraphOptions<Exec>& options);

  double value(const Point& z) const;
  void prox(double step, const Point& z, const Point& out) const;

  TensorSpace<Real, Exec> space;

 private:
  /// The pieces as a kernel sees them.
  auto table() const;

  Input<Real, Exec> slopes_;
  Input<Real, Exec> offsets_;
  Input<Index, Exec> pieces_;
  int max_steps_;
};

}  // namespace detail

/// t ≥ `curvature` |x|² / 2, where |x|² = Σ c x_j² has the component weights. To move it, take
/// `translated(shift)`.
template <class T, class Exec>
auto quadratic_epigraph(const TensorSpace<T, Exec>& space, double curvature,
                        const QuadraticEpigraphOptions& options = {}) {
  static_assert(std::floating_point<T>, "tenspace: an epigraph needs a real space");
  return detail::functional(detail::QuadraticEpigraph<T, Exec>(space, curvature, options.radius));
}

/// t ≥ Σ_j slopes[k, j] x_j - offsets[..., k] for each piece k, with 1 to 3 components in x. The
/// leading axes of the offsets broadcast to the points, and an offset of infinity leaves its piece
/// out. Both are copied. The projection waits.
template <class T, class Exec, Expression Slopes, Expression Offsets>
auto piecewise_linear_epigraph(
    const TensorSpace<T, Exec>& space, const Slopes& slopes, const Offsets& offsets,
    const std::type_identity_t<PiecewiseLinearEpigraphOptions<Exec>>& options = {}) {
  static_assert(std::floating_point<T>, "tenspace: an epigraph needs a real space");
  const char* const call = "piecewise_linear_epigraph";
  return detail::functional(detail::PiecewiseLinearEpigraph<T, Exec>(
      space, detail::operand_as<T, Exec>(call, slopes), detail::operand_as<T, Exec>(call, offsets),
      options));
}

}  // namespace tenspace
