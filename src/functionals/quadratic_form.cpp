#include <tenspace/functionals/combined.hpp>
#include <tenspace/operators/algebra.hpp>

#include "fusion/trace.hpp"
#include "operators/krylov/conjugate_gradients.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Number;

constexpr const char* form_call = "quadratic_form";

class QuadraticForm final : public FunctionalNode {
 public:
  explicit QuadraticForm(const OperatorHandle& op)
      : FunctionalNode(op->domain, op->data), op_(op), hessian_(sum_of(op, adjoint_of(op))) {}

  double value(const ErasedElement& x) const override { return x.dot((*op_)(x)); }
  Field gradient(const Field& x) const override { return hessian_->forward(x); }

  Field prox(const Number& step, const Field& x) const override {
    const auto solve = [hessian = hessian_](auto inputs, const ErasedElement& out, double number) {
      const auto system =
          sum_of(scaling_by(out.space, 1), composition_of(scaling_by(out.space, number), hessian));
      out.assign(krylov::solve_positive_definite(form_call, system, inputs[0]));
    };
    return x.trace().call(solve, {{space, x}}, space, step);
  }

  double conjugate_value(const ErasedElement& y) const override {
    return y.dot(krylov::solve_positive_definite(form_call, hessian_, y)) / 2;
  }

  Field conjugate_gradient(const Field& y) const override {
    const auto solve = [hessian = hessian_](auto inputs, const ErasedElement& out,
                                            double /*number*/) {
      out.assign(krylov::solve_positive_definite(form_call, hessian, inputs[0]));
    };
    return y.trace().call(solve, {{space, y}}, space);
  }

  std::optional<double> lipschitz(Norms norms) const override {
    const auto norm = norm_by(norms, *op_);
    return norm ? std::optional(2 * *norm) : std::nullopt;
  }

 private:
  OperatorHandle op_;
  OperatorHandle hessian_;
};

}  // namespace

FunctionalHandle quadratic_form_of(const OperatorHandle& op) {
  op->domain->require_equal("quadratic_form (the domain and the range)", *op->range);
  return std::make_shared<QuadraticForm>(op);
}

}  // namespace tenspace::detail
