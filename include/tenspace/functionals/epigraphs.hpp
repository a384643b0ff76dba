#pragma once

// Indicator functions of epigraphs {(x, t): t ≥ h(x)}, at each point of a power space whose last
// component is t. Their proximal operators are projections in that space's own norm.

#include <tenspace/array/detail/operands.hpp>
#include <tenspace/array/indexing/indices.hpp>
#include <tenspace/functionals/detail/called.hpp>

namespace tenspace {

/// Options of `quadratic_epigraph`.
struct QuadraticEpigraphOptions {
  double radius = HUGE_VAL;  ///< the largest |x|
};

/// Options of `piecewise_linear_epigraph`.
template <class Exec = Kokkos::DefaultExecutionSpace>
struct PiecewiseLinearEpigraphOptions {
  /// The indices of the affine pieces that apply, along the last axis; the leading axes broadcast
  /// to the points. By default all apply.
  std::optional<Indices<Exec>> pieces = {};

  /// The most active-set changes at one point. A projection that needs more throws ValueError.
  int max_steps = 100;
};

namespace detail {

/// Explicitly instantiated in the library, like `PiecewiseLinearEpigraph`.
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

/// The indicator function of the epigraph t ≥ `curvature` |x|² / 2 at each point of a power space
/// whose last component is t. |x|² = Σ c x_j² has the component weights c. To move the set, use
/// `translated(shift)`.
template <class T, class Exec>
auto quadratic_epigraph(const TensorSpace<T, Exec>& space, double curvature,
                        const QuadraticEpigraphOptions& options = {}) {
  static_assert(std::floating_point<T>, "tenspace: an epigraph needs a real space");
  return detail::functional(detail::QuadraticEpigraph<T, Exec>(space, curvature, options.radius));
}

/// The indicator function of the polyhedral epigraph t ≥ Σ_j slopes[k, j] x_j - offsets[..., k] for
/// all pieces k, at each point of a power space with 1 to 3 components for x and a last one for t.
/// The leading axes of the offsets broadcast to the points, and an offset of infinity disables its
/// piece. Slopes and offsets are copied. The projection synchronises with the device.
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
