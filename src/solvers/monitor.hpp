#pragma once

#include <tenspace/operators/checks.hpp>
#include <tenspace/solvers/state.hpp>

#include "solvers/method.hpp"

namespace tenspace::detail {

struct Stopping {
  Index max_iterations;
  double tolerance;
  std::optional<Index> check_every;
  SolverState* state;
};

/// The stopping criteria: counts iterations and decides when to stop, without touching arrays.
/// Checks are scheduled from the very start of a run, and only scheduled ones affect it, so a run
/// split over several calls is the same as one call.
class Monitor {
 public:
  /// `epsilon` is the machine epsilon of the entries. Throws ValueError.
  Monitor(const char* solver, const Method& method, double epsilon, const Stopping& stopping);

  bool is_running() const { return is_running_; }
  Index iterations() const { return run_.iterations; }
  const SolverCheck& latest() const { return run_.latest; }
  const ResidualNorm& latest_residual_norm() const { return run_.residual_norm; }
  bool is_checked() const { return run_.is_checked; }
  bool is_scheduled() const {
    return iterations() == 0 || next_check(iterations() - 1) == iterations();
  }
  bool is_at_limit() const { return report.iterations == stopping_.max_iterations; }

  /// The iterations that come before the next one with a check.
  Index unchecked_ahead() const;

  /// Whether a recursively updated residual is so small that only the true one can be trusted.
  bool needs_confirming(const ResidualNorm& residual_norm) const;

  /// What the stopping criteria allow a method that solves a linear system.
  Leeway leeway() const;

  /// Whether the residual is within a hundredth of the least that the first half of the run saw.
  bool has_levelled_off() const;

  /// Whether the residual has ever exceeded the initial one by this factor.
  bool has_grown_by(double factor) const;

  void check(const ResidualNorm& residual_norm, const Optimality& optimality);

  /// A resumed run that had converged at a scheduled check ends there again, if it still passes.
  bool may_have_converged() const;
  void check_again(const Optimality& optimality);

  /// Notes that the residual last checked was a true one. The run stalls if that fails a few times
  /// to improve on the best true residual.
  void confirm();

  /// Stops because the method cannot take a step, or as converged if the latest check passes.
  void stop_on_failure(StopReason reason);

  void count_iterations(Index count);
  void stop(StopReason reason);

  void transfer(Archive& archive);
  void start_over() { run_ = {}; }

  Progress progress() const {
    return {report.iterations, stopping_.max_iterations, latest().residual};
  }

  SolverReport report;

 private:
  /// The lowest values that the scheduled checks had seen by some iteration.
  struct Milestone {
    Index iteration = 0;
    double objective = HUGE_VAL;
    double residual = HUGE_VAL;
  };

  struct RunState {
    Index iterations = 0;
    bool is_checked = false;
    SolverCheck latest;
    ResidualNorm residual_norm;  ///< at that check
    ResidualNorm first;
    double longest = 0;
    Milestone least;
    std::vector<Milestone> milestones;
    double best_confirmed = HUGE_VAL;
    Index failed_confirmations = 0;
  };

  Index next_check(Index done) const;
  void record(const ResidualNorm& residual_norm, const Optimality& optimality);
  std::optional<StopReason> stopping_test(const Optimality& optimality) const;
  double initial_length() const;
  double divergence_threshold() const;
  bool has_settled() const;
  bool has_vanished() const;
  bool is_rounding_noise() const;
  const Milestone* halfway() const;
  void remember();

  const Method& method_;
  double epsilon_;
  Stopping stopping_;
  RunState run_;
  bool is_running_ = true;
};

}  // namespace tenspace::detail
