#pragma once

#include <cstdint>

#include <tenspace/operators/operator.hpp>

namespace tenspace {

/// For `operator_norm`.
struct OperatorNormOptions {
  Index max_applications = 100;  ///< of the operator and of its adjoint together
  double tolerance = 1e-5;       ///< stops once the estimate changes by less than this share
  std::uint64_t seed = 0;        ///< of the start
};

namespace detail {

/// Whether a norm or a Lipschitz constant may come from the power method, or only from formulas.
enum class Norms { known, estimated };

/// The norm of x ↦ (A_0 x, A_1 x, ...).
double norm_of_column(const std::vector<OperatorHandle>& column,
                      const OperatorNormOptions& options = {});

/// The norm of the linear part, if the operator is affine and it can be had in this way.
std::optional<double> norm_by(Norms norms, const OperatorNode& op);

}  // namespace detail

/// sup ‖A x‖ / ‖x‖: exact where it is known, else an estimate from below by the power method.
/// Throws ValueError unless A is linear.
template <Mapping A>
double operator_norm(const A& op, const OperatorNormOptions& options = {}) {
  return detail::norm_of_column(std::vector{handle_of(op)}, options);
}

}  // namespace tenspace
