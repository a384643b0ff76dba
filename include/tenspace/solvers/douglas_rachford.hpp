#pragma once

#include <tenspace/solvers/iteration.hpp>
#include <tenspace/solvers/steps.hpp>
#include <tenspace/solvers/term.hpp>

namespace tenspace {

/// For `douglas_rachford`.
struct DouglasRachfordOptions {
  Index max_iterations = 1000;

  /// For the change in the governing sequences over their steps, relative to the first iteration's.
  double tolerance = 0;
  Index check_every = 10;

  /// The steps, which need τ Σ σ_i ‖L_i‖² < 4. Any that is left out makes it 2.
  std::optional<double> tau = {};
  std::vector<double> sigma = {};  ///< one for all terms, or one for each

  double relaxation = 1;  ///< strictly between 0 and 2
  SolverState* state = nullptr;
};

namespace detail {

template <class X, class Y>
struct DouglasRachfordState {
  X x;  ///< the proximal point of `primal`, which is what converges to a minimiser
  X primal;
  X primal_change;
  std::vector<Y> duals;
  std::vector<Y> dual_changes;
  StepList steps;
};

template <class F, class T, class Exec, class RangeT>
class DouglasRachford {
  using X = Element<T, Exec>;
  using Y = Element<RangeT, Exec>;
  using State = DouglasRachfordState<X, Y>;

 public:
  DouglasRachford(const F& f, const std::vector<Term<T, Exec, RangeT>>& terms,
                  const DouglasRachfordOptions& options)
      : f_(f), options_(options) {
    for (const auto& [g, op, convolved_with] : terms) {
      terms_.emplace_back(g.conjugate(), op);
      if (convolved_with) terms_.back().convolved_with = convolved_with->conjugate();
      adjoints_.push_back(op.adjoint());
    }
  }

  const auto& terms() const { return terms_; }

  State start(const X& x) const {
    State state{x, x.copy(), x.space().empty(), {}, {}, {}};
    std::vector<std::optional<double>> norms;
    for (const auto& term : terms_) {
      norms.push_back(norm_for_steps(term.op, x, options_.tau && !options_.sigma.empty()));
      state.duals.push_back(term.op.range().zero());
      state.dual_changes.push_back(term.op.range().empty());
    }
    state.steps = douglas_rachford_steps(options_.tau, options_.sigma, norms);
    return state;
  }

  Obstacle step(State& state) const {
    require_same_shape("douglas_rachford (the terms of the state)", terms_.size(),
                       state.duals.size());
    const auto& [tau, sigmas] = state.steps;
    const X& p = state.x;
    const X& z = state.primal_change;
    z.assign(state.primal);
    subtract_adjoints(tau / 2, state.duals, z);
    f_.prox(tau, z, p);
    const X reflected = p.space().empty();
    lincomb(2, p, -1, state.primal, reflected);

    std::vector<Y> dual_points;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Y& q = dual_points.emplace_back(state.duals[i].copy());
      terms_[i].op.apply(sigmas[i] / 2, reflected, 1, q);
      terms_[i].g.prox(sigmas[i], q, q);
      lincomb(2, q, -1, state.duals[i], state.dual_changes[i]);
    }
    z.assign(reflected);
    subtract_adjoints(tau / 2, state.dual_changes, z);
    lincomb(2, z, -1, reflected, reflected);
    lincomb(1, z, -1, p, state.primal_change);
    lincomb(1, state.primal, options_.relaxation, state.primal_change, state.primal);

    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Y& change = state.dual_changes[i];
      terms_[i].op.apply(sigmas[i] / 2, reflected, 1, change);
      if (const auto& other = terms_[i].convolved_with) other->prox(sigmas[i], change, change);
      lincomb(1, change, -1, dual_points[i], change);
      lincomb(1, state.duals[i], options_.relaxation, change, state.duals[i]);
    }
    return {};
  }

  double residual(const State& state) const {
    double total = element_norm(state.primal_change) / state.steps.tau;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      total = std::hypot(total, element_norm(state.dual_changes[i]) / state.steps.sigmas[i]);
    }
    return total;
  }

 private:
  /// `x -= factor Σ L_i* y_i`.
  void subtract_adjoints(double factor, const std::vector<Y>& y, const X& x) const {
    for (std::size_t i = 0; i < y.size(); ++i) adjoints_[i].apply(-factor, y[i], 1, x);
  }

  const F& f_;
  const DouglasRachfordOptions& options_;
  std::vector<Term<T, Exec, RangeT>> terms_;  // with the conjugates of the functionals
  std::vector<AnyOperator<RangeT, Exec, T>> adjoints_;
};

}  // namespace detail

/// Minimises f(x) + Σ g_i(L_i x) by the primal-dual Douglas-Rachford method of Boţ and Hendrich:
/// `douglas_rachford(x, f, {{g1, L1}, {g2, L2}})`.
template <class T, class Exec, Objective F, class RangeT = T, class Callback = detail::NoCallback>
SolverReport douglas_rachford(const Element<T, Exec>& x, const F& f,
                              const std::vector<Term<T, Exec, RangeT>>& terms,
                              const DouglasRachfordOptions& options = {},
                              Callback&& callback = {}) {
  const char* const solver = "douglas_rachford";
  if (terms.empty()) detail::refuse(solver, "needs at least one term");
  if (!(options.relaxation > 0 && options.relaxation < 2)) {
    detail::refuse(solver, "the relaxation must lie strictly between 0 and 2");
  }
  for (const auto& term : terms) {
    detail::check_composite(solver, x, f, term.g, term.op);
    if (term.convolved_with) detail::check_composite(solver, x, f, *term.convolved_with, term.op);
    detail::require_linear(solver, term.op);
  }
  const detail::DouglasRachford<F, T, Exec, RangeT> method(f, terms, options);
  return detail::iterate(solver, method, x, options, callback);
}

}  // namespace tenspace
