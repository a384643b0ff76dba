#include "solvers/equation_checks.hpp"

#include <bit>

namespace tenspace::detail {
namespace {

/// The fall in the residual that is worth a new copy of x.
constexpr double worthwhile_fall = 4;

constexpr Index first_audit = 64;

/// From this many iterations on, a test of symmetry costs nothing worth mentioning.
constexpr Index many_iterations = 128;

/// A run that stagnates for this long is worth a search for a null vector.
constexpr Index long_stagnation = 512;

Index next_audit(Index done) {
  return std::max(first_audit,
                  static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(done + 1))));
}

}  // namespace

Leeway EquationChecks::leeway() const {
  Leeway leeway = monitor_.leeway();
  const Index done = monitor_.iterations();
  leeway.iterations = std::min(leeway.iterations, next_audit(done) - done);
  leeway.floor_of_best = std::max(leeway.floor, best_.merit() / worthwhile_fall);
  return leeway;
}

bool EquationChecks::is_best_old() const {
  return best_.merit() < HUGE_VAL && best_.check().iteration < monitor_.iterations() / 2;
}

bool EquationChecks::is_stagnating() const {
  return monitor_.iterations() >= first_audit && is_best_old();
}

bool EquationChecks::has_come_close() const {
  return best_.merit() <= close_residual(epsilon_, method_.residual_norm().scale);
}

// A step along a null space makes x so large that the recursive residual is a fiction.
bool EquationChecks::has_leapt() const {
  return best_.merit() < HUGE_VAL && !(method_.iterate().norm() <= 100 * best_.x().norm());
}

// On a matrix that is singular but for rounding, the residual of CG soars and sinks by turns, and
// the recursive one is a fiction after the first peak.
bool EquationChecks::has_surged() const { return monitor_.has_grown_by(1000); }

bool EquationChecks::has_blown_up() const {
  return has_surged() && method_.merit(method_.iterate()) > method_.residual_norm().scale;
}

bool EquationChecks::is_residual_chance() const {
  const ErasedElement nudged = ErasedElement::empty(best_.x().space);
  const ResidualNorm norm = method_.residual_norm();
  const double bound = std::max(0.1 * norm.scale, worthwhile_fall * norm.length);
  return std::ranges::any_of(std::array{3, -5, 11, -17}, [&](int ulps) {
    nudged.lincomb(1 + ulps * epsilon_, method_.iterate(), 0, nudged);
    return method_.merit(nudged) > bound;
  });
}

bool EquationChecks::is_singular(Index iterations) const {
  return best_.merit() < HUGE_VAL && !has_come_close() &&
         method_.is_singular(best_.x(), iterations);
}

void EquationChecks::check() {
  const auto has_fallen = [&] {
    return method_.residual_norm().length < best_.merit() / worthwhile_fall &&
           method_.has_iterate_at_hand();
  };
  const bool is_new = !monitor_.is_checked();  // a resumed run has done all this
  const Index done = monitor_.iterations();
  const bool is_audited = is_new && next_audit(done - 1) == done;
  const bool is_small = is_new && monitor_.needs_confirming(method_.residual_norm());
  // A fictitious fall would oust the best iterate. Early and regular ones are not worth a product.
  const bool is_doubtful =
      is_new && !is_small && has_fallen() && (is_best_old() || has_surged() || has_leapt());
  const bool is_measured = is_doubtful || (!is_small && is_audited && is_stagnating());
  const double recursive = method_.residual_norm().length;
  const double actual = is_measured ? method_.merit(method_.iterate()).value_or(0) : recursive;
  const bool is_lost = is_measured && !(std::abs(actual - recursive) <= recursive / 2);
  const bool confirms = is_small || is_lost;
  if (confirms) method_.restart();
  const bool is_suspect = is_lost || ((is_small || is_doubtful) && is_stagnating());
  is_last_void_ = is_suspect && !has_come_close() && is_residual_chance();
  if (is_last_void_) monitor_.stop(StopReason::stalled);
  const ResidualNorm residual_norm = method_.residual_norm();
  monitor_.check(residual_norm, {});
  if (!monitor_.is_running()) return;

  if (is_audited && done >= many_iterations && method_.lacks_symmetry(false))
    return monitor_.stop(StopReason::not_self_adjoint);
  if (confirms) {
    best_.review(method_);
    if (residual_norm.length > 10 * best_.merit() && is_singular(search_budget(true)))
      return monitor_.stop(StopReason::singular);
    monitor_.confirm();
  }
  const bool is_real = confirms || actual < best_.merit() / worthwhile_fall;
  if (has_fallen() && is_real && monitor_.is_running())
    best_.consider(method_.iterate(), residual_norm.length, monitor_.latest());
}

// A sound run that has only reached its limit must not pay much for a search.
Index EquationChecks::search_budget(bool has_failed) const {
  const Index done = monitor_.iterations();
  if (has_failed || has_blown_up()) return std::max<Index>(1000, 4 * done);
  const bool is_suspect =
      is_stagnating() && (done >= long_stagnation || monitor_.has_levelled_off());
  return is_suspect ? std::max(done, many_iterations) : 0;
}

void EquationChecks::name_the_cause(bool has_tolerance) {
  using enum StopReason;
  StopReason& reason = monitor_.report.stop_reason;
  const Index done = monitor_.iterations();
  const bool has_failed =
      reason == stalled || reason == breakdown || reason == diverged || reason == not_finite;
  const bool looks_wrong = has_blown_up() || monitor_.latest().residual > 100 ||
                           (is_stagnating() && done >= many_iterations);
  const bool is_unfinished =
      reason == iteration_limit && monitor_.report.iterations > 0 && (has_tolerance || looks_wrong);
  if (!(has_failed || is_unfinished) || !(best_.merit() < HUGE_VAL)) return;
  if (has_failed) best_.review(method_);
  if (has_failed && has_come_close()) return;
  if (method_.lacks_symmetry(true)) {
    reason = not_self_adjoint;
  } else if (const Index budget = search_budget(has_failed); budget > 0 && is_singular(budget)) {
    reason = singular;
  }
}

bool EquationChecks::may_return_best() const {
  const StopReason reason = monitor_.report.stop_reason;
  if (has_come_close() || (reason != StopReason::iteration_limit && reason != StopReason::stalled))
    return true;
  return is_last_void_ ||
         (method_.is_judged_by_residual() && (reason == StopReason::stalled || is_stagnating()));
}

}  // namespace tenspace::detail
