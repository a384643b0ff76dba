#pragma once

#include <optional>

#include <tenspace/operators/operator_norm.hpp>
#include <tenspace/solvers/pdhg_step.hpp>
#include <tenspace/solvers/report.hpp>

namespace tenspace {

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
};

namespace detail {

/// The step sizes of each iteration, and the decision to stop: all of PDHG that is not arrays.
class PdhgControl {
 public:
  /// `norm` is ‖L‖, and may be absent if both steps are given. Throws ValueError.
  PdhgControl(const PdhgOptions& options, std::optional<double> norm, double convexity_of_f);

  /// The step of the dual half step that opens the iteration.
  double first_sigma() const { return sigma_; }

  bool is_running() const { return is_running_; }
  PdhgSteps begin_iteration();
  bool is_check_due() const;
  void check(const PdhgSteps& steps, double primal_change, double dual_change);
  void stop(StopReason reason);

  Progress progress() const {
    return {report.iterations, options_.max_iterations, report.residual};
  }

  SolverReport report;

 private:
  PdhgOptions options_;
  double tau_ = 0;
  double sigma_ = 0;
  double primal_convexity_ = 0;
  double dual_convexity_ = 0;
  double first_residual_ = 0;
  bool is_running_ = true;
};

struct NoCallback {
  template <class Iterate>
  void operator()(const Iterate& /*x*/, const Progress& /*progress*/) const {}
};

/// Whether to go on. A callback that returns nothing never stops the solver.
template <class Callback, class Iterate>
bool notify(Callback& callback, const Iterate& x, const Progress& progress) {
  if constexpr (std::is_void_v<decltype(callback(x, progress))>) {
    callback(x, progress);
    return true;
  } else {
    return callback(x, progress);
  }
}

template <class X, class F, class G, class L>
void check_pdhg_problem(const X& x, const F& f, const G& g, const L& op) {
  require_same_space("pdhg (the operator's domain and x)", op.domain(), x.space());
  require_same_space("pdhg (the operator's domain and f)", op.domain(), f.space());
  require_same_space("pdhg (the operator's range and g)", op.range(), g.space());
  const RawTensor unknown = raw_of(x.tensor());
  if (reads(definition_of(f), unknown) || reads(definition_of(g), unknown) ||
      reads(action_of(op), unknown)) {
    throw ValueError("pdhg: x shares memory with the problem's data; start from a copy()");
  }
}

}  // namespace detail

/// Minimises f(x) + g(L x) by the primal-dual hybrid gradient method of Chambolle and Pock. `x`
/// holds the start and receives the result.
///
/// `callback(iterate, progress)` runs after each iteration, and stops the solver by returning
/// false. It must look at `iterate`, since `x` itself is current only when `pdhg` returns.
template <class T, class Exec, Proximable F, Proximable G, LinearMap L,
          class Callback = detail::NoCallback>
SolverReport pdhg(const Element<T, Exec>& x, const F& f, const G& g, const L& op,
                  const PdhgOptions& options = {}, Callback&& callback = {}) {
  detail::check_pdhg_problem(x, f, g, op);
  const auto adjoint = op.adjoint();
  const auto g_conjugate = g.conjugate();
  const auto op_norm = options.tau && options.sigma ? op.known_norm() : operator_norm(op);
  detail::PdhgControl control(options, op_norm, f.strong_convexity());
  if (!control.is_running()) return control.report;

  using State = detail::PrimalDual<Element<T, Exec>, typename G::element_type>;
  State state{x.tensor().is_contiguous() ? x : x.copy(), op.range().empty()};
  op.apply(control.first_sigma(), x, 0, state.y);  // the dual half step, from y = 0
  g_conjugate.prox(control.first_sigma(), state.y, state.y);
  State spare{op.domain().empty(), op.range().empty()};

  try {
    while (control.is_running()) {
      const detail::PdhgSteps steps = control.begin_iteration();
      control.report.fused = detail::fused_pdhg_step(f, g_conjugate, op, steps, state, spare);
      if (!control.report.fused) {
        detail::composed_pdhg_step(f, g_conjugate, op, adjoint, steps, state, spare);
      }
      std::swap(state, spare);
      const auto check = [&] {
        control.check(steps, detail::element_distance(state.x, spare.x),
                      detail::element_distance(state.y, spare.y));
      };
      if (control.is_check_due()) check();
      if (!detail::notify(callback, state.x, control.progress()) && control.is_running()) {
        check();
        control.stop(StopReason::callback);
      }
    }
  } catch (...) {
    x.assign(state.x);
    throw;
  }
  x.assign(state.x);
  return control.report;
}

}  // namespace tenspace
