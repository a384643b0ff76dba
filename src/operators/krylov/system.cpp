#include "operators/krylov/system.hpp"

#include <cmath>

namespace tenspace::detail::krylov {

System::System(const char* call, const OperatorHandle& op, ErasedElement rhs,
               const OperatorHandle& preconditioner, std::size_t scalar_bytes)
    : algebra(call, *op->domain, scalar_bytes), A(op), b(std::move(rhs)) {
  if (preconditioner) M.emplace(preconditioner);
}

double System::set_residual(const ScaledVector& r) {
  algebra.set_residual(r.element, A, x.element, b);
  const double norm = r.element.norm();
  normalize(r, norm);
  return norm;
}

void System::normalize(const ScaledVector& r, double norm) {
  residual_factor = normalizer(norm / norm_unit(*b.space));
  rescale(r.element, residual_factor);
}

const ScaledVector& System::preconditioned(const ScaledVector& r, ScaledVector& workspace) {
  if (!M) return r;
  algebra.apply(*M, r, workspace);
  return workspace;
}

void rescale(const ErasedElement& x, double factor) {
  const int exponent = std::ilogb(factor);
  const int first = std::abs(exponent) > 100 ? exponent / 2 : 0;
  for (const int part : {first, exponent - first}) {
    if (part != 0) x.lincomb(std::ldexp(1, part), x, 0, x);
  }
}

}  // namespace tenspace::detail::krylov
