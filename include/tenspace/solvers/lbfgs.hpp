#pragma once

#include <deque>

#include <tenspace/operators/diagonal.hpp>
#include <tenspace/solvers/iteration.hpp>

namespace tenspace {

/// For `lbfgs`.
struct LbfgsOptions {
  Index max_iterations = 1000;
  double tolerance = 0;  ///< for ‖∇f‖, relative to that at the start

  /// How many pairs of a step and its change in gradient are kept. They are allocated at the start.
  Index memory = 10;

  /// A fixed length for every step. Without one it is 1, and is halved until f falls enough.
  std::optional<double> step = {};

  SolverState* state = nullptr;
};

namespace detail {

template <class X>
struct LbfgsState {
  struct Pair {
    X step;
    X change;
    double curvature = 0;
  };

  X x;
  X gradient;
  X trial;
  std::optional<double> fixed_step;
  double value;                 ///< only where the line search needs it
  std::deque<Pair> pairs = {};  ///< the newest first
  std::vector<Pair> unused = {};
};

template <class F, class H>
struct Lbfgs {
  using X = typename F::element_type;
  using Real = typename F::real_type;
  using State = LbfgsState<X>;
  using Pair = typename State::Pair;

  const F& f;
  const H& first_inverse;
  const LbfgsOptions& options;

  State start(const X& x) const {
    State state{x, f.gradient(x), x.space().empty(), options.step,
                options.step ? 0 : wide_value(f, x)};
    for (Index k = 0; k <= std::min(options.memory, options.max_iterations); ++k) {
      state.unused.push_back(new_pair());
    }
    return state;
  }

  Obstacle step(State& state) const {
    if (state.unused.empty()) state.unused.push_back(new_pair());
    Pair& pair = state.unused.back();
    find_direction(state, pair.step);
    if (!search_line(state, pair.step)) return StopReason::stalled;
    lincomb(1, state.trial, -1, state.x, pair.step);
    if (element_norm(pair.step) == 0) return StopReason::stalled;
    f.gradient(state.trial, pair.change);
    lincomb(1, pair.change, -1, state.gradient, state.gradient);
    std::swap(pair.change, state.gradient);
    std::swap(state.x, state.trial);
    remember(state);
    return {};
  }

  double residual(const State& state) const {
    return std::isfinite(state.value) ? element_norm(state.gradient) : math::not_a_number<double>;
  }

  bool descends(const State& state) const { return !state.fixed_step; }
  double reference(const State& state) const { return residual(state); }

 private:
  static double dot(const X& a, const X& b) { return math::real(element_inner(a, b)); }
  Pair new_pair() const { return {f.space().empty(), f.space().empty()}; }

  /// The two-loop recursion for -H ∇f.
  void find_direction(const State& state, const X& direction) const {
    lincomb(-1, state.gradient, 0, state.gradient, direction);
    std::vector<double> shares;
    for (const Pair& pair : state.pairs) {
      shares.push_back(dot(pair.step, direction) / pair.curvature);
      lincomb(1, direction, -shares.back(), pair.change, direction);
    }
    first_inverse.apply(direction, direction);
    for (std::size_t k = shares.size(); k-- > 0;) {
      const Pair& pair = state.pairs[k];
      lincomb(1, direction, shares[k] - dot(pair.change, direction) / pair.curvature, pair.step,
              direction);
    }
  }

  /// Sets `trial` to the next iterate, or returns false.
  bool search_line(State& state, const X& direction) const {
    const double slope = std::abs(dot(direction, state.gradient));
    constexpr int most_halvings = std::same_as<Real, float> ? 17 : 47;
    for (int halvings = 0; slope != 0 && halvings <= most_halvings; ++halvings) {
      const double length = state.fixed_step.value_or(std::ldexp(1, -halvings));
      lincomb(1, state.x, length, direction, state.trial);
      if (state.fixed_step) return true;
      const double value = wide_value(f, state.trial);
      if (value <= state.value - 0.01 * length * slope) {
        state.value = value;
        return true;
      }
    }
    return false;
  }

  /// Keeps the last unused pair if it curves upwards. One without curvature clears the memory.
  void remember(State& state) const {
    Pair& pair = state.unused.back();
    pair.curvature = dot(pair.change, pair.step);
    const double noise = math::epsilon<Real> * element_norm(pair.change) * element_norm(pair.step);
    const Index kept = std::abs(pair.curvature) <= noise ? 0 : options.memory;
    if (pair.curvature > noise) {
      state.pairs.push_front(pair);
      state.unused.pop_back();
    }
    for (; std::ssize(state.pairs) > kept; state.pairs.pop_back()) {
      state.unused.push_back(state.pairs.back());
    }
  }
};

}  // namespace detail

/// Minimises a smooth f by limited-memory BFGS. `first_inverse` is the guess at the inverse Hessian
/// that the pairs correct, and is not rescaled.
template <class T, class Exec, Objective F, Mapping H, class Callback = detail::NoCallback>
SolverReport lbfgs(const Element<T, Exec>& x, const F& f, const H& first_inverse,
                   const LbfgsOptions& options = {}, Callback&& callback = {}) {
  detail::require_fit("lbfgs", "f and x", f.space(), x.space());
  detail::require_fit("lbfgs", "the operator's domain and x", first_inverse.domain(), x.space());
  detail::require_fit("lbfgs", "the operator's range and x", first_inverse.range(), x.space());
  detail::require_linear("lbfgs", first_inverse);
  detail::require_apart("lbfgs", x, f, first_inverse);
  detail::require_within("lbfgs", "memory", static_cast<double>(options.memory), 0, HUGE_VAL);
  detail::require_positive("lbfgs", "the step", options.step.value_or(1));
  return detail::iterate("lbfgs", detail::Lbfgs<F, H>{f, first_inverse, options}, x, options,
                         callback);
}

/// The same from the identity.
template <class T, class Exec, Objective F, class Callback = detail::NoCallback>
SolverReport lbfgs(const Element<T, Exec>& x, const F& f, const LbfgsOptions& options = {},
                   Callback&& callback = {}) {
  return lbfgs(x, f, identity(x.space()), options, callback);
}

}  // namespace tenspace
