#pragma once

#include <tenspace/core/graph.hpp>
#include <tenspace/functionals/separable.hpp>
#include <tenspace/operators/block.hpp>
#include <tenspace/solvers/iteration.hpp>
#include <tenspace/solvers/pdhg_step.hpp>
#include <tenspace/solvers/term.hpp>

namespace tenspace {

/// For `pdhg`.
struct PdhgOptions {
  Index max_iterations = 1000;

  /// Stops once the residual, the length of (Δx / τ, Δy / σ), has fallen by this factor since the
  /// first iteration.
  double tolerance = 0;

  /// The iterations between looks at the residual, each of which waits for the device.
  Index check_every = 50;

  /// The primal and dual steps, which need τ σ ‖L‖² < 1. Any that is left out makes it 0.9.
  std::optional<double> tau = {};
  std::optional<double> sigma = {};

  /// The extrapolation, from 0 to 1, where there is no acceleration.
  double theta = 1;

  /// Accelerates by the strong convexity of f or of g*, not both. If neither is given, f's own is
  /// used; give 0 for the plain iteration.
  std::optional<double> primal_convexity = {};
  std::optional<double> dual_convexity = {};

  SolverState* state = nullptr;
};

namespace detail {

/// The step sizes of each iteration.
class PdhgSchedule {
 public:
  /// `norm` is ‖L‖, and may be absent if both steps are given. Throws ValueError.
  PdhgSchedule(const PdhgOptions& options, std::optional<double> norm, double convexity_of_f);

  /// Before the first `advance`, `sigma` is that of the dual half step that opens the iteration.
  const PdhgSteps& steps() const { return steps_; }

  const PdhgSteps& advance();

  bool is_constant() const { return primal_convexity_ == 0 && dual_convexity_ == 0; }

 private:
  PdhgSteps steps_{};
  double next_tau_ = 0;
  double primal_convexity_;
  double dual_convexity_;
};

template <class X, class Y>
struct PdhgState : PrimalDual<X, Y> {
  PrimalDual<X, Y> previous;
  PdhgSchedule schedule;
  bool fused = false;
};

template <class F, class G, class L>
struct Pdhg {
  using Point = typename F::element_type;
  using State = PdhgState<Point, typename G::element_type>;
  using Exec = backend_t<Point>;

  /// Steps that start from the iterate at `start`, and end there.
  struct Recorded {
    Graph<Exec> graph;
    const void* start;
  };

  const F& f;
  G g_conjugate;
  const L& op;
  const PdhgOptions& options;
  mutable std::optional<Recorded> recorded = {};  ///< not in the state, which outlives f and g

  State start(const Point& x) const {
    const PdhgSchedule schedule(options, norm_for_steps(op, x, options.tau && options.sigma),
                                f.strong_convexity());
    const auto y = op.range().empty();
    op.apply(schedule.steps().sigma, x, 0, y);  // the dual half step, from y = 0
    g_conjugate.prox(schedule.steps().sigma, y, y);
    return {{x, y}, {op.domain().empty(), op.range().empty()}, schedule};
  }

  Obstacle step(State& state) const {
    require_fit("pdhg", "the state and the operator's range", state.y.space(), op.range());
    decltype(state.previous)& now = state;
    const PdhgSteps& steps = state.schedule.advance();
    state.fused = visit_fused_pdhg(
        f, g_conjugate, op, [&](const auto& fused) { fused.step(steps, now, state.previous); });
    if (!state.fused) composed_pdhg_step(f, g_conjugate, op, steps, now, state.previous);
    std::swap(now, state.previous);
    return {};
  }

  Index leap(State& state, Index most) const
    requires(!is_host<Exec>)
  {
    if (most < 2 || !state.fused || partition_of(state.x) != nullptr) return 0;
    const Index on_tiles = leap_on_tiles(state, most);
    return on_tiles > 0 ? on_tiles : leap_by_graph(state, most);
  }

  Index leap_on_tiles(State& state, Index most) const {
    decltype(state.previous)& now = state;
    Index taken = 0;
    visit_fused_pdhg(f, g_conjugate, op, [&]<class Fused>([[maybe_unused]] const Fused& fused) {
      if constexpr (Fused::has_tiles) {
        const auto count = static_cast<int>(std::min<Index>(most, gpu::steps_per_tile));
        PdhgSchedule schedule = state.schedule;
        Vector<PdhgSteps, gpu::steps_per_tile> steps{};
        for (int k = 0; k < gpu::steps_per_tile; ++k) {
          steps[k] = k < count ? schedule.advance() : schedule.steps();
        }
        if (!fused.step_on_tiles(steps, count, now, state.previous)) return;
        state.schedule = schedule;
        std::swap(now, state.previous);
        taken = count;
      }
    });
    return taken;
  }

  Index leap_by_graph(State& state, Index most) const {
    static_assert(gpu::steps_per_graph % 2 == 0, "the iterate must return to its array");
    if (!recorded && state.schedule.is_constant() && state.x.size() <= gpu::launch_bound_entries &&
        options.max_iterations >= gpu::steps_worth_a_graph &&
        options.check_every > gpu::steps_per_graph) {
      const auto steps = [this, &state] {
        for (Index k = 0; k < gpu::steps_per_graph; ++k) step(state);
      };
      recorded.emplace(Recorded{record<Exec>(steps), state.x.local().data()});
    }
    if (!recorded || most < gpu::steps_per_graph || recorded->start != state.x.local().data()) {
      return 0;
    }
    recorded->graph.replay();
    return gpu::steps_per_graph;
  }

  double residual(const State& state) const {
    const PdhgSteps& steps = state.schedule.steps();
    return std::hypot(element_distance(state.x, state.previous.x) / steps.tau,
                      element_distance(state.y, state.previous.y) / steps.sigma);
  }
};

}  // namespace detail

/// Minimises f(x) + g(L(x)) by the primal-dual hybrid gradient method of Chambolle and Pock. Both
/// functionals need a proximal.
template <class T, class Exec, Objective F, Objective G, Mapping L,
          class Callback = detail::NoCallback>
SolverReport pdhg(const Element<T, Exec>& x, const F& f, const G& g, const L& op,
                  const PdhgOptions& options = {}, Callback&& callback = {}) {
  detail::check_composite("pdhg", x, f, g, op);
  const detail::Pdhg<F, decltype(g.conjugate()), L> method{f, g.conjugate(), op, options};
  return detail::iterate("pdhg", method, x, options, callback);
}

/// Minimises f(x) + Σ g_i(L_i(x)): `pdhg(x, f, {{g1, L1}, {g2, L2}})`.
template <class T, class Exec, Objective F, class RangeT = T, class Callback = detail::NoCallback>
SolverReport pdhg(const Element<T, Exec>& x, const F& f,
                  const std::vector<Term<T, Exec, RangeT>>& terms, const PdhgOptions& options = {},
                  Callback&& callback = {}) {
  if (terms.empty()) detail::refuse("pdhg", "needs at least one term");
  std::vector<AnyFunctional<RangeT, Exec>> functionals;
  std::vector<AnyOperator<T, Exec, RangeT>> operators;
  for (const auto& term : terms) {
    if (term.convolved_with) detail::refuse("pdhg", "only douglas_rachford takes convolved_with");
    detail::check_composite("pdhg", x, f, term.g, term.op);
    functionals.push_back(term.g);
    operators.push_back(term.op);
  }
  return pdhg(x, f, separable_sum(functionals), block_column(operators), options, callback);
}

}  // namespace tenspace
