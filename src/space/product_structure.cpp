#include "space/product_structure.hpp"

#include <algorithm>

#include <tenspace/array/factories.hpp>
#include <tenspace/array/operators.hpp>

namespace tenspace::detail {

template <class Real, class Exec>
Weighting<Real, Exec> joined_weights_of(const Structure<Real, Exec>& space) {
  std::vector<double> constants;
  for (Index k = 0; k < space.part_count(); ++k) {
    constants.push_back(space.component_weight(k) * space.parts[k]->flat.constant);
  }
  const auto [least, most] = std::ranges::minmax(constants);
  const auto is_constant = [](const auto& part) { return part->flat.is_constant(); };
  if (least == most && std::ranges::all_of(space.parts, is_constant)) {
    return Weighting<Real, Exec>::from_constant(most);
  }
  const auto weights = empty<Real, Exec>(space.shape);
  for (Index k = 0; k < space.part_count(); ++k) {
    const Tensor<Real, Exec> part(space.part_of(raw_of(weights), k));
    part.assign(constants[k] / most);
    for (const auto& factor : space.parts[k]->flat.factors) part *= factor;
  }
  auto weighting = Weighting<Real, Exec>::from_array(weights);
  weighting.constant = most;
  return weighting;
}

template <class Real, class Exec>
StructureHandle<Real, Exec> sliced_product(const Structure<Real, Exec>& space,
                                           const Selection& selection) {
  using S = Structure<Real, Exec>;
  const auto [start, count, step, keeps_axis] = selection.front();
  std::vector<typename S::Handle> picked;
  for (Index k = 0; k < count; ++k) picked.push_back(space.parts[start + k * step]);
  S result = count == 0 ? *S::power(space.parts.front(), 0) : *S::product(picked);
  result.exponent = space.exponent;
  result.weighting = space.weighting.selected(space.part_count(), selection);
  return S::finished(std::move(result));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TENSPACE_INSTANTIATE(Real, Exec)                                            \
  template Weighting<Real, Exec> joined_weights_of(const Structure<Real, Exec>&);   \
  template StructureHandle<Real, Exec> sliced_product(const Structure<Real, Exec>&, \
                                                      const Selection&);
// NOLINTEND(bugprone-macro-parentheses)
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
