#pragma once

// The loop that all solvers share.

#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

#include "solvers/monitor.hpp"
#include "solvers/problem.hpp"

namespace tenspace::detail {

/// Options with a `check_every`. The solvers without one check after every iteration.
template <class Options>
concept HasCheckEvery = requires(const Options& options) { options.check_every; };

template <class Options>
Stopping stopping_of(const Options& options) {
  if constexpr (HasCheckEvery<Options>) {
    return {options.max_iterations, options.tolerance, options.check_every, options.state};
  } else {
    return {options.max_iterations, options.tolerance, 1, options.state};
  }
}

/// Runs `method` from `x`, and leaves its best iterate there, or after an exception its last. A
/// failure on one of the `ranks` is raised on all.
SolverReport iterate(const char* solver, Method& method, const ErasedElement& x,
                     const Partition* ranks, const Stopping& stopping,
                     const ErasedCallback& callback);

}  // namespace tenspace::detail
