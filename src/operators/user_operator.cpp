#include <tenspace/operators/user_operator.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;

class CalledOperator final : public OperatorNode {
 public:
  CalledOperator(const ErasedSpace::Handle& from, const ErasedSpace::Handle& to,
                 std::shared_ptr<const OperatorFunctions> functions)
      : OperatorNode(from, to,
                     functions->conj_transpose || functions->is_linear ? Linearity::linear
                                                                       : Linearity::nonlinear,
                     functions->data),
        functions_(std::move(functions)) {}

  Field forward(const Field& x) const override {
    return call(&OperatorFunctions::forward, domain, x, range);
  }
  Field conj_transpose(const Field& y) const override {
    if (!functions_->conj_transpose) {
      refuse("adjoint",
             "this operator was given none; pass one as the fourth argument of linear_operator");
    }
    return call(&OperatorFunctions::conj_transpose, range, y, domain);
  }
  Handle inverse() const override {
    return functions_->inverse ? functions_->inverse() : OperatorNode::inverse();
  }

 private:
  Handle linearized(const ErasedElement* x) const override {
    if (!functions_->derivative) {
      refuse("derivative",
             "this operator was given none; pass one as the fourth argument of nonlinear_operator");
    }
    Handle given = functions_->derivative(*x);
    if (!given->is_linear())
      refuse("derivative", "the operator that was given for it is not linear");
    domain->require_equal("derivative (its domain)", *given->domain);
    range->require_equal("derivative (its range)", *given->range);
    return given;
  }

  Field call(TensorMap OperatorFunctions::* map, const ErasedSpace::Handle& from, const Field& x,
             const ErasedSpace::Handle& to) const {
    // The node owns the program, so capturing the node would make a reference cycle.
    const auto function = [functions = functions_, map](auto inputs, const ErasedElement& out,
                                                        double /*number*/) {
      (*functions.*map)(inputs[0].values, out.values);
    };
    for (const RawTensor& array : data) x.trace().share(*domain, array);
    return is_linear() ? x.trace().linear_call(function, {from, x}, to)
                       : x.trace().call(function, {{from, x}}, to);
  }

  std::shared_ptr<const OperatorFunctions> functions_;
};

}  // namespace

OperatorHandle operator_from(const ErasedSpace::Handle& domain, const ErasedSpace::Handle& range,
                             OperatorFunctions functions) {
  return std::make_shared<CalledOperator>(
      domain, range, std::make_shared<OperatorFunctions>(std::move(functions)));
}

}  // namespace tenspace::detail
