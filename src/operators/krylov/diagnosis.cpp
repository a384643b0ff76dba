#include "operators/krylov/diagnosis.hpp"

#include <cmath>

#include <tenspace/operators/checks.hpp>
#include <tenspace/operators/diagonal.hpp>

#include "operators/krylov/system.hpp"

namespace tenspace::detail {
namespace {

/// `x`, scaled in place to entries of about 1.
ErasedElement normalized(const ErasedElement& x) {
  krylov::rescale(x, krylov::normalizer(x.space->largest_modulus(x.values)));
  return x;
}

ErasedElement probe(const ErasedSpace::Handle& space, std::uint64_t seed) {
  return {space, space->random(seed)};
}

/// The cosine of the angle between two elements, whose sizes may differ by any factor.
double cosine(const ErasedElement& a, const ErasedElement& b) {
  const ErasedElement u = normalized(a.copy());
  const ErasedElement v = normalized(b.copy());
  return u.dot(v) / u.norm() / v.norm();
}

/// Two random directions meet at a cosine of about 1 over this.
double root_of_dimension(const ErasedSpace& space) {
  return std::sqrt(static_cast<double>(space.shape.size()));
}

}  // namespace

double asymmetry(const OperatorNode& op) {
  const ErasedElement u = probe(op.domain, 1);
  const ErasedElement v = probe(op.domain, 2);
  const ErasedElement Au = op(u);
  const ErasedElement Av = op(v);
  const double scale = krylov::normalizer(krylov::plain_norm(Au));
  for (const ErasedElement& image : {Au, Av}) krylov::rescale(image, scale);
  return root_of_dimension(*op.domain) *
         relative(std::abs(u.dot(Av) - Au.dot(v)), u.norm() * Av.norm() + Au.norm() * v.norm());
}

bool is_complex_linear(const OperatorNode& op) {
  const complex<double> i(0, 1);
  const ErasedElement v = probe(op.domain, 1);
  const ErasedElement gap = op((*scaling_by(op.domain, i))(v));
  const double size = gap.norm();
  op.apply(-i, v.values, 1, gap.values);
  return !(gap.norm() > std::sqrt(op.domain->epsilon()) * size);
}

bool is_rounding_error(const OperatorNode& op, const ErasedElement& x, const ErasedElement& r) {
  const ErasedElement v = probe(op.domain, 1);
  return r.norm() <= 4 * op.domain->epsilon() * (op(v).norm() / v.norm()) * x.norm();
}

bool is_orthogonal_to_range(const OperatorNode& op, const ErasedElement& r) {
  const double bound = 16 * op.domain->epsilon() / root_of_dimension(*r.space);
  return std::abs(cosine(r, op(probe(op.domain, 1)))) <= bound &&
         std::abs(cosine(r, op(probe(op.domain, 2)))) <= bound;
}

bool has_null_vector(const OperatorNode& op, const OperatorNode* preconditioner,
                     const std::function<bool(const ErasedElement&)>& reduce) {
  // With M, so that a system that is only badly scaled does not count.
  const auto image_of = [&](const ErasedElement& e) {
    return preconditioner != nullptr ? (*preconditioner)(op(e)) : op(e);
  };
  const double epsilon = op.domain->epsilon();
  const ErasedElement e = probe(op.domain, 1);
  // Rounding the entries of A moves an eigenvalue by up to epsilon, and as a rule by less. In
  // single precision a fine grid alone gives eigenvalues that small, so there only the rule counts.
  const double least_rayleigh_quotient =
      std::min(epsilon, std::max(4 * epsilon / root_of_dimension(*op.domain), 1e-10));
  const double norm = image_of(e).norm() / e.norm();
  for (bool goes_on = std::isnormal(norm); goes_on;) {
    goes_on = reduce(e);
    const ErasedElement image = image_of(normalized(e));
    const double gain = image.norm() / e.norm() / norm;
    if (gain == 0 || (gain <= std::sqrt(epsilon) &&
                      gain * std::abs(cosine(e, image)) <= least_rayleigh_quotient))
      return true;
    goes_on = goes_on && std::isfinite(gain);
  }
  return false;
}

}  // namespace tenspace::detail
