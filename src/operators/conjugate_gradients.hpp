#pragma once

// The recurrence of conjugate gradients, for the solver and for functionals that invert an
// operator.

#include <tenspace/operators/detail/operator_node.hpp>

#include "fusion/program.hpp"

namespace tenspace::detail {

/// An iteration is two programs and one wait. The first gives the sums from which the next ‖r‖²
/// follows; since it sums the present ‖r‖² afresh, that prediction's rounding does not gather. Both
/// compute A p if A is local, so that an iteration moves 8 arrays.
class ConjugateGradients {
 public:
  struct State {
    ErasedElement x;
    ErasedElement residual;  ///< b - A x, up to the rounding that gathers
    ErasedElement direction;
    ErasedElement workspace;
    double residual_norm = 0;
    double curvature = 0;  ///< has the sign of ⟨p, A p⟩ for the last direction p
    double spread = 1;     ///< ‖p‖² / ‖r‖²
    double largest = 0;    ///< the largest ⟨p, A p⟩ / ‖p‖² so far, which is at most ‖A‖
  };

  ConjugateGradients(OperatorHandle op, ErasedElement b);

  State start(const ErasedElement& x) const;
  void restart(State& state) const;

  /// Returns false, and takes no step, if the curvature of A along the direction is no more than
  /// the share `flat` of the largest.
  bool advance(State& state, double flat = 0) const;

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

/// A⁻¹ b to the precision of the entries, for a self-adjoint and positive A.
ErasedElement solve_positive(const char* call, const OperatorHandle& op, const ErasedElement& b);

}  // namespace tenspace::detail
