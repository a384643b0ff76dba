#include <cmath>

#include <tenspace/solvers/admm.hpp>

#include "solvers/recurrence.hpp"
#include "solvers/steps.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* admm = "linearized_admm";

struct AdmmState {
  Iterates iterates;  ///< x, the scaled dual u, and w = L x - z + u, which stands for z
  StepPair steps{};
};

class Admm final : public RecurrenceWith<AdmmState> {
 public:
  Admm(FunctionalHandle f, FunctionalHandle g, OperatorHandle op, const AdmmOptions& options)
      : RecurrenceWith(admm, options.max_iterations),
        f_(std::move(f)),
        g_(std::move(g)),
        op_(std::move(op)),
        options_(options) {}

  void start(const ErasedElement& x) override {
    state_.steps = admm_steps(options_.tau, options_.sigma,
                              norm_for_steps({op_}, x, options_.tau && options_.sigma));
    state_.iterates = Iterates({x, ErasedElement::zero(op_->range), (*op_)(x)});
  }

  // L x - z is the change in u, and the change in z is L Δx + w - u, with the w of before. The
  // previous arrays are not needed again, so they hold these.
  double residual() const override {
    const auto& [now, previous] = state_.iterates;
    const double of_x = state_.iterates.change(0) / state_.steps.tau;
    const double of_u = state_.iterates.change(1);
    previous[0].lincomb(1, now[0], -1, previous[0]);
    op_->apply(1, previous[0].values, 1, previous[2].values);
    return std::hypot(of_x, std::hypot(of_u, previous[2].distance(now[1])) / state_.steps.sigma);
  }

 private:
  Fields step(const Fields& now) const override {
    require_duals(admm, {&state_.iterates.now[1], 1}, {op_});
    const auto [tau, sigma] = state_.steps;
    const Field x = held(f_->prox(tau, now[0] - tau / sigma * op_->adjoint(now[2])));
    const Field shifted = held(now[1] + op_->forward(x));
    const Field u = held(shifted - g_->prox(sigma, shifted));
    return {x, u, u + (u - now[1])};
  }

  FunctionalHandle f_;
  FunctionalHandle g_;
  OperatorHandle op_;
  const AdmmOptions& options_;
};

}  // namespace

SolverReport solve_by_admm(const ErasedElement& x, const FunctionalHandle& f,
                           const FunctionalHandle& g, const OperatorHandle& op,
                           const AdmmOptions& options, const ErasedCallback& callback) {
  check_composite(admm, x, *f, *g, *op);
  op->require_linear(admm);
  Admm method(f, g, op, options);
  return iterate(admm, method, x, partition_of_problem(x, {op}), stopping_of(options), callback);
}

}  // namespace tenspace::detail
