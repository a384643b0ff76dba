#include <cmath>

#include <tenspace/operators/operator_norm.hpp>

#include "core/supervisor.hpp"

namespace tenspace::detail {

double stacked_operator_norm(const std::vector<OperatorHandle>& column,
                             const OperatorNormOptions& options) {
  const char* const call = "operator_norm";
  require_within(call, "max_applications", static_cast<double>(options.max_applications), 2,
                 HUGE_VAL);
  require_within(call, "tolerance", options.tolerance, 0, HUGE_VAL);
  for (const OperatorHandle& op : column) op->require_linear(call);
  if (const auto known = column.size() == 1 ? column[0]->known_norm() : std::nullopt) return *known;

  std::vector<OperatorHandle> adjoints;
  std::vector<ErasedElement> Ax;
  for (const OperatorHandle& op : column) {
    adjoints.push_back(adjoint_of(op));
    Ax.push_back(ErasedElement::empty(op->range));
  }
  const ErasedSpace::Handle& domain = column[0]->domain;
  const ErasedElement x{domain, domain->random(options.seed)};
  double x_norm = x.norm();
  double estimate = 0;

  // Power iteration on A* A. From a random start in a large space, an isolated largest singular
  // value takes this many iterations to dominate.
  const double min_iterations = 2 * std::log2(static_cast<double>(domain->shape.size()));
  for (Index iteration = 0; iteration < options.max_applications / 2 && x_norm > 0; ++iteration) {
    throw_if_interrupted(call);
    double Ax_norm = 0;
    for (std::size_t k = 0; k < column.size(); ++k) {
      column[k]->apply(1 / x_norm, x.values, 0, Ax[k].values);
      Ax_norm = std::hypot(Ax_norm, Ax[k].norm());
    }
    if (!(Ax_norm > 0)) return Ax_norm;
    // Normalising twice keeps ‖A‖² from overflowing.
    for (std::size_t k = 0; k < column.size(); ++k)
      adjoints[k]->apply(1 / Ax_norm, Ax[k].values, k == 0 ? 0 : 1, x.values);
    x_norm = x.norm();
    const double previous = std::exchange(estimate, x_norm);
    const bool has_converged = std::abs(estimate - previous) <= options.tolerance * estimate;
    if (has_converged && static_cast<double>(iteration) >= min_iterations) break;
  }
  return estimate;
}

std::optional<double> norm_by(Norms norms, const OperatorNode& op) {
  if (!op.is_affine()) return {};
  const OperatorHandle linear = op.derivative();
  return norms == Norms::estimated ? stacked_operator_norm({linear}) : linear->known_norm();
}

}  // namespace tenspace::detail
