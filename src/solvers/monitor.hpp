#pragma once

#include <optional>

#include <tenspace/operators/checks.hpp>
#include <tenspace/solvers/report.hpp>

namespace tenspace::detail {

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

}  // namespace tenspace::detail
