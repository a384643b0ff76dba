#pragma once

// Conjugate gradients, for an equation and for least squares.

#include <tenspace/operators/conjugate_directions.hpp>
#include <tenspace/solvers/iteration.hpp>

namespace tenspace {

/// For `cg` and `cgn`.
struct CgOptions {
  Index max_iterations = 1000;

  /// Stops at ‖b - A x‖ ≤ tolerance ‖b‖, or for `cgn` at ‖A*(b - A x)‖ ≤ tolerance ‖A* b‖.
  double tolerance = 0;

  SolverState* state = nullptr;
};

namespace detail {

template <class T, class Exec, class A>
struct Cg {
  using State = ConjugateDirections<T, Exec>;

  const A& op;
  const Element<T, Exec>& b;

  State start(const Element<T, Exec>& x) const { return State::from(x, op, b); }
  void restart(State& state) const { state.restart(op, b); }

  Obstacle step(State& state) const {
    return state.advance(op) ? Obstacle() : StopReason::breakdown;
  }

  double residual(const State& state) const { return state.remainder_norm; }

  double true_residual(const State& state) const {
    return element_norm(set_remainder(state.spare, op, state.x, b));
  }

  double reference(const State& state) const {
    const double size = element_norm(b);
    return size == 0 ? residual(state) : size;
  }
};

template <class X, class Y>
struct CgnState {
  X x;
  X descent;  ///< A* of the remainder
  X direction;
  Y remainder;
  Y image;
  double descent_norm;
};

template <class A>
struct Cgn {
  using X = typename A::domain_type::element_type;
  using Y = typename A::range_type::element_type;
  using State = CgnState<X, Y>;

  const A& op;
  const Y& b;
  decltype(op.adjoint()) adjoint = op.adjoint();

  State start(const X& x) const {
    State state{x, x.space().empty(), x.space().empty(), b.space().empty(), b.space().empty(), 0};
    restart(state);
    return state;
  }

  void restart(State& state) const {
    adjoint.apply(set_remainder(state.remainder, op, state.x, b), state.descent);
    state.direction.assign(state.descent);
    state.descent_norm = element_norm(state.descent);
  }

  Obstacle step(State& state) const {
    op.apply(state.direction, state.image);
    const double gain = element_norm(state.image);
    if (gain == 0) return StopReason::breakdown;
    // In exact arithmetic this slope is ‖descent‖², but that would diverge once rounding dominates.
    const double length = math::real(element_inner(state.descent, state.direction)) / gain / gain;
    lincomb(1, state.remainder, -length, state.image, state.remainder);
    adjoint.apply(state.remainder, state.descent);
    const double before = std::exchange(state.descent_norm, element_norm(state.descent));
    advance_and_turn(state.x, state.direction, state.descent, length,
                     math::square(state.descent_norm / before));
    return {};
  }

  double residual(const State& state) const { return state.descent_norm; }

  double true_residual(const State& state) const {
    return element_norm(adjoint(set_remainder(state.image, op, state.x, b)));
  }

  double reference(const State& state) const {
    const double size = element_norm(adjoint(b));
    return size == 0 ? residual(state) : size;
  }
};

}  // namespace detail

/// Solves A x = b, for an A that is positive and self-adjoint in the space's inner product.
template <class T, class Exec, Mapping A, class Callback = detail::NoCallback>
SolverReport cg(const Element<T, Exec>& x, const A& op, const Element<T, Exec>& b,
                const CgOptions& options = {}, Callback&& callback = {}) {
  detail::check_equation("cg", x, op, b);
  detail::require_fit("cg", "the operator's domain and range", op.domain(), op.range());
  detail::require_linear("cg", op);
  return detail::iterate("cg", detail::Cg<T, Exec, A>{op, b}, x, options, callback);
}

/// Minimises ‖A x - b‖, by conjugate gradients on the normal equation.
template <class T, class Exec, Mapping A, class Callback = detail::NoCallback>
SolverReport cgn(const Element<T, Exec>& x, const A& op,
                 const typename A::range_type::element_type& b, const CgOptions& options = {},
                 Callback&& callback = {}) {
  detail::check_equation("cgn", x, op, b);
  detail::require_linear("cgn", op);
  return detail::iterate("cgn", detail::Cgn<A>{op, b}, x, options, callback);
}

}  // namespace tenspace
