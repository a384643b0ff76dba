#pragma once

// Maximum-likelihood expectation maximisation, for Poisson counts.

#include <tenspace/functionals/pointwise.hpp>
#include <tenspace/solvers/iteration.hpp>

namespace tenspace {

/// For `mlem`.
struct MlemOptions {
  Index max_iterations = 1000;  ///< each takes all subsets in turn
  double tolerance = 0;         ///< for ‖Δx‖ / ‖x‖
  Index check_every = 10;
  double epsilon = 1e-8;  ///< the least that anything is divided by
  SolverState* state = nullptr;
};

/// Some of the counts, and the operator that gives their means.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct Subset {
  AnyOperator<T, Exec> op;
  Element<T, Exec> data;
};

namespace detail {

template <class X>
struct MlemState {
  X x;
  X previous;
};

template <class Real>
struct MlemUpdate {
  Real epsilon;
  bool keeps_unseen;  ///< since another subset may see it

  TENSPACE_INLINE Real operator()(Real x, Real correction, Real sensitivity) const {
    return keeps_unseen && sensitivity == 0
               ? x
               : x * (correction / math::maximum(sensitivity, epsilon));
  }
};

template <class Real, class Exec>
struct Mlem {
  using X = Element<Real, Exec>;
  using State = MlemState<X>;
  static constexpr bool is_relative = true;

  const std::vector<Subset<Real, Exec>>& subsets;
  Real epsilon;
  std::vector<AnyOperator<Real, Exec>> adjoints = {};
  std::vector<X> sensitivities = {};

  State start(const X& x) const { return {x, x.space().empty()}; }

  Obstacle step(State& state) const {
    const X& next = state.previous;
    for (std::size_t k = 0; k < subsets.size(); ++k) {
      const X& now = k == 0 ? state.x : next;
      const X ratio = subsets[k].op(now);
      ratio.assign(subsets[k].data / maximum(ratio, epsilon));
      next.assign(map(MlemUpdate<Real>{epsilon, subsets.size() > 1}, now, adjoints[k](ratio),
                      sensitivities[k]));
    }
    std::swap(state.x, state.previous);
    return {};
  }

  double residual(const State& state) const {
    return relative(element_distance(state.x, state.previous),
                    std::max(element_norm(state.x), element_norm(state.previous)));
  }
};

}  // namespace detail

/// The form with ordered subsets: `mlem(x, {{A1, b1}, {A2, b2}})` updates x with each in turn. An
/// entry that a subset does not see keeps its value. Throws ValueError for a negative or NaN start
/// or count.
template <class T, class Exec, class Callback = detail::NoCallback>
SolverReport mlem(const Element<T, Exec>& x, const std::vector<Subset<T, Exec>>& subsets,
                  const MlemOptions& options = {}, Callback&& callback = {}) {
  static_assert(std::floating_point<T>, "tenspace: mlem needs real spaces");
  const auto is_nonnegative = [](const Element<T, Exec>& values) {
    return detail::holds_everywhere("mlem", values.space(), values.local() >= T(0));
  };
  if (subsets.empty()) detail::refuse("mlem", "needs at least one subset");
  detail::require_positive("mlem", "epsilon", static_cast<T>(options.epsilon));
  if (!is_nonnegative(x)) detail::refuse("mlem", "the start must not be negative or NaN");
  detail::Mlem<T, Exec> method{subsets, static_cast<T>(options.epsilon)};
  for (const auto& [op, data] : subsets) {
    detail::check_equation("mlem", x, op, data);
    detail::require_linear("mlem", op);
    if (!is_nonnegative(data)) detail::refuse("mlem", "the data must not be negative or NaN");
    method.adjoints.push_back(op.adjoint());
    method.sensitivities.push_back(method.adjoints.back()(op.range().one()));
  }
  return detail::iterate("mlem", method, x, options, callback);
}

/// Repeats x ← x A*(b / A x) / A* 1, for an A without negative entries. An entry of x that is 0
/// stays so.
template <class T, class Exec, Mapping A, class Callback = detail::NoCallback>
SolverReport mlem(const Element<T, Exec>& x, const A& op, const Element<T, Exec>& b,
                  const MlemOptions& options = {}, Callback&& callback = {}) {
  return mlem(x, std::vector<Subset<T, Exec>>{{op, b}}, options, callback);
}

}  // namespace tenspace
