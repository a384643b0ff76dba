#pragma once

// Randomized tests of a linear system, by which a solver that has failed can name the cause. They
// are seeded, and need no adjoint.

#include <functional>

#include <tenspace/operators/detail/operator_node.hpp>

namespace tenspace::detail {

/// An estimate of ‖A - A*‖ / ‖A‖ in the Frobenius norm.
double asymmetry(const OperatorNode& op);

/// Whether A(i x) = i A(x).
bool is_complex_linear(const OperatorNode& op);

/// Whether the residual `r` is no larger than the rounding error of A x.
bool is_rounding_error(const OperatorNode& op, const ErasedElement& x, const ErasedElement& r);

/// Whether no A x can reduce the residual `r` at all.
bool is_orthogonal_to_range(const OperatorNode& op, const ErasedElement& r);

/// Whether A has a null vector to working precision. From a random start, `reduce(e)` must take
/// some steps towards A e = 0, which is consistent, and return whether more would help. What
/// remains of e is tested. `preconditioner` may be null.
bool has_null_vector(const OperatorNode& op, const OperatorNode* preconditioner,
                     const std::function<bool(const ErasedElement&)>& reduce);

}  // namespace tenspace::detail
