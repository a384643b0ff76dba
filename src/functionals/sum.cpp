#include <tuple>

#include <tenspace/functionals/combined.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Number;

/// Whether the proximal operator of the sum is that of `second` applied after that of `first`.
bool proximals_compose(const FunctionalNode& first, const FunctionalNode& second) {
  return first.has_prox() && second.has_prox() &&
         (first.form() == Form::quadratic ||
          (first.form() == Form::entrywise && second.form() == Form::box));
}

Form form_of_sum(Form a, Form b) {
  if (a == Form::general || b == Form::general) return Form::general;
  return a == b ? a : Form::entrywise;
}

/// f + g, ordered so that their proximal operators compose, if they do.
class FunctionalSum final : public FunctionalNode {
 public:
  FunctionalSum(const Handle& f, const Handle& g)
      : FunctionalNode(f->space, all_data(f->data, g->data)), f_(f), g_(g) {}

  double value(const ErasedElement& x) const override {
    const double first = f_->value(x);
    return first + g_->value(x);
  }

  Field gradient(const Field& x) const override {
    const Field own = shared(x);
    const Field first = f_->gradient(own);
    return first + g_->gradient(own);
  }

  // If g is a box, its projection ignores the step.
  Field prox(const Number& step, const Field& x) const override {
    if (!has_prox()) return FunctionalNode::prox(step, x);
    return g_->prox(step / (1 + f_->strong_convexity() * step), f_->prox(step, x));
  }

  double conjugate_value(const ErasedElement& y) const override {
    if (!has_conjugate_value()) return FunctionalNode::conjugate_value(y);
    const ErasedElement best = ErasedElement::empty(space);
    conjugate()->apply_gradient(y.values, best.values);
    return best.dot(y) - value(best);
  }

  /// The maximiser in the supremum that defines the conjugate.
  Field conjugate_gradient(const Field& y) const override {
    if (!has_conjugate_value()) return FunctionalNode::conjugate_gradient(y);
    return g_->prox(1 / f_->strong_convexity(), f_->conjugate()->gradient(y));
  }

  Field centre(const Field& origin) const override {
    const Field first = f_->centre(origin);
    return g_->form() == Form::box ? g_->prox(1, first) : first + g_->centre(origin);
  }

  std::vector<Summand> summands() const override {
    if (has_prox()) return FunctionalNode::summands();
    std::vector<Summand> all = f_->summands();
    for (const Summand& summand : g_->summands()) all.push_back(summand);
    return all;
  }

  bool has_prox() const override { return proximals_compose(*f_, *g_); }
  bool has_value() const override { return f_->has_value() && g_->has_value(); }
  bool has_conjugate_value() const override {
    return has_prox() && has_value() && f_->form() == Form::quadratic && f_->strong_convexity() > 0;
  }

  Form form() const override { return form_; }

  double strong_convexity() const override {
    return f_->strong_convexity() + g_->strong_convexity();
  }

  std::optional<double> lipschitz(Norms norms) const override {
    const auto first = f_->lipschitz(norms);
    const auto second = g_->lipschitz(norms);
    return first && second ? std::optional(*first + *second) : std::nullopt;
  }

 private:
  Handle f_;
  Handle g_;
  Form form_ = form_of_sum(f_->form(), g_->form());
};

}  // namespace

FunctionalHandle sum_of(const FunctionalHandle& f, const FunctionalHandle& g) {
  f->space->require_equal("f + g", *g->space);
  const auto rank = [](const FunctionalNode& h) {
    return std::tuple(h.form() == Form::quadratic, h.form() != Form::box, h.strong_convexity());
  };
  const bool swaps = rank(*g) > rank(*f);
  return std::make_shared<FunctionalSum>(swaps ? g : f, swaps ? f : g);
}

}  // namespace tenspace::detail
