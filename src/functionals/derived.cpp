// Proximal calculus: the rules that derive one functional from another. Each only adds affine maps
// around the inner proximal operator.

#include <cmath>

#include <tenspace/functionals/constraints.hpp>
#include <tenspace/functionals/norms.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Number;

/// Adding a term to a box indicator leaves it merely separable.
Form unless_box(Form form) { return form == Form::box ? Form::entrywise : form; }

/// Inherits the form, strong convexity and Lipschitz constant of the inner functional by default.
class Derived : public FunctionalNode {
 public:
  explicit Derived(const Handle& f, const std::vector<RawTensor>& own = {})
      : FunctionalNode(f->space, all_data(own, f->data)), f_(f) {}

  bool has_prox() const override { return f_->has_prox(); }
  bool has_value() const override { return f_->has_value(); }
  Form form() const override { return f_->form(); }
  Field centre(const Field& origin) const override { return f_->centre(origin); }
  double strong_convexity() const override { return f_->strong_convexity(); }
  std::optional<double> lipschitz(Norms norms) const override { return f_->lipschitz(norms); }

 protected:
  Handle f_;
};

/// f(x - b).
class Translated final : public Derived {
 public:
  using Derived::Derived;

  double value(const ErasedElement& x) const override {
    return value_using_scratch(x, ErasedElement::empty(space));
  }
  double value_in_place(const ErasedElement& x) const override { return value_using_scratch(x, x); }

  Field prox(const Number& step, const Field& x) const override {
    const Field b = x.trace().data(*space, data[0]);
    return b + f_->prox(step, x - b);
  }

  Field gradient(const Field& x) const override {
    return f_->gradient(x - x.trace().data(*space, data[0]));
  }
  Handle conjugate() const override { return tilted_by(f_->conjugate(), data[0]); }
  Field centre(const Field& origin) const override {
    return f_->centre(origin) + origin.trace().data(*space, data[0]);
  }

 private:
  double value_using_scratch(const ErasedElement& x, const ErasedElement& moved) const {
    const ErasedElement shift{space, data[0]};
    moved.lincomb(1, x, -1, shift);
    const double plain = f_->value(moved);
    if (plain != HUGE_VAL || !has_prox()) return plain;

    // Adding and subtracting a large shift can round a projection out of its own set.
    const ErasedElement inside = ErasedElement::empty(space);
    f_->apply_prox(space->epsilon(), moved.values, inside.values);
    const double projected = f_->value(inside);
    inside.lincomb(1, inside, 1, shift);
    moved.lincomb(1, moved, 1, shift);
    return differ_by_rounding(moved, inside) ? projected : plain;
  }

  /// Compares entry by entry if the set is a product of intervals. Otherwise one entry's rounding
  /// can move all, so it takes the max norm, which unlike a sum cannot hide an outlier. Overwrites
  /// `y`.
  bool differ_by_rounding(const ErasedElement& x, const ErasedElement& y) const {
    if (form() != Form::general && !space->is_complex())
      return box_on(space, y.values, y.values)->value(x) == 0;
    y.lincomb(1, y, -1, x);
    return space->largest_modulus(y.values) <=
           slack_in_epsilons * space->epsilon() * space->largest_modulus(x.values);
  }
};

/// f(x) + Re⟨x, b⟩.
class Tilted final : public Derived {
 public:
  using Derived::Derived;

  double value(const ErasedElement& x) const override {
    return f_->value(x) + x.dot({space, data[0]});
  }

  double value_in_place(const ErasedElement& x) const override {
    const double tilt = x.dot({space, data[0]});
    return f_->value_in_place(x) + tilt;
  }

  Field prox(const Number& step, const Field& x) const override {
    return f_->prox(step, x - step * x.trace().data(*space, data[0]));
  }

  Field gradient(const Field& x) const override {
    return f_->gradient(x) + x.trace().data(*space, data[0]);
  }
  Handle conjugate() const override { return translated_by(f_->conjugate(), data[0]); }
  Form form() const override { return unless_box(f_->form()); }

  Field centre(const Field& origin) const override {
    const double convexity = strong_convexity();
    if (convexity == 0) return f_->centre(origin);
    return f_->centre(origin) - origin.trace().data(*space, data[0]) / convexity;
  }
};

/// factor f(scale x), a family that is closed under conjugation.
class Rescaled final : public Derived {
 public:
  Rescaled(const Handle& f, double factor, double scale)
      : Derived(f), factor_(factor), scale_(scale) {}

  double value(const ErasedElement& x) const override {
    if (scale_ == 1) return factor_ * f_->value(x);
    const ErasedElement scaled = ErasedElement::empty(space);
    scaled.lincomb(scale_, x, 0, x);
    return factor_ * f_->value_in_place(scaled);
  }

  double value_in_place(const ErasedElement& x) const override {
    if (scale_ != 1) x.lincomb(scale_, x, 0, x);
    return factor_ * f_->value_in_place(x);
  }

  Field prox(const Number& step, const Field& x) const override {
    return f_->prox(curvature() * step, scale_ * x) / scale_;
  }
  Field gradient(const Field& x) const override {
    return factor_ * scale_ * f_->gradient(scale_ * x);
  }

  Handle conjugate() const override {
    return std::make_shared<Rescaled>(f_->conjugate(), factor_, 1 / (factor_ * scale_));
  }

  Field centre(const Field& origin) const override { return f_->centre(origin) / scale_; }

  std::vector<Summand> summands() const override {
    if (has_prox() || scale_ != 1) return Derived::summands();
    std::vector<Summand> all = f_->summands();
    for (Summand& summand : all) summand.g = multiple_of(summand.g, factor_);
    return all;
  }

  double strong_convexity() const override { return curvature() * f_->strong_convexity(); }

  std::optional<double> lipschitz(Norms norms) const override {
    const auto own = f_->lipschitz(norms);
    return own ? std::optional(curvature() * *own) : std::nullopt;
  }

 private:
  double curvature() const { return factor_ * scale_ * scale_; }

  double factor_;
  double scale_;
};

/// f(x) + constant.
class Raised final : public Derived {
 public:
  Raised(const Handle& f, double constant) : Derived(f), constant_(constant) {}

  double value(const ErasedElement& x) const override { return f_->value(x) + constant_; }
  double value_in_place(const ErasedElement& x) const override {
    return f_->value_in_place(x) + constant_;
  }
  Field prox(const Number& step, const Field& x) const override { return f_->prox(step, x); }
  Field gradient(const Field& x) const override { return f_->gradient(x); }
  Handle conjugate() const override { return raised_by(f_->conjugate(), -constant_); }

  std::vector<Summand> summands() const override {
    std::vector<Summand> all = f_->summands();
    all[0].g = raised_by(all[0].g, constant_);
    return all;
  }

 private:
  double constant_;
};

/// f(x) + factor ‖x‖², for a positive factor.
class PlusQuadratic final : public Derived {
 public:
  PlusQuadratic(const Handle& f, double factor) : Derived(f), factor_(factor) {}

  double value(const ErasedElement& x) const override {
    return f_->value(x) + factor_ * math::square(x.norm());
  }

  double value_in_place(const ErasedElement& x) const override {
    const double square = factor_ * math::square(x.norm());
    return f_->value_in_place(x) + square;
  }

  Field prox(const Number& step, const Field& x) const override {
    const Number damping = 1 / (1 + 2 * factor_ * step);
    return f_->prox(damping * step, damping * x);
  }

  Field gradient(const Field& x) const override {
    const Field own = shared(x);
    return f_->gradient(own) + 2 * factor_ * own;
  }

  double conjugate_value(const ErasedElement& y) const override {
    const ErasedElement best = ErasedElement::empty(space);
    conjugate()->apply_gradient(y.values, best.values);
    return best.dot(y) - value(best);
  }

  /// The maximiser in the supremum that defines the conjugate.
  Field conjugate_gradient(const Field& y) const override {
    return f_->prox(0.5 / factor_, 0.5 / factor_ * y);
  }

  bool has_conjugate_value() const override { return has_prox() && has_value(); }
  Form form() const override { return unless_box(f_->form()); }
  double strong_convexity() const override { return f_->strong_convexity() + 2 * factor_; }

  std::optional<double> lipschitz(Norms norms) const override {
    const auto own = f_->lipschitz(norms);
    return own ? std::optional(*own + 2 * factor_) : std::nullopt;
  }

 private:
  double factor_;
};

}  // namespace

FunctionalHandle translated_by(const FunctionalHandle& f, const RawTensor& shift) {
  return std::make_shared<Translated>(f, std::vector{shift});
}

FunctionalHandle tilted_by(const FunctionalHandle& f, const RawTensor& slope) {
  return std::make_shared<Tilted>(f, std::vector{slope});
}

FunctionalHandle multiple_of(const FunctionalHandle& f, double factor) {
  require_within("scaling a functional", "the factor", factor, 0, HUGE_VAL);
  if (factor == 0) return squared_norm_on("scaling a functional", f->space, 0);
  return std::make_shared<Rescaled>(f, factor, 1);
}

FunctionalHandle rescaled_by(const FunctionalHandle& f, double scale) {
  require_positive("rescaled", "the size of the scale", std::abs(scale));
  return std::make_shared<Rescaled>(f, 1, scale);
}

FunctionalHandle raised_by(const FunctionalHandle& f, double constant) {
  require_within("adding to a functional", "the constant", constant, -HUGE_VAL, HUGE_VAL);
  return std::make_shared<Raised>(f, constant);
}

FunctionalHandle with_quadratic(const FunctionalHandle& f, double factor) {
  require_within("plus_quadratic", "the factor", factor, 0, HUGE_VAL);
  if (factor == 0) return f;
  return std::make_shared<PlusQuadratic>(f, factor);
}

}  // namespace tenspace::detail
