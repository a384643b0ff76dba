#pragma once

#include <tenspace/operators/operator.hpp>

namespace tenspace::experimental {

/// A matrix whose rows and columns touch only nearby grid points, given as two stencils that a
/// solver can inline into its own. `forward` maps a field of numbers to a Vector of `components`
/// at one point, and `conj_transpose` a field of such Vectors to a number. Each reads at most
/// `reach` away.
template <class M>
concept LocalMatrix = std::is_trivially_copyable_v<M> && requires {
  { M::grid_rank } -> std::convertible_to<int>;
  { M::reach } -> std::convertible_to<int>;
  { M::components } -> std::convertible_to<int>;
};

/// Calls `visitor(local_matrix)` and returns true, if `op` is local.
template <Mapping A, class Visitor>
bool visit_local([[maybe_unused]] const A& op, [[maybe_unused]] const Visitor& visitor) {
  if constexpr (requires { action_of(op).visit_local(visitor); }) {
    return action_of(op).visit_local(visitor);
  } else {
    return false;
  }
}

}  // namespace tenspace::experimental
