#pragma once

// Checkpoint and restart around a solver, so that a job which is killed can resume.

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <iostream>

#include "job.hpp"

namespace programs {

inline volatile std::sig_atomic_t got_sigterm = 0;

/// `solve(iterations, state, callback)` calls the solver on `x`. The limit and the report's count
/// of iterations include those in the checkpoint. Within `callback_interval` iterations of a
/// SIGTERM it saves, and throws.
template <class Element, class Solve>
tenspace::SolverReport solve_with_checkpoints(const Job& job, const std::filesystem::path& path,
                                              const Element& x, tenspace::Index limit,
                                              const Solve& solve,
                                              tenspace::Index callback_interval = 25) {
  using Clock = std::chrono::steady_clock;
  constexpr Clock::duration least_interval = std::chrono::seconds(5);
  static_cast<void>(std::signal(SIGTERM, [](int /*signal*/) { got_sigterm = 1; }));

  tenspace::SolverState state;
  if (job.is_true_anywhere(std::filesystem::exists(path))) state.load(path, x);
  const tenspace::Index loaded = state.iterations();
  Clock::time_point next_save;
  tenspace::ProgressBar bar;
  auto watch = tenspace::every(callback_interval, [&](const Element& iterate, auto progress) {
    progress.iteration += limit - progress.max_iterations;
    progress.max_iterations = limit;
    bar(iterate, progress);
    return got_sigterm == 0 && Clock::now() < next_save;
  });

  // The first call takes no step, and detects whether the checkpoint belongs to this problem.
  tenspace::SolverReport report = solve(0, &state, watch);
  if (state.iterations() < loaded && job.is_first())
    std::cerr << path.string() << " is of another input or weight, so it is only a start\n";
  for (bool is_first = true;; is_first = false) {
    const Clock::time_point start = Clock::now();
    state.save(path);
    next_save = Clock::now() + std::max(least_interval, 20 * (Clock::now() - start));
    const bool is_paused = report.stop_reason == (is_first ? tenspace::StopReason::iteration_limit
                                                           : tenspace::StopReason::callback);
    if (!is_paused || state.iterations() >= limit) break;
    if (job.is_true_anywhere(got_sigterm != 0)) {
      throw tenspace::Error("stopped by SIGTERM after " + std::to_string(state.iterations()) +
                            " iterations; the same command goes on from " + path.string());
    }
    report = solve(limit - state.iterations(), &state, watch);
  }
  report.iterations = state.iterations();
  return report;
}

}  // namespace programs
