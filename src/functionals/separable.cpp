#include <algorithm>

#include <tenspace/functionals/combined.hpp>

#include "fusion/trace.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Number;

/// Σ f_j(x_j). The component weights of the space enter its inner product, and not this sum.
class Separable final : public FunctionalNode {
 public:
  Separable(const ErasedSpace::Handle& product, std::vector<Handle> parts,
            std::vector<RawTensor> shared)
      : FunctionalNode(product, std::move(shared)), parts_(std::move(parts)) {}

  double value(const ErasedElement& x) const override {
    double total = 0;
    for (Index j = 0; j < count(); ++j) total += parts_[j]->value(x.part(j));
    return total;
  }

  double value_in_place(const ErasedElement& x) const override {
    double total = 0;
    for (Index j = 0; j < count(); ++j) total += parts_[j]->value_in_place(x.part(j));
    return total;
  }

  Field prox(const Number& step, const Field& x) const override {
    return prox_of_parts(std::vector(parts_.size(), step), x);
  }

  Field prox_of_parts(const std::vector<Number>& steps, const Field& x) const override {
    require_same_shape("prox (one step for each part)", parts_.size(), steps.size());
    if (!has_prox()) refuse("prox", "a part of this functional has no known proximal operator");
    return x.with_parts([&](Index j) { return parts_[j]->prox(steps[j] / weight(j), x.part(j)); });
  }

  Field gradient(const Field& x) const override {
    return x.with_parts([&](Index j) { return parts_[j]->gradient(x.part(j)) / weight(j); });
  }

  Handle conjugate() const override {
    std::vector<Handle> duals;
    for (Index j = 0; j < count(); ++j)
      duals.push_back(rescaled_by(parts_[j]->conjugate(), weight(j)));
    return separable_on(space, duals);
  }

  bool has_prox() const override { return std::ranges::all_of(parts_, &FunctionalNode::has_prox); }
  bool has_value() const override {
    return std::ranges::all_of(parts_, &FunctionalNode::has_value);
  }

  Field centre(const Field& origin) const override {
    return origin.with_parts([&](Index j) { return parts_[j]->centre(origin.part(j)); });
  }

  double strong_convexity() const override {
    double least = math::infinity<double>;
    for (Index j = 0; j < count(); ++j)
      least = std::min(least, parts_[j]->strong_convexity() / weight(j));
    return least;
  }

  std::optional<double> lipschitz(Norms norms) const override {
    double most = 0;
    for (Index j = 0; j < count(); ++j) {
      const auto own = parts_[j]->lipschitz(norms);
      if (!own) return std::nullopt;
      most = std::max(most, *own / weight(j));
    }
    return most;
  }

 private:
  Index count() const { return std::ssize(parts_); }
  double weight(Index j) const { return space->component_weight(j); }

  std::vector<Handle> parts_;
};

}  // namespace

FunctionalHandle separable_on(const ErasedSpace::Handle& product,
                              const std::vector<FunctionalHandle>& parts) {
  const char* const call = "separable_sum";
  if (parts.empty()) refuse(call, "needs at least one functional");
  product->require_product(call);
  product->require_inner_product(call);
  require_same_shape("separable_sum (one functional for each part)", product->part_count,
                     parts.size());
  std::vector<RawTensor> data;
  for (Index j = 0; j < product->part_count; ++j) {
    product->part(j)->require_equal(call, *parts[j]->space);
    data = all_data(std::move(data), parts[j]->data);
  }
  return std::make_shared<Separable>(product, parts, std::move(data));
}

}  // namespace tenspace::detail
