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
  Landweber(OperatorHandle op, ErasedElement b, FunctionalHandle constraint, const LandweberOptions& options)
      : RecurrenceWith("landweber", options.max_iterations), op_(std::move(op)), b_(std::move(b)), constraint_(std::move(constraint)), given_step_(options.step) {}

  void start(const ErasedElement& x) override {
    const double step = landweber_step(given_step_, norm_for_steps({op_}, x, given_step_.has_value()));
    state_ = {Iterates({x}), step};
  }

  double residual() const override { return state_.iterates.change(0); }

 private:
  Fields step(const Fields& now) const override {
    const Field& x = now[0];
    const Field moved = x - state_.step * op_->adjoint_derivative(x, op_->forward(x) - x.trace().data(b_));
    return {constraint_ ? constraint_->prox(state_.step, moved) : moved};
  }

  OperatorHandle op_;
  ErasedElement b_;
  FunctionalHandle constraint_;
  std::optional<double> given_step_;
};

}  // namespace

SolverReport solve_by_landweber(const ErasedElement& x, const OperatorHandle& op, const ErasedElement& b, const FunctionalHandle& constraint,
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
