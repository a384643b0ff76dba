#include "solvers/monitor.hpp"

#include <algorithm>
#include <cmath>

namespace tenspace::detail {
namespace {

/// The divergence threshold: no convergent method's updates grow this much on a problem that
/// floating point can solve.
constexpr double divergence_factor = 1e10;

/// Iterates that have shrunk by this factor tend to 0, which gives no scale for a relative
/// residual.
constexpr double vanishing_factor = 1e-18;

constexpr int max_failed_confirmations = 3;

}  // namespace

Monitor::Monitor(const char* solver, const Method& method, double epsilon, const Stopping& stopping)
    : method_(method), epsilon_(epsilon), stopping_(stopping) {
  require_within(solver, "max_iterations", static_cast<double>(stopping.max_iterations), 0,
                 HUGE_VAL);
  require_within(solver, "tolerance", stopping.tolerance, 0, HUGE_VAL);
  require_within(solver, "check_every", static_cast<double>(stopping.check_every.value_or(1)), 1,
                 HUGE_VAL);
}

// A run overshoots the iterations it needs by a fifth at most. Without a tolerance, checks only
// detect failure.
Index Monitor::next_check(Index done) const {
  if (done == 0) return 1;
  if (stopping_.check_every) return done - done % *stopping_.check_every + *stopping_.check_every;
  const Index interval = method_.check_interval();
  const bool is_sparse = stopping_.tolerance == 0;
  Index next = is_sparse ? 4 * interval : interval;
  while (next <= done)
    next += is_sparse ? next : interval * std::max<Index>(next / 5 / interval, 1);
  return next;
}

Index Monitor::unchecked_ahead() const {
  return std::min(stopping_.max_iterations - report.iterations,
                  next_check(iterations()) - iterations()) -
         1;
}

bool Monitor::needs_confirming(const ResidualNorm& residual_norm) const {
  return residual_norm.length <= std::max(stopping_.tolerance, epsilon_) * residual_norm.scale;
}

Leeway Monitor::leeway() const {
  const double margin = 1 + 1e-12;  // for the rounding of a relative residual
  return {stopping_.max_iterations - report.iterations,
          margin * std::max(stopping_.tolerance, epsilon_) * run_.residual_norm.scale,
          divergence_threshold()};
}

bool Monitor::has_levelled_off() const {
  const Milestone* const earlier = halfway();
  return earlier != nullptr && std::abs(latest().residual / earlier->residual - 1) < 0.01;
}

bool Monitor::has_grown_by(double factor) const { return run_.longest > factor * initial_length(); }

double Monitor::initial_length() const {
  return std::max(run_.first.length, method_.solves_equation() ? run_.first.scale : 0);
}

double Monitor::divergence_threshold() const { return divergence_factor * initial_length(); }

void Monitor::check(const ResidualNorm& residual_norm, const Optimality& optimality) {
  record(residual_norm, optimality);
  if (const auto reason = stopping_test(optimality)) stop(*reason);
  if (is_scheduled()) remember();
}

// An update of norm 0 proves nothing: on another problem with the same objective it may be nonzero.
bool Monitor::may_have_converged() const {
  return is_checked() && is_scheduled() && run_.residual_norm.length > 0 &&
         latest().residual <= stopping_.tolerance &&
         std::isfinite(latest().objective.value_or(HUGE_VAL));
}

void Monitor::check_again(const Optimality& optimality) {
  record(ResidualNorm(run_.residual_norm), optimality);
  if (stopping_test(optimality) == StopReason::converged) stop(StopReason::converged);
}

void Monitor::record(const ResidualNorm& residual_norm, const Optimality& optimality) {
  if (run_.first.length == 0) run_.first = residual_norm;
  run_.residual_norm = residual_norm;
  const double scale = has_vanished() ? run_.first.scale
                       : method_.solves_equation()
                           ? residual_norm.scale
                           : std::max(residual_norm.scale, residual_norm.length);
  const double residual = std::max(relative(residual_norm.length, scale),
                                   has_vanished() ? 0 : optimality.suboptimality);
  run_.is_checked = true;
  run_.latest = {iterations(), residual, optimality.objective, optimality.gap};
  report.history.push_back(latest());
}

std::optional<StopReason> Monitor::stopping_test(const Optimality& optimality) const {
  const double length = run_.residual_norm.length;
  if (!std::isfinite(length) || std::isnan(optimality.objective.value_or(0)))
    return StopReason::not_finite;
  if (latest().residual <= stopping_.tolerance && (!optimality.is_local_estimate || has_settled()))
    return StopReason::converged;
  if (length == 0) {
    const bool is_exact = stopping_.tolerance == 0 && optimality.suboptimality <= 64 * epsilon_;
    return is_exact ? StopReason::converged : StopReason::stalled;
  }
  if (!method_.descends() && length > divergence_threshold()) return StopReason::diverged;

  const Milestone* const earlier = halfway();
  if (stopping_.tolerance > 0 && !method_.checks_always() && is_rounding_noise() &&
      earlier != nullptr && earlier->iteration > 1 &&
      std::min(latest().residual, run_.least.residual) > 0.9 * earlier->residual)
    return StopReason::stalled;
  return {};
}

// The gradient can be small far from the solution too. But then the updates do not shrink, or the
// objective is still decreasing.
bool Monitor::has_settled() const {
  if (run_.residual_norm.length == 0 || has_vanished()) return true;
  const Milestone* const earlier = halfway();
  if (earlier == nullptr) return false;
  if (run_.residual_norm.length > run_.longest / 2 && !is_rounding_noise()) return false;
  const double objective = latest().objective.value_or(HUGE_VAL);
  return !std::isfinite(objective) ||
         earlier->objective - objective <= 3 * stopping_.tolerance * std::abs(objective);
}

bool Monitor::has_vanished() const {
  return run_.residual_norm.scale < vanishing_factor * run_.first.scale;
}

bool Monitor::is_rounding_noise() const {
  return run_.residual_norm.length <= 4 * epsilon_ * run_.residual_norm.scale;
}

auto Monitor::halfway() const -> const Milestone* {
  const auto later =
      std::ranges::upper_bound(run_.milestones, iterations() / 2, {}, &Milestone::iteration);
  return later == run_.milestones.begin() ? nullptr : &*std::prev(later);
}

void Monitor::remember() {
  Milestone& least = run_.least;
  least = {iterations(), std::fmin(least.objective, latest().objective.value_or(HUGE_VAL)),
           std::fmin(least.residual, latest().residual)};
  run_.longest = std::max(run_.longest, run_.residual_norm.length);
  std::vector<Milestone>& all = run_.milestones;
  if (all.empty() || iterations() - iterations() / 16 > all.back().iteration) all.push_back(least);
}

void Monitor::confirm() {
  const double residual = run_.residual_norm.length;
  if (residual >= run_.best_confirmed && ++run_.failed_confirmations >= max_failed_confirmations)
    stop(StopReason::stalled);
  run_.best_confirmed = std::min(run_.best_confirmed, residual);
}

void Monitor::stop_on_failure(StopReason reason) {
  stop(is_checked() && latest().residual <= stopping_.tolerance ? StopReason::converged : reason);
}

void Monitor::count_iterations(Index count) {
  report.iterations += count;
  run_.iterations += count;
  run_.is_checked = false;
}

void Monitor::stop(StopReason reason) {
  if (is_running_) report.stop_reason = reason;
  is_running_ = false;
}

void Monitor::transfer(Archive& archive) {
  auto& [iterations, is_checked, latest, residual_norm, first, longest, least, milestones,
         best_confirmed, failed_confirmations] = run_;
  archive(iterations, is_checked, latest.iteration, latest.residual, latest.objective, latest.gap,
          residual_norm.length, residual_norm.scale, first.length, first.scale, longest,
          least.objective, least.residual, best_confirmed, failed_confirmations);
  archive.length(milestones);
  for (Milestone& each : milestones) archive(each.iteration, each.objective, each.residual);
}

}  // namespace tenspace::detail
