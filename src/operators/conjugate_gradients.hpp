#pragma once

// The recurrence of conjugate gradients, for the solver and for functionals that invert an
// operator.

#include <tenspace/operators/detail/operator_node.hpp>

#include "fusion/program.hpp"

namespace tenspace::detail {

/// Conjugate gradients with a single reduction: an iteration is two fused programs and one
/// synchronization. The first gives the inner products that predict the next ‖r‖²; since it
/// recomputes the present ‖r‖², the prediction's rounding errors do not accumulate. Both compute A
/// p if A is local, so that an iteration moves 8 arrays.
class ConjugateGradients {
 public:
  struct State {
    ErasedElement x;
    ErasedElement residual;   ///< r = b - A x, updated recursively, so it drifts by rounding
    ErasedElement direction;  ///< p
    ErasedElement workspace;
    double residual_norm = 0;
    double curvature = 0;   ///< has the sign of ⟨p, A p⟩ for the last direction p
    double pp_over_rr = 1;  ///< ‖p‖² / ‖r‖²
    double largest = 0;     ///< the largest Rayleigh quotient ⟨p, A p⟩ / ‖p‖² so far: at most ‖A‖
  };

  ConjugateGradients(OperatorHandle op, ErasedElement b);

  State start(const ErasedElement& x) const;
  void restart(State& state) const;

  /// One iteration. Returns false, and takes no step, on breakdown: if the Rayleigh quotient of the
  /// direction is 0, or below `breakdown_tolerance` times the largest so far.
  bool advance(State& state, double breakdown_tolerance = 0) const;

  bool is_fused() const { return is_fused_; }

 private:
  fusion::Program sums_program() const;
  fusion::Program update_program() const;

  OperatorHandle op_;
  ErasedElement b_;
  bool is_fused_;  // or else A p is stored in the workspace
  fusion::Program sums_;
  fusion::Program update_;
};

/// `out = b - A x`.
void set_residual(const ErasedElement& out, const OperatorNode& op, const ErasedElement& x,
                  const ErasedElement& b);

/// A⁻¹ b to the precision of the entries, for a self-adjoint, positive definite A.
ErasedElement solve_positive_definite(const char* call, const OperatorHandle& op,
                                      const ErasedElement& b);

}  // namespace tenspace::detail
