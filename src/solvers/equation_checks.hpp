#pragma once

// The checks of a method that solves a linear system, and whose residual is updated recursively.

#include "solvers/best_iterate.hpp"
#include "solvers/monitor.hpp"

namespace tenspace::detail {

/// Confirms a small residual by the true one, and keeps a copy of x whenever the residual has
/// fallen by some factor. While it does not, the run is audited each time that its length has
/// doubled.
class EquationChecks {
 public:
  EquationChecks(Method& method, Monitor& monitor, BestIterate& best, double epsilon)
      : method_(method), monitor_(monitor), best_(best), epsilon_(epsilon) {}

  Leeway leeway() const;
  void check();

  /// Replaces the reason for which an unsuccessful run has stopped by its cause, if one is found.
  void name_the_cause(bool has_tolerance);

  /// Far from the solution, the last iterate of a sound run is the best in the method's own norm.
  bool may_return_best() const;

  /// Whether the last iterate is so large that its residual is a matter of chance.
  bool is_last_void() const { return is_last_void_; }

 private:
  bool is_best_old() const;
  bool is_stagnating() const;
  bool has_come_close() const;
  bool has_leapt() const;
  bool has_surged() const;
  bool has_blown_up() const;
  bool is_residual_chance() const;
  bool is_singular(Index iterations) const;
  Index search_budget(bool has_failed) const;

  Method& method_;
  Monitor& monitor_;
  BestIterate& best_;
  double epsilon_;
  bool is_last_void_ = false;
};

}  // namespace tenspace::detail
