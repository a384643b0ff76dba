#pragma once

// The loop that all solvers share. A method has
//
//   start(x)           a state whose member `x` is the iterate; it may keep and write that x
//   step(state)        why it could take none, or nothing
//   residual(state)    after a step
//
// and may have
//
//   reference(state)   what the residual is relative to; then there is one from the start
//   is_relative        the residual is so already. With neither, the first one is the reference
//   restart(state)     if the residual is only updated, so that a restart must confirm it
//   true_residual(state)  then also this: from x itself, leaving the iteration as it is
//   leap(state, most)  takes up to `most` steps that nobody looks at, and returns how many
//   descends(state)    whether f always falls, so that a growing residual is no divergence

#include <tenspace/operators/checks.hpp>
#include <tenspace/solvers/problem.hpp>
#include <tenspace/solvers/report.hpp>
#include <tenspace/solvers/state.hpp>

namespace tenspace::detail {

/// Why a method could take no step.
using Obstacle = std::optional<StopReason>;

/// Counts the iterations and decides when to stop: all of a solver's loop that is not arrays.
class Monitor {
 public:
  /// Throws ValueError.
  Monitor(const char* solver, Index max_iterations, double tolerance, Index check_every);

  bool is_running() const { return is_running_; }
  bool is_check_due() const;

  /// The iterations that come before the next one with a check.
  Index unchecked_ahead() const;

  /// Whether an updated residual has come to where only a true one can be trusted.
  bool needs_confirming(double residual, double epsilon) const;

  void check(double residual);

  /// The same for a true residual, which stalls the run if it fails a few times to gain on the best
  /// such.
  void confirm(double residual);

  void count_iterations(Index count) { report.iterations += count; }
  void stop_at_limit();
  void stop(StopReason reason);

  Progress progress() const { return {report.iterations, max_iterations_, report.residual}; }

  SolverReport report;
  std::optional<double> reference;
  bool may_diverge = true;

 private:
  Index max_iterations_;
  double tolerance_;
  Index check_every_;
  std::optional<double> first_;
  double best_confirmed_ = math::infinity<double>;
  int setbacks_ = 0;
  bool is_running_ = true;
};

struct NoCallback {
  template <class Iterate>
  void operator()(const Iterate& /*x*/, const Progress& /*progress*/) const {}
};

/// The ranks that solve together: those of `x` or, if each holds it whole, those of the data.
template <class Method, class Iterate>
const Partition* partition_of_solve(const Method& method, const Iterate& x) {
  if (const Partition* const own = partition_of(x)) return own;
  if constexpr (requires { method.op.range(); }) {
    return partition_of(method.op.range());
  } else if constexpr (requires { method.terms(); }) {
    for (const auto& term : method.terms()) {
      if (const Partition* const of_data = partition_of(term.op.range())) return of_data;
    }
  }
  return nullptr;
}

/// Whether to go on, on which all ranks agree. A callback that returns nothing never stops the
/// solver.
template <class Callback, class Iterate>
bool notify(Callback& callback, const Iterate& x, const Progress& progress,
            const Partition* partition) {
  if constexpr (std::is_void_v<decltype(callback(x, progress))>) {
    callback(x, progress);
    return true;
  } else {
    return holds_on_every_rank("a solver's callback", partition, callback(x, progress));
  }
}

template <class State>
struct Saved {
  State state;
  std::optional<double> reference;
  double residual = 1;
};

/// The state to go on from, which leaves `kept` empty, or a new one.
template <class Method, class T, class Exec>
auto resume_or_start(const char* solver, const Method& method, const Element<T, Exec>& x,
                     SolverState* kept) {
  using Result = Saved<decltype(method.start(x))>;
  if (kept == nullptr || kept->is_empty()) {
    // A state that is kept must not share its iterate with the caller.
    Result fresh{method.start(kept == nullptr && x.local().is_contiguous() ? x : x.copy()), {}};
    if constexpr (requires { method.reference(fresh.state); }) {
      fresh.reference = method.reference(fresh.state);
    } else if constexpr (requires { Method::is_relative; }) {
      fresh.reference = 1;
    }
    return fresh;
  }
  const auto* const saved = std::any_cast<Result>(&saved_in(*kept));
  if (saved == nullptr) refuse(solver, "the state is from another solver or entry type");
  require_fit(solver, "the state and x", saved->state.x.space(), x.space());
  if (element_distance(saved->state.x, x) != 0) {
    refuse(solver, "x is not what the state's last call left; reset() the state to start afresh");
  }
  return std::any_cast<Result>(std::exchange(saved_in(*kept), {}));
}

template <class Options>
Monitor monitor_for(const char* solver, const Options& options) {
  if constexpr (requires { options.check_every; }) {
    return {solver, options.max_iterations, options.tolerance, options.check_every};
  } else {
    return {solver, options.max_iterations, options.tolerance, 1};
  }
}

template <class Method, class State, class Callback>
void run_iterations(const Method& method, State& state, Monitor& monitor, Callback& callback) {
  const auto check = [&] {
    const double residual = method.residual(state);
    if constexpr (requires { method.restart(state); }) {
      using Real = real_t<typename decltype(state.x)::value_type>;
      if (monitor.needs_confirming(residual, math::epsilon<Real>)) {
        method.restart(state);
        return monitor.confirm(method.residual(state));
      }
    }
    monitor.check(residual);
  };
  if constexpr (requires { method.reference(state); }) check();
  monitor.stop_at_limit();
  while (monitor.is_running()) {
    if constexpr (std::same_as<std::decay_t<Callback>, NoCallback> &&
                  requires { method.leap(state, 1); }) {
      while (const Index taken = method.leap(state, monitor.unchecked_ahead())) {
        monitor.count_iterations(taken);
      }
    }
    if (const Obstacle obstacle = method.step(state)) return monitor.stop(*obstacle);
    monitor.count_iterations(1);
    if constexpr (requires { state.fused; }) monitor.report.fused = state.fused;
    const bool is_checked = monitor.is_check_due();
    if (is_checked) check();
    monitor.stop_at_limit();
    if (!notify(callback, std::as_const(state.x), monitor.progress(),
                partition_of_solve(method, state.x))) {
      if (!is_checked) check();
      monitor.stop(StopReason::callback);
    }
  }
}

/// Runs `method` from `x`, and leaves the last iterate there whatever happens.
template <class Method, class T, class Exec, class Options, class Callback>
SolverReport iterate_on_rank(const char* solver, const Method& method, const Element<T, Exec>& x,
                             const Options& options, Callback& callback) {
  Monitor monitor = monitor_for(solver, options);
  require_writable(solver, raw_of(x.local()));
  auto run = resume_or_start(solver, method, x, options.state);
  monitor.reference = run.reference;
  monitor.report.residual = run.residual;
  if constexpr (requires { method.descends(run.state); })
    monitor.may_diverge = !method.descends(run.state);
  try {
    run_iterations(method, run.state, monitor, callback);
  } catch (...) {
    x.assign(run.state.x);
    throw;
  }
  x.assign(run.state.x);
  SolverReport report = monitor.report;
  if constexpr (requires { method.true_residual(run.state); }) {
    if (report.stop_reason != StopReason::converged) {
      report.residual = relative(method.true_residual(run.state), run.reference.value_or(0));
    }
  }
  run.reference = monitor.reference;
  run.residual = report.residual;
  if (options.state != nullptr) saved_in(*options.state) = std::move(run);
  return report;
}

/// The same, where a failure on one rank is one on all.
template <class Method, class T, class Exec, class Options, class Callback>
SolverReport iterate(const char* solver, const Method& method, const Element<T, Exec>& x,
                     const Options& options, Callback& callback) {
  SolverReport report;
  together(solver, partition_of_solve(method, x),
           [&] { report = iterate_on_rank(solver, method, x, options, callback); });
  return report;
}

}  // namespace tenspace::detail
