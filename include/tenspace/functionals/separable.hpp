#pragma once

#include <algorithm>
#include <vector>

#include <tenspace/functionals/any_functional.hpp>

namespace tenspace {
namespace detail {

/// Σ f_j(x_j). The component weights c of the space enter its inner product, and not this sum.
template <class T, class Exec>
struct Separable {
  using Point = Element<T, Exec>;

  TensorSpace<T, Exec> space;
  std::vector<AnyFunctional<T, Exec>> parts;

  double value(const Point& x) const {
    double total = 0;
    for (Index j = 0; j < count(); ++j) total += wide_value(parts[j], x.part(j));
    return total;
  }

  void prox(double step, const Point& x, const Point& out) const {
    prox_of_parts(std::vector(parts.size(), step), x, out);
  }

  void prox_of_parts(const std::vector<double>& steps, const Point& x, const Point& out) const {
    require_same_shape("prox (one step for each part)", parts.size(), steps.size());
    for (const double step : steps) require_positive("prox", "the step", step);
    if (!has_prox()) refuse("prox", "a part of this functional has no known proximal");
    for (Index j = 0; j < count(); ++j) parts[j].prox(steps[j] / weight(j), x.part(j), out.part(j));
  }

  void gradient(const Point& x, const Point& out) const {
    const Point slopes = space.empty();  // a later part may turn out to have none
    for (Index j = 0; j < count(); ++j) {
      const Point slope = slopes.part(j);
      parts[j].gradient(x.part(j), slope);
      lincomb(1 / weight(j), slope, 0, slope, slope);
    }
    out.assign(slopes);
  }

  Functional<Separable> conjugate() const {
    Separable dual{space, {}};
    for (Index j = 0; j < count(); ++j)
      dual.parts.push_back(parts[j].conjugate().rescaled(weight(j)));
    return functional(dual);
  }

  double strong_convexity() const {
    double least = math::infinity<double>;
    for (Index j = 0; j < count(); ++j)
      least = std::min(least, parts[j].strong_convexity() / weight(j));
    return least;
  }

  std::optional<double> lipschitz(Norms norms) const {
    double most = 0;
    for (Index j = 0; j < count(); ++j) {
      const auto own = lipschitz_of(parts[j], norms);
      if (!own) return std::nullopt;
      most = std::max(most, *own / weight(j));
    }
    return most;
  }

  bool has_prox() const {
    return std::ranges::all_of(parts, [](const auto& f) { return f.has_prox(); });
  }

  bool reads(const RawTensor& array) const {
    return std::ranges::any_of(parts, [&](const auto& f) { return definition_of(f).reads(array); });
  }

 private:
  Index count() const { return std::ssize(parts); }
  double weight(Index j) const { return structure_of(space)->component_weight(j); }
};

}  // namespace detail

/// x ↦ Σ f_j(x_j) on a given product, which may have weights.
template <class T, class Exec>
auto separable_sum(const TensorSpace<T, Exec>& product,
                   const std::type_identity_t<std::vector<AnyFunctional<T, Exec>>>& parts) {
  const char* const call = "separable_sum";
  if (parts.empty()) detail::refuse(call, "needs at least one functional");
  structure_of(product)->require_product(call);
  structure_of(product)->require_inner_product(call);
  detail::require_same_shape("separable_sum (one functional for each part)", product.part_count(),
                             parts.size());
  for (Index j = 0; j < product.part_count(); ++j) {
    detail::require_same_space(call, product.part(j), parts[j].space());
  }
  return detail::functional(detail::Separable<T, Exec>{product, parts});
}

/// The same on the plain product of their spaces. They come in a vector, or one by one.
template <class T, class Exec>
auto separable_sum(const std::vector<AnyFunctional<T, Exec>>& parts) {
  std::vector<TensorSpace<T, Exec>> spaces;
  for (const auto& f : parts) spaces.push_back(f.space());
  return separable_sum(product_space(spaces), parts);
}

template <Objective F, Objective... Rest>
auto separable_sum(const F& first, const Rest&... rest) {
  return separable_sum(std::vector<detail::erased_functional_t<F>>{first, rest...});
}

}  // namespace tenspace
