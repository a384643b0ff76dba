#pragma once

// Conjugate gradients, for a linear system (CG) and for least squares (CGLS).

#include <tenspace/operators/operator.hpp>
#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

namespace tenspace {

/// Options of `cg` and `cgn`.
struct CgOptions {
  Index max_iterations = 1000;

  /// Stops at ‖b - A x‖ ≤ tolerance ‖b‖, or for `cgn` at ‖A*(b - A x)‖ ≤ tolerance ‖A* b‖.
  double tolerance = 0;

  SolverState* state = nullptr;  ///< to resume from and to save to, if not null
};

namespace detail {

SolverReport solve_by_cg(const ErasedElement& x, const OperatorHandle& op, const ErasedElement& b,
                         const CgOptions& options, const ErasedCallback& callback);
SolverReport solve_by_cgn(const ErasedElement& x, const OperatorHandle& op, const ErasedElement& b,
                          const CgOptions& options, const ErasedCallback& callback);

}  // namespace detail

/// Solves A x = b by conjugate gradients (CG), for an A that is positive and self-adjoint in the
/// space's inner product.
template <class T, class Exec, class Callback = detail::NoCallback>
SolverReport cg(const Element<T, Exec>& x, const Operator<T, Exec>& op, const Element<T, Exec>& b,
                const CgOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_cg(detail::erased(x), handle_of(op), detail::erased(b), options,
                             detail::erased_callback<T, Exec>(callback));
}

/// Minimises ‖A x - b‖ by conjugate gradients on the normal equations (CGLS, or CGNR).
template <class T, class Exec, class RangeT, class Callback = detail::NoCallback>
SolverReport cgn(const Element<T, Exec>& x, const Operator<T, Exec, RangeT>& op,
                 const std::type_identity_t<Element<RangeT, Exec>>& b,
                 const CgOptions& options = {}, Callback&& callback = {}) {
  return detail::solve_by_cgn(detail::erased(x), handle_of(op), detail::erased(b), options,
                              detail::erased_callback<T, Exec>(callback));
}

}  // namespace tenspace
