#pragma once

#include <cstdint>

#include <tenspace/operators/operator.hpp>

namespace tenspace {

/// Options of `operator_norm`.
struct OperatorNormOptions {
  Index max_applications = 100;  ///< of the operator and of its adjoint together
  double tolerance = 1e-5;       ///< on the relative change of the estimate
  std::uint64_t seed = 0;        ///< of the random starting vector
};

namespace detail {

/// Whether a norm or a Lipschitz constant may come from power iteration, or only from closed forms.
enum class Norms { known, estimated };

/// The norm of x ↦ (A_0 x, A_1 x, ...).
double stacked_operator_norm(const std::vector<OperatorHandle>& column,
                             const OperatorNormOptions& options = {});

/// The norm of the linear part, if the operator is affine and `norms` allows a way to find it.
std::optional<double> norm_by(Norms norms, const OperatorNode& op);

}  // namespace detail

/// The operator norm sup ‖A x‖ / ‖x‖: exact where it has a closed form, else an estimate from below
/// by power iteration on A* A. Throws ValueError unless A is linear.
template <Mapping A>
double operator_norm(const A& op, const OperatorNormOptions& options = {}) {
  return detail::stacked_operator_norm(std::vector{handle_of(op)}, options);
}

}  // namespace tenspace
