#include <tenspace/functionals/detail/called.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Number;

class CalledFunctional final : public FunctionalNode {
 public:
  CalledFunctional(const ErasedSpace::Handle& on,
                   std::shared_ptr<const FunctionalFunctions> functions)
      : FunctionalNode(on, functions->data), functions_(std::move(functions)) {}

  double value(const ErasedElement& x) const override {
    return functions_->value ? functions_->value(x) : FunctionalNode::value(x);
  }

  Field prox(const Number& step, const Field& x) const override {
    return functions_->prox ? call(&FunctionalFunctions::prox, x, step)
                            : FunctionalNode::prox(step, x);
  }

  Field gradient(const Field& x) const override {
    return functions_->gradient ? call(&FunctionalFunctions::gradient, x)
                                : FunctionalNode::gradient(x);
  }

  double conjugate_value(const ErasedElement& y) const override {
    return functions_->conjugate_value ? functions_->conjugate_value(y)
                                       : FunctionalNode::conjugate_value(y);
  }

  Field conjugate_prox(const Number& step, const Field& y) const override {
    return functions_->conjugate_prox ? call(&FunctionalFunctions::conjugate_prox, y, step)
                                      : FunctionalNode::conjugate_prox(step, y);
  }

  Field conjugate_gradient(const Field& y) const override {
    return functions_->conjugate_gradient ? call(&FunctionalFunctions::conjugate_gradient, y)
                                          : FunctionalNode::conjugate_gradient(y);
  }

  bool has_prox() const override { return static_cast<bool>(functions_->prox); }
  bool has_value() const override { return static_cast<bool>(functions_->value); }
  bool has_conjugate_value() const override {
    return static_cast<bool>(functions_->conjugate_value);
  }
  double strong_convexity() const override { return functions_->strong_convexity; }

  std::optional<double> lipschitz(Norms norms) const override {
    return functions_->lipschitz ? functions_->lipschitz(norms) : std::nullopt;
  }

 private:
  Field call(FunctionalFunctions::Map FunctionalFunctions::* map, const Field& x,
             const Number& step = 0) const {
    // The program lives in this node, so it must not own the node.
    const auto function = [functions = functions_, map](auto inputs, const ErasedElement& out,
                                                        double number) {
      (*functions.*map)(number, inputs[0], out);
    };
    return x.trace().call(function, {{space, x}}, space, step);
  }

  std::shared_ptr<const FunctionalFunctions> functions_;
};

}  // namespace

FunctionalHandle functional_from(const ErasedSpace::Handle& space, FunctionalFunctions functions) {
  return std::make_shared<CalledFunctional>(
      space, std::make_shared<FunctionalFunctions>(std::move(functions)));
}

}  // namespace tenspace::detail
