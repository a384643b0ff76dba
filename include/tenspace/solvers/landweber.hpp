#pragma once

#include <tenspace/solvers/iteration.hpp>
#include <tenspace/solvers/steps.hpp>

namespace tenspace {

/// For `landweber`.
struct LandweberOptions {
  Index max_iterations = 1000;
  double tolerance = 0;  ///< for the length of the step, relative to that of the first
  Index check_every = 10;
  std::optional<double> step = {};  ///< below 2 / ‖A‖²; by default 1 / ‖A‖²
  SolverState* state = nullptr;
};

namespace detail {

template <class X>
struct LandweberState {
  X x;
  X other;  ///< the last gradient, or under a constraint the last x
  double step;
};

struct Unconstrained {};

template <class A, class Constraint>
struct Landweber {
  using X = typename A::domain_type::element_type;
  using State = LandweberState<X>;

  const A& op;
  const typename A::range_type::element_type& b;
  const Constraint& constraint;
  std::optional<double> given_step;

  State start(const X& x) const {
    return {x, x.space().empty(),
            landweber_step(given_step, norm_for_steps(op, x, given_step.has_value()))};
  }

  Obstacle step(State& state) const {
    const auto miss = b.copy();
    op.apply(1, state.x, -1, miss);
    op.derivative(state.x).adjoint().apply(miss, state.other);
    if constexpr (Objective<Constraint>) {
      lincomb(1, state.x, -state.step, state.other, state.other);
      constraint.prox(state.step, state.other, state.other);
      std::swap(state.x, state.other);
    } else {
      lincomb(1, state.x, -state.step, state.other, state.x);
    }
    return {};
  }

  double residual(const State& state) const {
    return Objective<Constraint> ? element_distance(state.x, state.other)
                                 : element_norm(state.other);
  }
};

}  // namespace detail

/// Minimises ‖A(x) - b‖ by steps along the gradient.
template <class T, class Exec, Mapping A, class Callback = detail::NoCallback>
SolverReport landweber(const Element<T, Exec>& x, const A& op,
                       const typename A::range_type::element_type& b,
                       const LandweberOptions& options = {}, Callback&& callback = {}) {
  detail::check_equation("landweber", x, op, b);
  const detail::Unconstrained anywhere;
  const detail::Landweber<A, detail::Unconstrained> method{op, b, anywhere, options.step};
  return detail::iterate("landweber", method, x, options, callback);
}

/// The same within a set, such as `nonnegativity(X)`, whose projection follows each step.
template <class T, class Exec, Mapping A, Objective Constraint, class Callback = detail::NoCallback>
SolverReport landweber(const Element<T, Exec>& x, const A& op,
                       const typename A::range_type::element_type& b, const Constraint& constraint,
                       const LandweberOptions& options = {}, Callback&& callback = {}) {
  detail::check_equation("landweber", x, op, b);
  detail::require_fit("landweber", "the constraint and x", constraint.space(), x.space());
  detail::require_apart("landweber", x, constraint);
  const detail::Landweber<A, Constraint> method{op, b, constraint, options.step};
  return detail::iterate("landweber", method, x, options, callback);
}

}  // namespace tenspace
