#pragma once

#include <tenspace/solvers/iteration.hpp>
#include <tenspace/solvers/steps.hpp>

namespace tenspace {

/// For `fista`.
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
  X ahead;   ///< where the next step begins
  X behind;  ///< where the last one began
  double step;
  double t = 1;
  bool fused = false;
};

/// A step at one point, from the gradient there: the next x, and where the step after it begins.
template <class Prox, class Real>
struct FistaRule {
  Prox prox;
  Real step;
  Real relaxation;
  Real inertia;

  template <class T, class Data>
  TENSPACE_INLINE Vector<T, 2> operator()(const T& x, const T& ahead, const T& gradient,
                                          const Data& data) const {
    const T next = relaxation * prox(ahead - step * gradient, data) + (1 - relaxation) * x;
    return {{next, next + inertia * (next - x)}};
  }
};

template <class F, class Smooth>
struct Fista {
  using X = typename F::element_type;
  using Real = typename F::real_type;
  using State = FistaState<X>;

  const F& f;
  const Smooth& smooth;
  const FistaOptions& options;

  State start(const X& x) const {
    const auto known = lipschitz_of(smooth, Norms::known);
    const auto lipschitz = known || options.step ? known : smooth.lipschitz();
    return {x, x.copy(), x.space().empty(),
            fista_step(options.step, lipschitz, !known, options.momentum)};
  }

  Obstacle step(State& state) const {
    const double t = std::exchange(state.t, (1 + std::hypot(1, 2 * state.t)) / 2);
    const double inertia = options.momentum ? (t - 1) / state.t : 0;
    if constexpr (experimental::locality<F> == experimental::Locality::entrywise) {
      step_by_entries(state, inertia);
    } else {
      step_by_arrays(state, inertia);
    }
    std::swap(state.ahead, state.behind);
    return {};
  }

  // These two leave the next `ahead` in `behind`.

  void step_by_entries(State& state, double inertia) const {
    const auto prox = definition_of(f).template local<0>(state.step);
    const FistaRule<decltype(prox.rule), Real> rule{prox.rule, static_cast<Real>(state.step),
                                                    static_cast<Real>(options.relaxation),
                                                    static_cast<Real>(inertia)};
    const auto x = state.x.local();
    const auto ahead = state.ahead.local();
    const auto finish = [&](const auto& gradient) {
      assign_to("fista", pointwise("fista", rule, x, ahead, gradient, prox.data), node_of(x),
                node_of(state.behind.local()));
      return true;
    };
    state.fused = experimental::visit_gradient(smooth, ahead, finish);
    if (state.fused) return;
    smooth.gradient(state.ahead, state.behind);
    finish(state.behind.local());
  }

  void step_by_arrays(State& state, double inertia) const {
    const X& next = state.behind;
    smooth.gradient(state.ahead, next);
    lincomb(1, state.ahead, -state.step, next, next);
    f.prox(state.step, next, next);
    lincomb(options.relaxation, next, 1 - options.relaxation, state.x, next);
    lincomb(1 + inertia, next, -inertia, state.x, state.x);
    std::swap(state.x, state.behind);
  }

  double residual(const State& state) const { return element_distance(state.x, state.behind); }
};

}  // namespace detail

/// Minimises f(x) + smooth(x) by the accelerated proximal gradient method of Beck and Teboulle. f
/// needs a proximal, and `smooth` a gradient.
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
