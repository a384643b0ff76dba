#include <cmath>

#include <tenspace/operators/operator_norm.hpp>

namespace tenspace::detail {

double norm_of_column(const std::vector<OperatorHandle>& column,
                      const OperatorNormOptions& options) {
  const char* const call = "operator_norm";
  require_within(call, "max_applications", static_cast<double>(options.max_applications), 2,
                 HUGE_VAL);
  require_within(call, "tolerance", options.tolerance, 0, HUGE_VAL);
  for (const OperatorHandle& op : column) op->require_linear(call);
  if (const auto known = column.size() == 1 ? column[0]->known_norm() : std::nullopt) return *known;

  std::vector<OperatorHandle> adjoints;
  std::vector<ErasedElement> images;
  for (const OperatorHandle& op : column) {
    adjoints.push_back(adjoint_of(op));
    images.push_back(ErasedElement::empty(op->range));
  }
  const ErasedSpace::Handle& domain = column[0]->domain;
  const ErasedElement x{domain, domain->random(options.seed)};
  double length = x.norm();
  double estimate = 0;

  // In a large space, a lone largest singular value takes this long to show.
  const double fewest_rounds = 2 * std::log2(static_cast<double>(domain->shape.size()));
  for (Index round = 0; round < options.max_applications / 2 && length > 0; ++round) {
    double gain = 0;
    for (std::size_t k = 0; k < column.size(); ++k) {
      column[k]->apply(1 / length, x.values, 0, images[k].values);
      gain = std::hypot(gain, images[k].norm());
    }
    if (!(gain > 0)) return gain;
    // Normalising twice keeps ‖A‖² from overflowing.
    for (std::size_t k = 0; k < column.size(); ++k)
      adjoints[k]->apply(1 / gain, images[k].values, k == 0 ? 0 : 1, x.values);
    length = x.norm();
    const double previous = std::exchange(estimate, length);
    const bool has_settled = std::abs(estimate - previous) <= options.tolerance * estimate;
    if (has_settled && static_cast<double>(round) >= fewest_rounds) break;
  }
  return estimate;
}

std::optional<double> norm_by(Norms norms, const OperatorNode& op) {
  if (!op.is_affine()) return {};
  const OperatorHandle linear = op.derivative();
  return norms == Norms::estimated ? norm_of_column({linear}) : linear->known_norm();
}

}  // namespace tenspace::detail
