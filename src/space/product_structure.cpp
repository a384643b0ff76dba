#include "space/product_structure.hpp"

#include <algorithm>

#include <tenspace/array/factories.hpp>
#include <tenspace/array/ufuncs/arithmetic.hpp>

#include "core/partition.hpp"

namespace tenspace::detail {

template <class Real, class Exec>
PartitionHandle joined_partition_of(const Structure<Real, Exec>& space) {
  Partition joined{nullptr, 0, space.shape.size(), space.part_starts.back(), {}, {}};
  for (const auto& part : space.parts) {
    joined.parts.push_back(part->partition);
    if (!part->partition) continue;
    if (joined.ranks && joined.ranks != part->partition->ranks) {
      throw SpaceError("product_space: the spaces are partitioned over different communicators");
    }
    joined.ranks = part->partition->ranks;
  }
  if (!joined.ranks) return nullptr;

  auto& runs = joined.counted;
  const auto count = [&](Index start, Index entries) {
    if (runs.empty() || runs.back().start + runs.back().count != start) runs.push_back({start, 0});
    runs.back().count += entries;
  };
  for (Index k = 0; k < space.part_count(); ++k) {
    const PartitionHandle& own = joined.parts[k];
    const Index start = space.part_starts[k];
    const Index end = space.part_starts[k + 1];
    if (!own || own->has_slabs()) {
      if (own || joined.ranks->rank() == 0) count(start, end - start);
      continue;
    }
    for (Index component = start; component < end; component += own->rows) {
      for (const RowRange& run : own->counted) count(component + run.start, run.count);
    }
  }
  return std::make_shared<const Partition>(std::move(joined));
}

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
  const auto weights = empty<Real, Exec>(space.held);
  double bound = 0;
  for (Index k = 0; k < space.part_count(); ++k) {
    const Tensor<Real, Exec> part(space.part_of(raw_of(weights), k));
    part.assign(constants[k] / most);
    for (const auto& factor : space.parts[k]->flat.factors) part *= factor;
    bound = std::max(bound, constants[k] / most * space.parts[k]->flat.factor_bound);
  }
  auto weighting = Weighting<Real, Exec>::from_array(weights);
  weighting.constant = most;
  weighting.array_max = bound;  // on which all ranks agree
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
  template PartitionHandle joined_partition_of(const Structure<Real, Exec>&);       \
  template Weighting<Real, Exec> joined_weights_of(const Structure<Real, Exec>&);   \
  template StructureHandle<Real, Exec> sliced_product(const Structure<Real, Exec>&, \
                                                      const Selection&);
// NOLINTEND(bugprone-macro-parentheses)
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
