#include <cmath>

#include <tenspace/functionals/huber.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Leaf;
using fusion::Number;

/// A functional of the pointwise Euclidean norm, which includes the component weights.
class Radial : public FunctionalNode {
 public:
  Radial(const ErasedSpace::Handle& on, double gamma, int component_axes)
      : FunctionalNode(on), gamma_(gamma), component_axes_(component_axes) {}

  Form form() const override { return component_axes_ == 0 ? Form::entrywise : Form::general; }

 protected:
  /// The space of one component, if there are any.
  ErasedSpace::Handle points() const {
    ErasedSpace::Handle level = space;
    for (int axis = 0; axis < component_axes_; ++axis) level = level->part(0);
    return level;
  }

  Field lengths(const Field& v) const { return length(components_of(v)); }

  Field radial_map(Leaf leaf, const Field& v, const Number& floor, const Number& step = 0) const {
    if (space->shape.size() == 0) return v;
    const std::vector<Field> results = radial(leaf, components_of(v), floor, step);
    auto next = results.begin();
    return with_components(*space, v, component_axes_, 1,
                           [&](const Field& /*old*/, double root) { return *next++ / root; });
  }

  double gamma_;
  int component_axes_;

 private:
  /// `v` with `f(component, square root of its weight)` in place of each component.
  template <class F>
  static Field with_components(const ErasedSpace& level, const Field& v, int axes, double weight,
                               const F& f) {
    if (axes == 0) return f(v, std::sqrt(weight));
    const ErasedSpace::Handle inner = level.part(0);
    return v.with_parts([&](Index k) {
      return with_components(*inner, v.part(k), axes - 1, weight * level.component_weight(k), f);
    });
  }

  std::vector<Field> components_of(const Field& v) const {
    std::vector<Field> all;
    with_components(*space, v, component_axes_, 1,
                    [&](const Field& own, double root) { return all.emplace_back(root * own); });
    return all;
  }
};

class Huber final : public Radial {
 public:
  using Radial::Radial;

  double value(const ErasedElement& x) const override {
    if (space->shape.size() == 0) return 0;
    return sum_over(points().get(), x, [&](const Field& v) {
      Field size = lengths(v);
      if (gamma_ == 0) return size;
      return leaf_of(Leaf::normalize, {size}, gamma_) *
             (size - 0.5 * leaf_of(Leaf::clip, {size}, 0, gamma_));
    });
  }

  Field prox(const Number& step, const Field& v) const override {
    return radial_map(Leaf::shrink, v, step + gamma_, step);
  }
  Field gradient(const Field& v) const override { return radial_map(Leaf::normalize, v, gamma_); }
  Handle conjugate() const override;

  std::optional<double> lipschitz(Norms /*norms*/) const override {
    return gamma_ > 0 ? std::optional(1 / gamma_) : std::nullopt;
  }
};

/// The convex conjugate of Huber: γ ‖v‖² / 2 if no pointwise norm exceeds 1, else infinity.
class HuberDual final : public Radial {
 public:
  using Radial::Radial;

  double value(const ErasedElement& x) const override {
    if (space->shape.size() == 0) return 0;
    const Index components = space->shape.size() / points()->shape.size();
    const double longest =
        1 + static_cast<double>(slack_in_epsilons + components) * space->epsilon();
    const double outside = indicator(sum_over(nullptr, x, [&](const Field& v) {
      return leaf_of(Leaf::excess, {lengths(v)}, 0, longest);
    }));
    return outside != 0 || gamma_ == 0 ? outside : gamma_ / 2 * math::square(x.norm());
  }

  Field prox(const Number& step, const Field& v) const override {
    return radial_map(Leaf::normalize, v, 1 + gamma_ * step);
  }
  Handle conjugate() const override {
    return std::make_shared<Huber>(space, gamma_, component_axes_);
  }
  double strong_convexity() const override { return gamma_; }
};

FunctionalHandle Huber::conjugate() const {
  return std::make_shared<HuberDual>(space, gamma_, component_axes_);
}

}  // namespace

FunctionalHandle huber_on(const char* call, const ErasedSpace::Handle& space, double gamma,
                          int component_axes) {
  space->require_inner_product(call);
  require_within(call, "gamma", gamma, 0, HUGE_VAL);
  return std::make_shared<Huber>(space, gamma, component_axes);
}

}  // namespace tenspace::detail
