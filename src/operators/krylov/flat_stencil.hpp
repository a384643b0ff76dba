#pragma once

// Lowers a traced operator to a FlatStencil, by inlining its stages into one sum.

#include <tenspace/operators/detail/operator_node.hpp>

#include "fusion/dataflow.hpp"
#include "operators/krylov/vector_pass.hpp"

namespace tenspace::detail::krylov {

struct LoweredStencil {
  FlatStencil stencil;
  std::vector<RawTensor> arrays;  ///< that it reads
};

/// `flow` is the `dataflow_of` a linear operator. Returns nothing unless that maps one whole grid
/// to itself, by few taps that each have at most one array, of the grid's shape, as a factor.
std::optional<LoweredStencil> lower_to_flat_stencil(const fusion::Dataflow& flow,
                                                    const OperatorNode& op);

}  // namespace tenspace::detail::krylov
