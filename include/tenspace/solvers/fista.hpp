#pragma once

#include <tenspace/solvers/iteration.hpp>
#include <tenspace/solvers/steps.hpp>

namespace tenspace {

struct FistaOptions {
  Index max_iterations = 1000;
  double tolerance = 0;  ///< for the length of the proximal step, relative to that of the first
  Index check_every = 10;

  /// At most 1 / L for the Lipschitz constant L of the smooth part, or below 2 / L without
  /// momentum. By default it is 1 / L, or 0.9 / L for an estimate of L.
  std::optional<double> step = {};

  bool momentum = true;
  double relaxation = 1;  ///< without momentum, the share of each step that is taken: up to 1
  SolverState* state = nullptr;
};

namespace detail {

template <class X>
struct FistaState {
  X x;
  X previous;
  X ahead;  ///< where the last step began
  double step;
  double t = 1;
  double inertia = 0;
};

template <class F, class Smooth>
struct Fista {
  using X = typename F::element_type;
  using State = FistaState<X>;

  const F& f;
  const Smooth& smooth;
  const FistaOptions& options;

  State start(const X& x) const {
    const auto known = lipschitz_of(smooth, Norms::known);
    const auto lipschitz = known || options.step ? known : smooth.lipschitz();
    return {x, x.space().empty(), x.space().empty(),
            fista_step(options.step, lipschitz, !known, options.momentum)};
  }

  Obstacle step(State& state) const {
    const X& next = state.previous;
    lincomb(1 + state.inertia, state.x, -state.inertia, state.previous, state.ahead);
    smooth.gradient(state.ahead, next);
    lincomb(1, state.ahead, -state.step, next, next);
    f.prox(state.step, next, next);
    lincomb(options.relaxation, next, 1 - options.relaxation, state.x, next);
    std::swap(state.x, state.previous);
    const double t = std::exchange(state.t, (1 + std::hypot(1, 2 * state.t)) / 2);
    state.inertia = options.momentum ? (t - 1) / state.t : 0;
    return {};
  }

  double residual(const State& state) const { return element_distance(state.x, state.ahead); }
};

}  // namespace detail

/// Minimises f(x) + smooth(x) by the accelerated proximal gradient method of Beck and Teboulle.
template <class T, class Exec, Objective F, Objective Smooth, class Callback = detail::NoCallback>
SolverReport fista(const Element<T, Exec>& x, const F& f, const Smooth& smooth,
                   const FistaOptions& options = {}, Callback&& callback = {}) {
  detail::require_fit("fista", "f and x", f.space(), x.space());
  detail::require_fit("fista", "the smooth part and x", smooth.space(), x.space());
  detail::require_apart("fista", x, f, smooth);
  if (!f.has_prox()) detail::refuse("fista", "f has no known proximal");
  detail::require_positive("fista", "relaxation", options.relaxation);
  detail::require_within("fista", "relaxation", options.relaxation, 0, 1);
  if (options.momentum && options.relaxation != 1) {
    detail::refuse("fista", "a relaxation needs momentum = false");
  }
  return detail::iterate("fista", detail::Fista<F, Smooth>{f, smooth, options}, x, options,
                         callback);
}

}  // namespace tenspace
