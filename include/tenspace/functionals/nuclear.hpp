#pragma once

#include <tenspace/functionals/detail/called.hpp>
#include <tenspace/functionals/huber.hpp>
#include <tenspace/kernel/detail/each.hpp>
#include <tenspace/math/detail/singular_values.hpp>
#include <tenspace/operators/detail/factors.hpp>

namespace tenspace {

/// Options of `nuclear_norm`.
struct NuclearNormOptions {
  /// The p of the Schatten p-norm: 1 is the nuclear norm, 2 the Frobenius norm, and infinity the
  /// spectral norm.
  double exponent = 1;
};

namespace detail {

/// At each point, either the Schatten q-norm of the matrix, which it leaves in the first entry, or
/// the projection of the matrix onto that norm's unit ball. q is 1 or infinite.
template <class T>
struct SingularNorm {
  T* entries;
  Index points;
  Index rows;
  Index columns;
  double q;
  bool projects;

  KOKKOS_FUNCTION bool operator()(Index point) const {
    const SmallSvd<T> svd(entries + point, points, rows, columns);
    const double size = norm(svd, q);
    if (!projects) {
      entries[point] = convert<T>(size);
    } else if (q == 1 && size > 1) {
      const double top = norm(svd, math::infinity<double>);
      const double depth = depth_of_unit_sum(svd, top);
      svd.rebuild([&](double s) { return math::maximum(depth - (top - s), 0.0); });
    } else {
      svd.rebuild([&](double s) { return s / math::maximum(s, 1.0); });
    }
    return true;
  }

  KOKKOS_FUNCTION static double norm(const SmallSvd<T>& svd, double q) {
    double total = 0;
    for (Index k = 0; k < svd.count(); ++k) {
      const double s = svd.value(k);
      total = q == 1 ? total + s : math::maximum(total, s);
    }
    return total;
  }

  /// The simplex-projection threshold of the singular values, as a distance below the largest.
  KOKKOS_FUNCTION static double depth_of_unit_sum(const SmallSvd<T>& svd, double top) {
    double depth = 1;
    for (Index round = 0; round < svd.count(); ++round) {
      double gaps = 1;
      double above = 0;
      for (Index k = 0; k < svd.count(); ++k) {
        const double gap = top - svd.value(k);
        gaps += gap < depth ? gap : 0;
        above += gap < depth ? 1 : 0;
      }
      depth = gaps / above;
    }
    return depth;
  }
};

template <class T, class Exec>
struct NuclearNorm {
  using Point = Element<T, Exec>;
  using Real = real_t<T>;

  TensorSpace<T, Exec> space;
  double q;
  Tensor<T, Exec> roots;  ///< of the component weights, by which the matrix is scaled
  Tensor<T, Exec> inverse_roots = Tensor<T, Exec>(erased(space)->reciprocals(raw_of(roots)));

  double value(const Point& x) const {
    return integral(*structure_of(space)->component->component, norms(x, q));
  }

  double conjugate_value(const Point& y) const {
    const double largest =
        erased(space.real_space())->largest_modulus(raw_of(norms(y, dual_exponent())));
    const auto entries = static_cast<double>(roots.size());
    return indicator(largest - (1 + std::sqrt(entries) * slack<T>));
  }

  void prox(double step, const Point& x, const Point& out) const {
    const Point inside = space.empty();
    lincomb(1 / step, x, 0, x, inside);
    conjugate_prox(1, inside, inside);
    lincomb(1, x, -step, inside, out);
  }

  void conjugate_prox(double /*step*/, const Point& y, const Point& out) const {
    multiply_entries<T, Exec>(inverse_roots, Conjugated::no, run(y, dual_exponent(), true),
                              out.local());
  }

 private:
  double dual_exponent() const { return 1 / (1 - 1 / q); }

  Tensor<Real, Exec> norms(const Point& x, double exponent) const {
    return run(x, exponent, false)(0, 0).real();
  }

  /// Runs `SingularNorm` on a scaled copy of the matrices, and returns that copy.
  Tensor<T, Exec> run(const Point& x, double exponent, bool projects) const {
    const Index rows = std::min(x.shape()[0], x.shape()[1]);
    const Index columns = std::max(x.shape()[0], x.shape()[1]);
    const Shape& grid = structure_of(space)->component->component->held;
    const auto room =
        empty<T, Exec>(concatenate({rows, SmallSvd<T>::row_length(rows, columns)}, grid));
    const auto wide = room(whole, slice(0, columns));
    const auto matrices = x.shape()[0] == rows ? wide : swapaxes(wide, 0, 1);
    multiply_entries<T, Exec>(roots, Conjugated::no, x.local(), matrices);
    const SingularNorm<T> kernel{room.data(), grid.size(), rows, columns, exponent, projects};
    launch_each<Exec>("nuclear_norm", grid, pointwise("nuclear_norm", kernel, Positions(grid)),
                      raw_of(room));
    return matrices;
  }
};

}  // namespace detail

/// ∫ of the nuclear norm, or of another Schatten norm, of the n × m matrices of
/// `power_space(X, {n, m})`. Component weights c and d scale the entry (i, j) by √(c_i d_j). Its
/// convex conjugate is the indicator function of the dual norm's unit ball.
template <class T, class Exec>
Functional<T, Exec> nuclear_norm(const TensorSpace<T, Exec>& space,
                                 const NuclearNormOptions& options = {}) {
  const char* const call = "nuclear_norm";
  const auto& outer = *structure_of(space);
  outer.require_inner_product(call);
  outer.require_power(call);
  outer.component->require_power("nuclear_norm (each row)");
  const double q = options.exponent;
  if (q != 1 && q != 2 && q != HUGE_VAL)
    detail::refuse(call, "the exponent must be 1, 2 or infinity");
  std::vector<T> roots;
  for (Index i = 0; i < outer.shape[0]; ++i) {
    for (Index j = 0; j < outer.shape[1]; ++j) {
      const double weight = outer.component_weight(i) * outer.component->component_weight(j);
      roots.push_back(detail::convert<T>(std::sqrt(weight)));
    }
  }
  if (roots.empty()) detail::refuse(call, "needs matrices with entries");
  if (q == 2) return group_l1(space, {.component_axes = 2});  // the length of the entries
  const Shape shape = detail::reduced_shape(outer.shape, ~detail::AxisSet(3), keepdims);
  return detail::functional(detail::NuclearNorm<T, Exec>{space, q, tensor<T, Exec>(shape, roots)});
}

/// The indicator function of the matrix fields whose Frobenius norm is at most `radius` at every
/// point.
template <class T, class Exec>
auto frobenius_ball(const TensorSpace<T, Exec>& space, double radius = 1) {
  detail::require_positive("frobenius_ball", "the radius", radius);
  return (radius * nuclear_norm(space, {.exponent = 2})).conjugate();
}

/// The indicator function of the matrix fields whose spectral norm, the largest singular value, is
/// at most `radius` at every point.
template <class T, class Exec>
auto spectral_ball(const TensorSpace<T, Exec>& space, double radius = 1) {
  detail::require_positive("spectral_ball", "the radius", radius);
  return (radius * nuclear_norm(space, {.exponent = 1})).conjugate();
}

/// The indicator function of the matrix fields whose nuclear norm, the sum of the singular values,
/// is at most `radius` at every point.
template <class T, class Exec>
auto nuclear_ball(const TensorSpace<T, Exec>& space, double radius = 1) {
  detail::require_positive("nuclear_ball", "the radius", radius);
  return (radius * nuclear_norm(space, {.exponent = HUGE_VAL})).conjugate();
}

}  // namespace tenspace
