#include <cmath>

#include <tenspace/solvers/pdhg.hpp>

#include "solvers/recurrence.hpp"
#include "solvers/steps.hpp"

namespace tenspace::detail {
namespace {

struct PdhgSteps {
  double tau;
  double theta;
  double sigma;
};

/// The step sizes of each iteration.
class PdhgSchedule {
 public:
  PdhgSchedule() = default;

  /// `norm` is ‖L‖, and may be absent if both steps are given. Throws ValueError.
  PdhgSchedule(const PdhgOptions& options, std::optional<double> norm, double convexity_of_f);

  /// Before the first `advance`, `sigma` is that of the dual half step that opens the iteration.
  const PdhgSteps& steps() const { return steps_; }
  const PdhgSteps& advance();
  bool is_constant() const { return primal_convexity_ == 0 && dual_convexity_ == 0; }

 private:
  PdhgSteps steps_{};
  double next_tau_ = 0;
  double primal_convexity_ = 0;
  double dual_convexity_ = 0;
};

PdhgSchedule::PdhgSchedule(const PdhgOptions& options, std::optional<double> norm,
                           double convexity_of_f)
    : primal_convexity_(
          options.primal_convexity.value_or(options.dual_convexity ? 0 : convexity_of_f)),
      dual_convexity_(options.dual_convexity.value_or(0)) {
  require_within("pdhg", "theta", options.theta, 0, 1);
  require_within("pdhg", "primal_convexity", primal_convexity_, 0, HUGE_VAL);
  require_within("pdhg", "dual_convexity", dual_convexity_, 0, HUGE_VAL);
  if (primal_convexity_ > 0 && dual_convexity_ > 0) {
    refuse("pdhg", "give primal_convexity or dual_convexity, not both");
  }
  const auto [tau, sigma] = pdhg_steps(options.tau, options.sigma, norm);
  steps_ = {tau, options.theta, sigma};
  next_tau_ = tau;
}

const PdhgSteps& PdhgSchedule::advance() {
  auto& [tau, theta, sigma] = steps_;
  tau = next_tau_;
  if (primal_convexity_ > 0) {
    theta = 1 / std::sqrt(1 + 2 * primal_convexity_ * tau);
    next_tau_ *= theta;
    sigma /= theta;
  } else if (dual_convexity_ > 0) {
    theta = 1 / std::sqrt(1 + 2 * dual_convexity_ * sigma);
    sigma *= theta;
    next_tau_ /= theta;
  }
  return steps_;
}

struct PdhgState {
  Iterates iterates;  ///< x, and a y for each term
  PdhgSchedule schedule;
};

class Pdhg final : public RecurrenceWith<PdhgState> {
 public:
  Pdhg(FunctionalHandle f, std::vector<ErasedTerm> terms, const PdhgOptions& options)
      : RecurrenceWith("pdhg", options.max_iterations),
        f_(std::move(f)),
        terms_(std::move(terms)),
        options_(options) {
    for (ErasedTerm& term : terms_) term.g = term.g->conjugate();
  }

  void start(const ErasedElement& x) override {
    const auto norm = norm_for_steps(operators_of(terms_), x, options_.tau && options_.sigma);
    state_.schedule = {options_, norm, f_->strong_convexity()};
    const double sigma = state_.schedule.steps().sigma;
    std::vector<ErasedElement> start{x};
    for (const ErasedTerm& term : terms_) {  // the dual half step, from y = 0
      const auto define = [&](fusion::Trace& trace) {
        trace.output(*term.op->range,
                     term.g->prox(sigma, sigma * term.op->forward(trace.input(*x.space))));
      };
      start.push_back(ErasedElement::empty(term.op->range));
      fusion::Program("pdhg", define).run({&x.values, 1}, {&start.back().values, 1});
    }
    state_.iterates = Iterates(start);
  }

  double residual() const override {
    const PdhgSteps& steps = state_.schedule.steps();
    double total = state_.iterates.change(0) / steps.tau;
    for (std::size_t i = 0; i < terms_.size(); ++i)
      total = std::hypot(total, state_.iterates.change(1 + i) / steps.sigma);
    return total;
  }

 private:
  Fields step(const Fields& now) const override {
    require_duals("pdhg", std::span(state_.iterates.now).subspan(1), operators_of(terms_));
    const Field& x = now[0];
    const auto number = [&](double value) {
      return state_.schedule.is_constant() ? value : x.trace().variable();
    };
    const fusion::Number tau = number(state_.schedule.steps().tau);
    const fusion::Number theta = number(state_.schedule.steps().theta);
    const fusion::Number sigma = number(state_.schedule.steps().sigma);

    Field moved = x;
    for (std::size_t i = 0; i < terms_.size(); ++i)
      moved = moved - tau * terms_[i].op->adjoint_derivative(x, now[1 + i]);
    Fields next{held(f_->prox(tau, moved))};

    const Field extrapolated = held(-theta * x + (1 + theta) * next[0]);
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      next.push_back(
          terms_[i].g->prox(sigma, now[1 + i] + sigma * terms_[i].op->forward(extrapolated)));
    }
    return next;
  }

  void next_variables(std::vector<double>& variables) override {
    const auto [tau, theta, sigma] = state_.schedule.advance();
    if (!state_.schedule.is_constant()) variables.insert(variables.end(), {tau, theta, sigma});
  }

  FunctionalHandle f_;
  std::vector<ErasedTerm> terms_;  // with the conjugates of the functionals
  const PdhgOptions& options_;
};

}  // namespace

SolverReport solve_by_pdhg(const ErasedElement& x, const FunctionalHandle& f,
                           const std::vector<ErasedTerm>& terms, const PdhgOptions& options,
                           const ErasedCallback& callback) {
  if (terms.empty()) refuse("pdhg", "needs at least one term");
  for (const ErasedTerm& term : terms) {
    if (term.convolved_with) refuse("pdhg", "only douglas_rachford takes convolved_with");
    check_composite("pdhg", x, *f, *term.g, *term.op);
  }
  Pdhg method(f, terms, options);
  return iterate("pdhg", method, x, partition_of_problem(x, operators_of(terms)),
                 stopping_of(options), callback);
}

}  // namespace tenspace::detail
