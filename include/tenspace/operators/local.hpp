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

template <LocalMatrix Matrix, bool IsTransposed>
struct LocalProduct {
  Matrix matrix;

  template <class P, class Field>
  TENSPACE_INLINE auto operator()(const P& p, const Field& u) const {
    if constexpr (IsTransposed) {
      return matrix.conj_transpose(p, u);
    } else {
      return matrix.forward(p, u);
    }
  }
};

// Its two products with an expression, as expressions.

template <LocalMatrix Matrix, Expression X>
auto forward(const Matrix& matrix, const X& x) {
  return stencil<Matrix::grid_rank, Matrix::reach>(LocalProduct<Matrix, false>{matrix}, x);
}

template <LocalMatrix Matrix, Expression X>
auto conj_transpose(const Matrix& matrix, const X& x) {
  return stencil<Matrix::grid_rank, Matrix::reach>(LocalProduct<Matrix, true>{matrix}, x);
}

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
