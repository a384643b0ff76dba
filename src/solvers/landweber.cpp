#include <tenspace/solvers/landweber.hpp>

#include "solvers/recurrence.hpp"
#include "solvers/steps.hpp"

namespace tenspace::detail {
namespace {

struct LandweberState {
  Iterates iterates;
  double step = 0;
};

class Landweber final : public RecurrenceWith<LandweberState> {
 public:
  Landweber(OperatorHandle op, ErasedElement b, FunctionalHandle constraint,
            const LandweberOptions& options)
      : RecurrenceWith("landweber", options.max_iterations),
        op_(std::move(op)),
        b_(std::move(b)),
        constraint_(std::move(constraint)),
        given_step_(options.step) {}

  void start(const ErasedElement& x) override {
    const double step =
        landweber_step(given_step_, norm_for_steps({op_}, x, given_step_.has_value()));
    state_ = {Iterates({x}), step};
  }

  // Where rounding has swallowed most of a free step, its length is taken from the gradient.
  double residual() const override {
    const double change = state_.iterates.change(0);
    if (constraint_ || change > 1024 * b_.space->epsilon() * iterate().norm()) return change;
    const ErasedElement& gradient = state_.iterates.previous[0];  // which is not needed again
    const auto define = [&](fusion::Trace& trace) {
      trace.output(*op_->domain, gradient_at(trace.input(*op_->domain)));
    };
    fusion::Program("landweber", define).run({&iterate().values, 1}, {&gradient.values, 1});
    return state_.step * gradient.norm();
  }

 private:
  Field gradient_at(const Field& x) const {
    return op_->adjoint_derivative(x, op_->forward(x) - x.trace().data(b_));
  }

  Fields step(const Fields& now) const override {
    const Field moved = now[0] - state_.step * gradient_at(now[0]);
    return {constraint_ ? constraint_->prox(state_.step, moved) : moved};
  }

  OperatorHandle op_;
  ErasedElement b_;
  FunctionalHandle constraint_;
  std::optional<double> given_step_;
};

}  // namespace

SolverReport solve_by_landweber(const ErasedElement& x, const OperatorHandle& op,
                                const ErasedElement& b, const FunctionalHandle& constraint,
                                const LandweberOptions& options, const ErasedCallback& callback) {
  const char* const solver = "landweber";
  check_equation(solver, x, *op, b);
  if (constraint) {
    require_fit(solver, "the constraint and x", *constraint->space, *x.space);
    require_apart(solver, x, constraint->data);
  }
  Landweber method(op, b, constraint, options);
  return iterate(solver, method, x, partition_of_problem(x, {op}), stopping_of(options), callback);
}

}  // namespace tenspace::detail
