#include "solvers/monitor.hpp"

#include <algorithm>
#include <cmath>

namespace tenspace::detail {
namespace {

/// No convergent method's steps grow this much on a problem that floating point can solve.
constexpr double runaway_growth = 1e10;

/// Iterates that have shrunk by this factor tend to 0, which gives no size to measure against.
constexpr double vanishing_share = 1e-18;

constexpr int most_setbacks = 3;

}  // namespace

Monitor::Monitor(const char* solver, const Method& method, double epsilon, const Stopping& stopping)
    : method_(method), epsilon_(epsilon), stopping_(stopping) {
  require_within(solver, "max_iterations", static_cast<double>(stopping.max_iterations), 0,
                 HUGE_VAL);
  require_within(solver, "tolerance", stopping.tolerance, 0, HUGE_VAL);
  require_within(solver, "check_every", static_cast<double>(stopping.check_every.value_or(1)), 1,
                 HUGE_VAL);
}

// A run overshoots its tolerance by a fifth at most. Without one, checks only look for trouble.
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

bool Monitor::needs_confirming(const Motion& motion) const {
  return motion.length <= std::max(stopping_.tolerance, epsilon_) * motion.scale;
}

void Monitor::check(const Motion& motion, const Appraisal& appraisal) {
  record(motion, appraisal);
  if (const auto reason = verdict(appraisal)) stop(*reason);
  if (is_scheduled()) remember();
}

// After a step of length 0, that of another problem with the same objective may well have a length.
bool Monitor::may_have_converged() const {
  return is_checked() && is_scheduled() && course_.motion.length > 0 &&
         latest().residual <= stopping_.tolerance &&
         std::isfinite(latest().objective.value_or(HUGE_VAL));
}

void Monitor::check_again(const Appraisal& appraisal) {
  record(Motion(course_.motion), appraisal);
  if (verdict(appraisal) == StopReason::converged) stop(StopReason::converged);
}

void Monitor::record(const Motion& motion, const Appraisal& appraisal) {
  if (course_.first.length == 0) course_.first = motion;
  course_.motion = motion;
  const double scale = has_vanished()              ? course_.first.scale
                       : method_.solves_equation() ? motion.scale
                                                   : std::max(motion.scale, motion.length);
  const double residual =
      std::max(relative(motion.length, scale), has_vanished() ? 0 : appraisal.excess);
  course_.is_checked = true;
  course_.latest = {iterations(), residual, appraisal.objective, appraisal.gap};
  report.history.push_back(latest());
}

std::optional<StopReason> Monitor::verdict(const Appraisal& appraisal) const {
  const double length = course_.motion.length;
  if (!std::isfinite(length) || std::isnan(appraisal.objective.value_or(0)))
    return StopReason::not_finite;
  if (latest().residual <= stopping_.tolerance && (!appraisal.is_local || has_settled()))
    return StopReason::converged;
  if (length == 0) {
    const bool is_exact = stopping_.tolerance == 0 && appraisal.excess <= 64 * epsilon_;
    return is_exact ? StopReason::converged : StopReason::stalled;
  }
  const Motion& first = course_.first;
  if (!method_.descends() &&
      length > runaway_growth * std::max(first.length, method_.solves_equation() ? first.scale : 0))
    return StopReason::diverged;

  const Milestone* const earlier = halfway();
  if (stopping_.tolerance > 0 && !method_.checks_always() && is_rounding_noise() &&
      earlier != nullptr && earlier->iteration > 1 &&
      std::min(latest().residual, course_.least.residual) > 0.9 * earlier->residual)
    return StopReason::stalled;
  return {};
}

// Far from the solution a slope can be gentle too. But then the steps do not shorten, or the
// objective is still falling.
bool Monitor::has_settled() const {
  if (course_.motion.length == 0 || has_vanished()) return true;
  const Milestone* const earlier = halfway();
  if (earlier == nullptr) return false;
  if (course_.motion.length > course_.longest / 2 && !is_rounding_noise()) return false;
  const double objective = latest().objective.value_or(HUGE_VAL);
  return !std::isfinite(objective) ||
         earlier->objective - objective <= 3 * stopping_.tolerance * std::abs(objective);
}

bool Monitor::has_vanished() const {
  return course_.motion.scale < vanishing_share * course_.first.scale;
}

bool Monitor::is_rounding_noise() const {
  return course_.motion.length <= 4 * epsilon_ * course_.motion.scale;
}

auto Monitor::halfway() const -> const Milestone* {
  const auto later =
      std::ranges::upper_bound(course_.milestones, iterations() / 2, {}, &Milestone::iteration);
  return later == course_.milestones.begin() ? nullptr : &*std::prev(later);
}

void Monitor::remember() {
  Milestone& least = course_.least;
  least = {iterations(), std::fmin(least.objective, latest().objective.value_or(HUGE_VAL)),
           std::fmin(least.residual, latest().residual)};
  course_.longest = std::max(course_.longest, course_.motion.length);
  std::vector<Milestone>& all = course_.milestones;
  if (all.empty() || iterations() - iterations() / 16 > all.back().iteration) all.push_back(least);
}

void Monitor::confirm() {
  const double residual = course_.motion.length;
  if (residual >= course_.best_confirmed && ++course_.setbacks >= most_setbacks)
    stop(StopReason::stalled);
  course_.best_confirmed = std::min(course_.best_confirmed, residual);
}

void Monitor::meet_obstacle(StopReason reason) {
  stop(is_checked() && latest().residual <= stopping_.tolerance ? StopReason::converged : reason);
}

void Monitor::count_iterations(Index count) {
  report.iterations += count;
  course_.iterations += count;
  course_.is_checked = false;
}

void Monitor::stop(StopReason reason) {
  if (is_running_) report.stop_reason = reason;
  is_running_ = false;
}

void Monitor::transfer(Archive& archive) {
  auto& [iterations, is_checked, latest, motion, first, longest, least, milestones, best_confirmed,
         setbacks] = course_;
  archive(iterations, is_checked, latest.iteration, latest.residual, latest.objective, latest.gap,
          motion.length, motion.scale, first.length, first.scale, longest, least.objective,
          least.residual, best_confirmed, setbacks);
  archive.length(milestones);
  for (Milestone& each : milestones) archive(each.iteration, each.objective, each.residual);
}

}  // namespace tenspace::detail
