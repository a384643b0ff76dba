#include <tenspace/functionals/norms.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Number;

/// coefficient ‖x‖², which may be 0.
class SquaredNorm final : public FunctionalNode {
 public:
  SquaredNorm(const ErasedSpace::Handle& on, double coefficient)
      : FunctionalNode(on), coefficient_(coefficient) {}

  double value(const ErasedElement& x) const override {
    return coefficient_ == 0 ? 0 : coefficient_ * math::square(x.norm());
  }
  Field prox(const Number& step, const Field& x) const override {
    return x / (1 + 2 * coefficient_ * step);
  }
  Field gradient(const Field& x) const override { return 2 * coefficient_ * x; }

  Handle conjugate() const override {
    return coefficient_ == 0 ? FunctionalNode::conjugate()
                             : std::make_shared<SquaredNorm>(space, 1 / (4 * coefficient_));
  }

  // The conjugate of 0 is the indicator of the origin.
  double conjugate_value(const ErasedElement& y) const override {
    return indicator(space->largest_modulus(y.values));
  }
  Field conjugate_prox(const Number& /*step*/, const Field& y) const override { return 0 * y; }

  bool has_conjugate_value() const override { return true; }
  Form form() const override { return Form::quadratic; }
  double strong_convexity() const override { return 2 * coefficient_; }
  std::optional<double> lipschitz(Norms /*norms*/) const override { return 2 * coefficient_; }

 private:
  double coefficient_;
};

}  // namespace

FunctionalHandle squared_norm_on(const char* call, const ErasedSpace::Handle& space,
                                 double coefficient) {
  space->require_inner_product(call);
  return std::make_shared<SquaredNorm>(space, coefficient);
}

FunctionalHandle norm_on(const ErasedSpace::Handle& space) {
  using Point = const ErasedElement&;
  space->require_inner_product("l2");
  const double longest = 1 + slack_in_epsilons * space->epsilon();
  return functional_from(
      space,
      {.value = [](Point x) { return x.norm(); },
       .prox = [](double step, Point x,
                  Point out) { out.lincomb(1 - step / math::maximum(x.norm(), step), x, 0, x); },
       .gradient =
           [](double /*step*/, Point x, Point out) {
             const double length = x.norm();
             out.lincomb(length == 0 ? 0 : 1 / length, x, 0, x);
           },
       .conjugate_value = [longest](Point y) { return indicator(y.norm() - longest); },
       .conjugate_prox =
           [](double /*step*/, Point y, Point out) {
             out.lincomb(1 / math::maximum(y.norm(), 1.0), y, 0, y);
           }});
}

}  // namespace tenspace::detail
