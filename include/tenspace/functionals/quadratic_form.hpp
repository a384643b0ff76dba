#pragma once

#include <tenspace/functionals/combined.hpp>
#include <tenspace/operators/algebra.hpp>
#include <tenspace/operators/conjugate_directions.hpp>

namespace tenspace {
namespace detail {

template <class T, class Exec>
struct QuadraticForm {
  using Point = Element<T, Exec>;

  TensorSpace<T, Exec> space;
  AnyOperator<T, Exec> op;
  AnyOperator<T, Exec> hessian = op + op.adjoint();

  double value(const Point& x) const { return math::real(element_inner(x, op(x))); }
  void gradient(const Point& x, const Point& out) const { hessian.apply(x, out); }

  void prox(double step, const Point& x, const Point& out) const {
    out.assign(solve_positive("quadratic_form", identity(space) + step * hessian, x));
  }

  double conjugate_value(const Point& y) const {
    return math::real(element_inner(y, solve_positive("quadratic_form", hessian, y))) / 2;
  }

  void conjugate_gradient(const Point& y, const Point& out) const {
    out.assign(solve_positive("quadratic_form", hessian, y));
  }

  std::optional<double> lipschitz(Norms norms) const {
    const auto norm = norm_by(norms, op);
    return norm ? std::optional(2 * *norm) : std::nullopt;
  }

  bool reads(const RawTensor& array) const { return action_of(op).reads(array); }
};

}  // namespace detail

/// Re⟨x, A x⟩, for a positive A. Add the other terms with `.tilted(b) + k`. Its proximal and
/// conjugate solve by conjugate gradients, to the precision of the entries.
template <class T, class Exec, class Action>
auto quadratic_form(const Operator<T, T, Exec, Action>& op) {
  detail::require_same_space("quadratic_form (the domain and the range)", op.domain(), op.range());
  return detail::functional(detail::QuadraticForm<T, Exec>{op.domain(), op});
}

}  // namespace tenspace
