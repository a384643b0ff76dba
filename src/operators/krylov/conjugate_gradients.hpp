#pragma once

// The recurrence of preconditioned conjugate gradients, for the solver and for functionals that
// invert an operator. An iteration moves 10 arrays: 2 for A p, 3 for r, and 5 for x and p.

#include "operators/krylov/system.hpp"

namespace tenspace::detail::krylov {

class ConjugateGradients {
 public:
  struct Scalars : Batch {
    double curvature;  ///< ⟨p, A p⟩
    double rr;         ///< ⟨r, r⟩
    double rz;         ///< ⟨r, M r⟩
    double next_rz;
    double alpha;
    double beta;

    // For a singular A, the null-space component that rounding adds to the residual cannot be
    // removed, and a step that tried would be unbounded. These detect that.

    double spread;   ///< ⟨p, M⁻¹ p⟩ / ⟨r, M r⟩
    double largest;  ///< the largest Rayleigh quotient so far, unscaled: at most ‖M A‖
    double close;    ///< the residual norm below which it may be mere rounding error
    bool is_close;   ///< whether it has been
  };

  explicit ConjugateGradients(System& system);

  /// Starts afresh from x, and returns the residual's norm.
  double restart();

  /// Continues from an unscaled residual and direction.
  void resume(const ErasedElement& residual, double norm, const ErasedElement& direction);

  /// Unscaled copies of the residual and the direction.
  std::array<ErasedElement, 2> unscaled() const;

  void enqueue_iteration();

  /// Free between iterations.
  const ErasedElement& workspace() const { return q_.element; }

 private:
  const ScaledVector& measure_residual();

  System& system_;
  Scalars& s_;
  ScaledVector r_;
  ScaledVector p_;
  ScaledVector q_;  // A p, and then M r
};

/// A⁻¹ b to the precision of the entries, for a self-adjoint, positive definite A.
ErasedElement solve_positive_definite(const char* call, const OperatorHandle& op,
                                      const ErasedElement& b);

}  // namespace tenspace::detail::krylov
