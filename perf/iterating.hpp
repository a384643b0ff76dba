#pragma once

// A solver step's time is that of a whole call, set-up and residual checks included, over its
// iterations.

#include "harness.hpp"

namespace perf {

/// `solve(steps)` sets `x` afresh and iterates. One pass for each step would move `arrays` like it.
template <class T, class Exec, class Solve>
Workload iterating(const ts::Element<T, Exec>& x, int iterations, double arrays,
                   const Solve& solve) {
  const auto take = [=](ts::Index steps) {
    const ts::SolverReport report = solve(steps);
    if (report.iterations != steps) throw ts::Error("a solver " + to_string(report.stop_reason));
  };
  return {.run = [=] { take(iterations); },
          .bytes = static_cast<double>(x.size()) * arrays * sizeof(T),
          .repeats = iterations,
          .sample = [=] { return take(sampled_steps), samples(x.tensor()); }};
}

}  // namespace perf
