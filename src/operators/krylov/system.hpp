#pragma once

#include "operators/krylov/vector_algebra.hpp"

namespace tenspace::detail::krylov {

/// A Rayleigh quotient or gain below this many epsilons times ‖A‖ indicates the null space.
inline constexpr double null_space_epsilons = 8;

/// A x = b with its preconditioner M, as a Krylov method sees it: the residual, A and M are each
/// scaled by a power of two to a size near 1.
struct System {
  /// `preconditioner` may be null. The method's scalars take `scalar_bytes`.
  System(const char* call, const OperatorHandle& op, ErasedElement rhs,
         const OperatorHandle& preconditioner, std::size_t scalar_bytes);

  /// Takes over a contiguous x.
  void start(const ErasedElement& initial) { x = ScaledVector({A.op->domain, initial.values}); }

  /// Sets `r` to the scaled b - A x, and returns the norm that it had before.
  double set_residual(const ScaledVector& r);

  /// Scales `r` as `set_residual` does, given its norm.
  void normalize(const ScaledVector& r, double norm);

  /// M r in `workspace`, or `r` itself if there is no M.
  const ScaledVector& preconditioned(const ScaledVector& r, ScaledVector& workspace);

  /// What turns a step of the scaled problem into one of x.
  double step_unit() const { return A.factor / residual_factor; }

  /// What turns a `plain_norm` of a scaled residual into its norm.
  double residual_unit() const { return norm_unit(*b.space) / residual_factor; }

  VectorAlgebra algebra;
  ScaledOperator A;
  std::optional<ScaledOperator> M;
  ErasedElement b;
  ScaledVector x;
  double residual_factor = 1;
};

/// `x *= factor`, for a power of two that may lie beyond the range of the entries.
void rescale(const ErasedElement& x, double factor);

}  // namespace tenspace::detail::krylov
