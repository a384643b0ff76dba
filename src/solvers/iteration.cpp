#include "solvers/iteration.hpp"

#include <tenspace/core/layout.hpp>

#include "core/message.hpp"
#include "core/supervisor.hpp"
#include "solvers/best_iterate.hpp"
#include "solvers/equation_checks.hpp"
#include "solvers/suboptimality.hpp"

namespace tenspace::detail {
namespace {

/// The objective is tested for being negligible only once the relative update is below this.
constexpr double settled_step = 1e-6;

class SolverLoop {
 public:
  SolverLoop(const char* solver, Method& method, const ErasedElement& x, const Partition* ranks,
             const Stopping& stopping, const ErasedCallback& callback)
      : solver_(solver),
        method_(method),
        x_(x),
        ranks_(ranks),
        kept_(stopping.state),
        has_tolerance_(stopping.tolerance > 0),
        callback_(callback),
        monitor_(solver, method, x.space->epsilon(), stopping) {
    require_within(solver, "the callback's interval", static_cast<double>(callback.interval), 0,
                   HUGE_VAL);
  }

  SolverReport run() {
    require_writable(solver_, x_.values);
    kept_ == nullptr || kept_->is_empty() ? start({}) : resume(*saved_in(*kept_));
    if (kept_ != nullptr) {
      kept_->reset();  // so an exception leaves no partial state
      if (supervisor_ != nullptr) supervisor_->is_state_at_stake = true;
    }
    try {
      iterate_until_stopped();
      const ErasedElement& result = conclude();
      x_.assign(result);
      if (kept_ != nullptr) save(result);
    } catch (...) {
      x_.assign(method_.iterate());
      throw;
    }
    return std::move(monitor_.report);
  }

 private:
  void start(const std::vector<ErasedElement>& duals) {
    monitor_.start_over();
    best_ = {};
    // A state that is kept must not share its iterate with the caller.
    method_.start(kept_ == nullptr && x_.values.is_contiguous() ? x_ : x_.copy(), duals);
    if (const auto objective = method_.merit_of_good_start())
      best_.consider(method_.iterate(), *objective, {.objective = objective});
  }

  void resume(Snapshot& saved) {
    if (saved.solver.empty()) return start(duals_in(saved));
    if (saved.solver != solver_)
      refuse(solver_, "the state is from another solver or entry type; reset() it to start afresh");
    if (saved.array(solver_, 0, x_.space).distance(x_) != 0) {
      refuse(solver_,
             "x is not what the state's last call left; reset() the state to start afresh");
    }
    Archive archive(solver_, saved, Archive::reading);
    std::optional<double> fingerprint;
    transfer(archive, fingerprint);
    if (!is_same_problem(fingerprint)) return start(duals_in(saved));
    if (!method_.checks_always() && monitor_.may_have_converged())
      monitor_.check_again(estimate_optimality(monitor_.latest_residual_norm()));
  }

  /// Compares fingerprints at the iterate, with a tolerance for any backend's rounding. Residuals
  /// cancel there, so that rounding scales with the data, whose size the value at half the iterate
  /// gives.
  bool is_same_problem(std::optional<double> before) const {
    const std::optional<double> now = method_.fingerprint(method_.iterate());
    if (before == now || !before || !now) return before == now;
    const ErasedElement half = ErasedElement::empty(x_.space);
    half.lincomb(0.5, method_.iterate(), 0, half);
    const double value = std::min(std::abs(*before), std::abs(*now));
    const double far = std::abs(method_.fingerprint(half).value_or(0));
    const double cancelled = method_.solves_equation() ? far : std::sqrt(value) * std::sqrt(far);
    return std::abs(*before - *now) <=
           16 * x_.space->epsilon() * (4 * value + (std::isfinite(cancelled) ? cancelled : 0));
  }

  std::vector<ErasedElement> duals_in(Snapshot& saved) const {
    const std::vector<ErasedSpace::Handle> spaces = method_.dual_spaces();
    if (saved.dual_count != std::ssize(spaces)) {
      throw ValueError(message(solver_, ": the state has ", saved.dual_count,
                               " dual variables, and the problem ", spaces.size(),
                               "; reset() the state to start afresh"));
    }
    std::vector<ErasedElement> duals;
    for (const ErasedSpace::Handle& space : spaces)
      duals.push_back(saved.array(solver_, 1 + std::ssize(duals), space).copy());
    return duals;
  }

  void save(const ErasedElement& result) {
    auto saved = std::make_unique<Snapshot>(Snapshot{solver_, monitor_.iterations()});
    saved->arrays = method_.duals();
    saved->dual_count = std::ssize(saved->arrays);
    saved->arrays.insert(saved->arrays.begin(), result);
    Archive archive(solver_, *saved, Archive::writing);
    std::optional<double> fingerprint = method_.fingerprint(method_.iterate());
    transfer(archive, fingerprint);
    saved_in(*kept_) = std::move(saved);
  }

  void transfer(Archive& archive, std::optional<double>& fingerprint) {
    archive(fingerprint);
    monitor_.transfer(archive);
    best_.transfer(archive, x_.space);
    method_.transfer(archive);
  }

  void iterate_until_stopped() {
    if (method_.checks_always()) check();
    if (monitor_.is_at_limit()) monitor_.stop(StopReason::iteration_limit);
    while (monitor_.is_running()) {
      if (method_.solves_equation()) method_.allow(leeway());
      const Method::Outcome outcome = method_.advance(max_batch());
      if (const auto* const failure = std::get_if<StopReason>(&outcome))
        return monitor_.stop_on_failure(*failure);
      monitor_.count_iterations(std::get<Index>(outcome));
      monitor_.report.fused = method_.is_fused();

      if (monitor_.is_scheduled() || monitor_.is_at_limit()) check();
      if (monitor_.is_at_limit()) monitor_.stop(StopReason::iteration_limit);
      const Index taken = std::get<Index>(outcome);
      if ((is_callback_due(taken) && !notify()) || stops_for_supervisor(taken)) {
        monitor_.stop(StopReason::callback);
        if (!monitor_.is_checked()) check();
      }
    }
  }

  /// A run that keeps its state goes on to the next iterate from which it can resume.
  bool stops_for_supervisor(Index taken) {
    if (supervisor_ == nullptr || (kept_ == nullptr && supervisor_->is_state_at_stake))
      return false;
    is_interrupted_ =
        supervisor_->wants_stop({{monitor_.report.iterations, monitor_.progress().residual}});
    if (is_interrupted_ && kept_ == nullptr) throw_if_interrupted(solver_);
    return is_interrupted_ && taken == 1 && method_.has_iterate_at_hand();
  }

  /// How many iterations may be taken at once. One that may be followed by a convergence check is
  /// taken alone, since the check compares consecutive iterates.
  Index max_batch() const {
    Index most = is_interrupted_ ? 1 : monitor_.unchecked_ahead();
    if (callback_.call && (callback_.interval != when_convenient || callback_.may_stop)) {
      const Index interval =
          callback_.interval != when_convenient ? callback_.interval : method_.check_interval();
      const Index until_call = interval - monitor_.report.iterations % interval;
      most = std::min(most, until_call - (callback_.may_stop ? 1 : 0));
    }
    return std::max<Index>(most, 1);
  }

  Leeway leeway() const {
    Leeway leeway = equation_.leeway();
    if (const Index interval = callback_.interval; callback_.call && interval != when_convenient)
      leeway.iterations =
          std::min(leeway.iterations, interval - monitor_.report.iterations % interval);
    return leeway;
  }

  bool is_callback_due(Index taken) const {
    if (!callback_.call) return false;
    if (callback_.interval == when_convenient) {
      return (method_.has_iterate_at_hand() || !monitor_.is_running()) &&
             (!callback_.may_stop || taken == 1);
    }
    return !monitor_.is_running() || monitor_.report.iterations % callback_.interval == 0;
  }

  /// Calls the callback, and returns whether to continue, on which all ranks agree.
  bool notify() const {
    const bool goes_on = callback_.call(method_.iterate(), monitor_.progress());
    return !callback_.may_stop || holds_on_every_rank("a solver's callback", ranks_, goes_on);
  }

  void check() { method_.solves_equation() ? equation_.check() : judge(method_.residual_norm()); }

  void judge(const ResidualNorm& residual_norm) {
    const bool is_candidate = monitor_.iterations() > 1 && !method_.descends();
    // Without a tolerance, the first check only records the initial residual norm.
    const bool needs_objective = is_candidate || has_tolerance_ || residual_norm.length == 0 ||
                                 monitor_.is_at_limit() || method_.checks_always();
    monitor_.check(residual_norm, needs_objective ? estimate_optimality(residual_norm)
                                                  : Optimality{.is_local_estimate = true});

    const bool is_the_end = kept_ == nullptr && (monitor_.is_at_limit() || !monitor_.is_running());
    if (is_candidate && monitor_.is_scheduled() && !is_the_end) {
      best_.consider(method_.iterate(), monitor_.latest().objective.value_or(HUGE_VAL),
                     monitor_.latest());
    }
  }

  Optimality estimate_optimality(const ResidualNorm& residual_norm) const {
    Optimality optimality = method_.estimate_optimality();
    const bool may_vanish =
        optimality.objective && (optimality.suboptimality == 0 || optimality.suboptimality > 0.1);
    if (may_vanish && residual_norm.length <= settled_step * residual_norm.scale &&
        is_negligible(*optimality.objective, method_)) {
      return {optimality.objective, optimality.gap};
    }
    return optimality;
  }

  std::optional<double> last_merit() const {
    const std::optional<double> known = monitor_.latest().objective;
    return monitor_.is_checked() && known ? known : method_.merit(method_.iterate());
  }

  /// Completes the report, and returns the iterate that it describes.
  const ErasedElement& conclude() {
    SolverReport& report = monitor_.report;
    const SolverCheck& last = monitor_.latest();
    const bool has_converged = report.stop_reason == StopReason::converged;
    report.residual = last.residual;
    if (method_.solves_equation() && has_converged) return method_.iterate();
    if (method_.solves_equation()) equation_.name_the_cause(has_tolerance_);

    const std::optional<double> merit = last_merit();
    if (const std::optional<double> better = better_merit(merit.value_or(HUGE_VAL))) {
      describe(better, has_converged ? last : best_.check());
      return best_.x();
    }
    describe(merit, last);
    return method_.iterate();
  }

  /// The merit of the best iterate, if that is to be returned in place of the last.
  std::optional<double> better_merit(double last) const {
    const SolverReport& report = monitor_.report;
    // A callback that stops has chosen the iterate that it saw, and a call without a step leaves x.
    if (report.stop_reason == StopReason::callback) return {};
    if (report.iterations == 0 && x_.distance(method_.iterate()) == 0) return {};
    if (method_.solves_equation() && !equation_.may_return_best()) return {};
    if (report.stop_reason == StopReason::not_finite || equation_.is_last_void())
      last = math::not_a_number<double>;
    if (!best_.beats(last)) return {};
    BestIterate reviewed = best_;
    reviewed.review(method_);
    return reviewed.beats(last) ? std::optional(reviewed.merit()) : std::nullopt;
  }

  /// Reports a result of this merit, with the lower bound on the objective that `check` found.
  void describe(std::optional<double> merit, const SolverCheck& check) {
    SolverReport& report = monitor_.report;
    if (method_.solves_equation()) {
      report.residual = relative(merit.value_or(0), monitor_.latest_residual_norm().scale);
      return;
    }
    report.residual = check.residual;
    report.objective = merit;
    if (merit && check.objective && check.gap)
      report.gap = std::max(*check.gap + (*merit - *check.objective), 0.0);
  }

  const char* solver_;
  Method& method_;
  const ErasedElement& x_;
  const Partition* ranks_;
  SolverState* kept_;
  Supervisor* supervisor_ = Supervisor::current();
  bool has_tolerance_;
  bool is_interrupted_ = false;
  const ErasedCallback& callback_;
  Monitor monitor_;
  BestIterate best_;
  EquationChecks equation_{method_, monitor_, best_, x_.space->epsilon()};
};

}  // namespace

SolverReport iterate(const char* solver, Method& method, const ErasedElement& x,
                     const Partition* ranks, const Stopping& stopping,
                     const ErasedCallback& callback) {
  SolverReport report;
  together(solver, ranks,
           [&] { report = SolverLoop(solver, method, x, ranks, stopping, callback).run(); });
  return report;
}

}  // namespace tenspace::detail
