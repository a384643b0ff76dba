#include "solvers/iteration.hpp"

#include <string_view>

#include <tenspace/core/layout.hpp>

#include "solvers/monitor.hpp"

namespace tenspace::detail {
namespace {

/// What a SolverState holds.
struct SavedRun {
  std::string_view solver;
  ErasedElement x;
  std::any state;
  std::optional<double> reference;
  double residual;
};

class SolverLoop {
 public:
  SolverLoop(const char* solver, Method& method, const Partition* ranks, const Stopping& stopping,
             const ErasedCallback& callback)
      : solver_(solver),
        method_(method),
        ranks_(ranks),
        kept_(stopping.state),
        callback_(callback),
        monitor_(solver, stopping.max_iterations, stopping.tolerance, stopping.check_every) {
    require_within(solver, "the callback's interval", static_cast<double>(callback.interval), 0,
                   HUGE_VAL);
  }

  SolverReport run(const ErasedElement& x) {
    require_writable(solver_, x.values);
    kept_ == nullptr || kept_->is_empty() ? start(x) : resume(x);
    monitor_.may_diverge = !method_.descends();
    try {
      iterate_until_stopped();
    } catch (...) {
      x.assign(method_.iterate());
      throw;
    }
    x.assign(method_.iterate());

    SolverReport report = monitor_.report;
    if (method_.updates_residual() && report.stop_reason != StopReason::converged) {
      report.residual = relative(method_.true_residual(), monitor_.reference.value_or(0));
    }
    if (kept_ != nullptr)
      saved_in(*kept_) =
          SavedRun{solver_, method_.iterate(), method_.save(), monitor_.reference, report.residual};
    return report;
  }

 private:
  void start(const ErasedElement& x) {
    // A state that is kept must not share its iterate with the caller.
    method_.start(kept_ == nullptr && x.values.is_contiguous() ? x : x.copy());
    monitor_.reference = method_.reference();
  }

  /// Leaves the kept state empty, so that an exception cannot leave half of one.
  void resume(const ErasedElement& x) {
    auto& saved = std::any_cast<SavedRun&>(saved_in(*kept_));
    if (saved.solver != solver_ || !saved.x.space->has_type_of(*x.space)) {
      refuse(solver_, "the state is from another solver or entry type");
    }
    require_fit(solver_, "the state and x", *saved.x.space, *x.space);
    if (saved.x.distance(x) != 0) {
      refuse(solver_,
             "x is not what the state's last call left; reset() the state to start afresh");
    }
    monitor_.reference = saved.reference;
    monitor_.report.residual = saved.residual;
    method_.resume(std::move(saved.state));
    kept_->reset();
  }

  void iterate_until_stopped() {
    if (method_.has_first_residual()) check();
    monitor_.stop_at_limit();
    while (monitor_.is_running()) {
      const Method::Outcome outcome = method_.advance(unwatched_ahead());
      if (const auto* const obstacle = std::get_if<StopReason>(&outcome))
        return monitor_.stop(*obstacle);
      monitor_.count_iterations(std::get<Index>(outcome));
      monitor_.report.fused = method_.is_fused();

      const bool is_checked = monitor_.is_check_due();
      if (is_checked) check();
      monitor_.stop_at_limit();
      if (is_callback_due(std::get<Index>(outcome)) && !notify()) {
        if (!is_checked) check();
        monitor_.stop(StopReason::callback);
      }
    }
  }

  /// How many iterations may be taken at once. One after which the residual may be needed is taken
  /// alone, since that compares two neighbouring iterates.
  Index unwatched_ahead() const {
    Index most = monitor_.unchecked_ahead();
    if (callback_.call && callback_.interval != when_convenient) {
      const Index until_call = callback_.interval - monitor_.report.iterations % callback_.interval;
      most = std::min(most, until_call - (callback_.may_stop ? 1 : 0));
    }
    return std::max<Index>(most, 1);
  }

  bool is_callback_due(Index taken) const {
    if (!callback_.call) return false;
    if (callback_.interval == when_convenient) return !callback_.may_stop || taken == 1;
    return !monitor_.is_running() || monitor_.report.iterations % callback_.interval == 0;
  }

  /// Whether to go on, on which all ranks agree.
  bool notify() const {
    const bool goes_on = callback_.call(method_.iterate(), monitor_.progress());
    return !callback_.may_stop || holds_on_every_rank("a solver's callback", ranks_, goes_on);
  }

  void check() {
    const double residual = method_.residual();
    if (!method_.updates_residual() ||
        !monitor_.needs_confirming(residual, method_.iterate().space->epsilon())) {
      return monitor_.check(residual);
    }
    method_.restart();
    monitor_.confirm(method_.residual());
  }

  const char* solver_;
  Method& method_;
  const Partition* ranks_;
  SolverState* kept_;
  const ErasedCallback& callback_;
  Monitor monitor_;
};

}  // namespace

SolverReport iterate(const char* solver, Method& method, const ErasedElement& x,
                     const Partition* ranks, const Stopping& stopping,
                     const ErasedCallback& callback) {
  SolverReport report;
  together(solver, ranks,
           [&] { report = SolverLoop(solver, method, ranks, stopping, callback).run(x); });
  return report;
}

}  // namespace tenspace::detail
