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

/// Counts the iterations and decides when to stop: all of a solver's loop that is not arrays.
/// Checks are scheduled from the very start of a run, and only those shape it, so a run in several
/// calls is the same as in one.
class Monitor {
 public:
  /// `epsilon` is that of the entries. Throws ValueError.
  Monitor(const char* solver, const Method& method, double epsilon, const Stopping& stopping);

  bool is_running() const { return is_running_; }
  Index iterations() const { return course_.iterations; }
  const SolverCheck& latest() const { return course_.latest; }
  const Motion& latest_motion() const { return course_.motion; }
  bool is_checked() const { return course_.is_checked; }
  bool is_scheduled() const {
    return iterations() == 0 || next_check(iterations() - 1) == iterations();
  }
  bool is_at_limit() const { return report.iterations == stopping_.max_iterations; }

  /// The iterations that come before the next one with a check.
  Index unchecked_ahead() const;

  /// Whether an updated residual has come to where only a true one can be trusted.
  bool needs_confirming(const Motion& motion) const;

  void check(const Motion& motion, const Appraisal& appraisal);

  /// A resumed run that had converged at a scheduled check ends there again, if it still passes.
  bool may_have_converged() const;
  void check_again(const Appraisal& appraisal);

  /// Notes that the residual last checked was a true one, which stalls the run if it fails a few
  /// times to gain on the best such.
  void confirm();

  /// Stops for a reason of the method's own, unless the latest check is good enough after all.
  void meet_obstacle(StopReason reason);

  void count_iterations(Index count);
  void stop(StopReason reason);

  void transfer(Archive& archive);
  void start_over() { course_ = {}; }

  Progress progress() const {
    return {report.iterations, stopping_.max_iterations, latest().residual};
  }

  SolverReport report;

 private:
  /// The least values that the scheduled checks had seen by some iteration.
  struct Milestone {
    Index iteration = 0;
    double objective = HUGE_VAL;
    double residual = HUGE_VAL;
  };

  struct Course {
    Index iterations = 0;
    bool is_checked = false;
    SolverCheck latest;
    Motion motion;  ///< at that check
    Motion first;
    double longest = 0;
    Milestone least;
    std::vector<Milestone> milestones;
    double best_confirmed = HUGE_VAL;
    Index setbacks = 0;
  };

  Index next_check(Index done) const;
  void record(const Motion& motion, const Appraisal& appraisal);
  std::optional<StopReason> verdict(const Appraisal& appraisal) const;
  bool has_settled() const;
  bool has_vanished() const;
  bool is_rounding_noise() const;
  const Milestone* halfway() const;
  void remember();

  const Method& method_;
  double epsilon_;
  Stopping stopping_;
  Course course_;
  bool is_running_ = true;
};

}  // namespace tenspace::detail
