#pragma once

// What all solvers take and return.

#include <atomic>

#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

#include "binding.hpp"

namespace tenspace::python {

/// A SolverState that only one call uses at a time.
class State {
 public:
  /// Returns `f(state)`. Throws Error if a callback or another thread has it.
  template <class F>
  auto use(const F& f) {
    if (is_in_use_.exchange(true))
      throw Error(message(Call::name(), ": a solver is using this state"));
    const auto release = [](std::atomic<bool>* flag) { *flag = false; };
    const std::unique_ptr<std::atomic<bool>, decltype(release)> guard(&is_in_use_, release);
    return f(state_);
  }

 private:
  SolverState state_;
  std::atomic<bool> is_in_use_ = false;
};

/// The arguments that all solvers have.
struct Run {
  Operand x;
  Index max_iterations;
  double tolerance;
  SolverState* state = nullptr;
  detail::ErasedCallback callback = {};

  /// `x`, which must be a writable element or array of this space.
  ErasedElement unknown_in(const Space& space) const;

  /// A solver's own options, with the common ones filled in.
  template <class Options>
  Options completed(Options options) const {
    options.max_iterations = max_iterations;
    options.tolerance = tolerance;
    options.state = state;
    return options;
  }
};

using Observer = std::optional<Callback<nb::object(Element, Progress)>>;

SolverReport observed(Run run, State* state, const Observer& callback, Index interval,
                      bool shows_progress, const std::function<SolverReport(const Run&)>& solve);

template <class Solve, class... Own>
auto as_solver(const Solve& solve,
               SolverReport (Solve::* /*signature*/)(const Run&, Own...) const) {
  return [solve](const Operand& x, Own... own, Index max_iterations, double tolerance, State* state,
                 const Observer& callback, Index interval, bool progress) {
    return observed({x, max_iterations, tolerance}, state, callback, interval, progress,
                    [&](const Run& run) { return solve(run, own...); });
  };
}

/// Binds `solve(run, own...)`. `own` names those arguments, with `nb::kw_only()` among or after
/// them.
template <class Solve, class... Names>
void def_solver(nb::module_& m, const char* name, const std::string& summary, const Solve& solve,
                const Names&... own) {
  const std::string doc = summary +
                          "\n\nIt starts from x and leaves the result there, also after Ctrl-C. It "
                          "stops at `tolerance`, or "
                          "when `callback(iterate, progress)` returns False. A `state` is resumed "
                          "and saved, and `progress` shows a bar.";
  def(m, name, as_solver(solve, &Solve::operator()), "x"_a, own..., "max_iterations"_a = 1000,
      "tolerance"_a = 0, "state"_a = nb::none(), "callback"_a = nb::none(), "callback_every"_a = 1,
      "progress"_a = false, doc.c_str());
}

/// Binds the classes of reports and states.
void bind_solving(nb::module_& m);

}  // namespace tenspace::python
