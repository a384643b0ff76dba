#pragma once

#include <tenspace/solvers/iteration.hpp>
#include <tenspace/solvers/steps.hpp>

namespace tenspace {

/// For `linearized_admm`.
struct AdmmOptions {
  Index max_iterations = 1000;

  /// For the length of (Δx / τ, Δz / σ, (L x - z) / σ), relative to that of the first iteration.
  double tolerance = 0;
  Index check_every = 10;

  /// The steps of f and g, which need τ ‖L‖² < σ. Any that is left out makes it 0.9 σ; both, σ = 1.
  std::optional<double> tau = {};
  std::optional<double> sigma = {};

  SolverState* state = nullptr;
};

namespace detail {

template <class X, class Y>
struct AdmmState {
  X x;
  X previous_x;
  Y image;  ///< L x
  Y z;
  Y previous_z;
  Y u;
  StepPair steps;
};

template <class F, class G, class L>
struct Admm {
  using X = typename F::element_type;
  using Y = typename G::element_type;
  using State = AdmmState<X, Y>;

  const F& f;
  const G& g;
  const L& op;
  const AdmmOptions& options;
  decltype(op.adjoint()) adjoint = op.adjoint();

  State start(const X& x) const {
    const auto norm = norm_for_steps(op, x, options.tau && options.sigma);
    const auto& range = op.range();
    return {x,
            x.space().empty(),
            op(x),
            range.zero(),
            range.empty(),
            range.zero(),
            admm_steps(options.tau, options.sigma, norm)};
  }

  Obstacle step(State& state) const {
    const auto [tau, sigma] = state.steps;
    const X& next_x = state.previous_x;
    const Y& next_z = state.previous_z;
    lincomb(1, state.image, -1, state.z, next_z);
    lincomb(1, next_z, 1, state.u, next_z);
    adjoint.apply(next_z, next_x);
    lincomb(1, state.x, -tau / sigma, next_x, next_x);
    f.prox(tau, next_x, next_x);
    op.apply(next_x, state.image);
    lincomb(1, state.u, 1, state.image, state.u);
    g.prox(sigma, state.u, next_z);
    lincomb(1, state.u, -1, next_z, state.u);
    std::swap(state.x, state.previous_x);
    std::swap(state.z, state.previous_z);
    return {};
  }

  double residual(const State& state) const {
    const double dual = std::hypot(element_distance(state.z, state.previous_z),
                                   element_distance(state.image, state.z));
    return std::hypot(element_distance(state.x, state.previous_x) / state.steps.tau,
                      dual / state.steps.sigma);
  }
};

}  // namespace detail

/// Minimises f(x) + g(L x) by the linearized alternating direction method of multipliers. Both
/// functionals need a proximal, and L must be linear.
template <class T, class Exec, Objective F, Objective G, Mapping L,
          class Callback = detail::NoCallback>
SolverReport linearized_admm(const Element<T, Exec>& x, const F& f, const G& g, const L& op,
                             const AdmmOptions& options = {}, Callback&& callback = {}) {
  const char* const solver = "linearized_admm";
  detail::check_composite(solver, x, f, g, op);
  detail::require_linear(solver, op);
  return detail::iterate(solver, detail::Admm<F, G, L>{f, g, op, options}, x, options, callback);
}

}  // namespace tenspace
