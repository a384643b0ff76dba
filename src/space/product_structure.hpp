#pragma once

#include <tenspace/space/detail/derived_structure.hpp>

namespace tenspace::detail {

/// Null unless some part is partitioned. In reductions, only rank 0 counts the replicated parts.
template <class Real, class Exec>
PartitionHandle joined_partition_of(const Structure<Real, Exec>& space);

/// The weights of all entries of a product of unequal spaces. The largest constant is factored out,
/// so that the rest fits in float.
template <class Real, class Exec>
Weighting<Real, Exec> joined_weights_of(const Structure<Real, Exec>& space);

/// The parts that a slice picks from a product of unequal spaces, with their weights.
template <class Real, class Exec>
StructureHandle<Real, Exec> sliced_product(const Structure<Real, Exec>& space,
                                           const Selection& selection);

}  // namespace tenspace::detail
