#include "operators/krylov/conjugate_gradients.hpp"

#include <cmath>

#include "core/supervisor.hpp"

namespace tenspace::detail::krylov {
namespace {

using CgScalars = ConjugateGradients::Scalars;

struct CgStepLength {
  double factor;  // of M A
  double epsilon;

  TENSPACE_INLINE void operator()(CgScalars& s) const {
    const double rayleigh_quotient = math::absolute(s.curvature / s.rz) / s.spread / factor;
    if (s.curvature == 0 || s.rz == 0 ||
        (s.is_close && rayleigh_quotient < null_space_epsilons * epsilon * s.largest))
      return s.break_down();
    s.largest = math::maximum(s.largest, rayleigh_quotient);
    s.alpha = s.rz / s.curvature;
  }
};

struct CgConjugation {
  bool is_preconditioned;

  TENSPACE_INLINE void operator()(CgScalars& s) const {
    const double rz = is_preconditioned ? s.next_rz : s.rr;
    s.beta = rz / s.rz;
    s.rz = rz;
    s.spread = 1 + math::absolute(s.beta) * s.spread;
    s.finish_iteration(math::sqrt(s.rr));
    s.is_close = s.is_close || s.residuals[s.now] <= s.close;
  }
};

}  // namespace

ConjugateGradients::ConjugateGradients(System& system)
    : system_(system),
      s_(system.algebra.scalars<Scalars>()),
      r_(system.A.op->domain),
      p_(system.A.op->domain),
      q_(system.A.op->domain) {}

const ScaledVector& ConjugateGradients::measure_residual() {
  system_.algebra.upload(sizeof s_);
  const ScaledVector& z = system_.preconditioned(r_, q_);
  system_.algebra.dot(&s_.rz, r_, z);
  system_.algebra.download(sizeof s_);
  return z;
}

double ConjugateGradients::restart() {
  const double norm = system_.set_residual(r_);
  system_.algebra.combine(p_, {measure_residual()});
  system_.algebra.flush();
  s_.spread = 1;
  return norm;
}

void ConjugateGradients::resume(const ErasedElement& residual, double norm,
                                const ErasedElement& direction) {
  r_.element.assign(residual);
  system_.normalize(r_, norm);
  const double factor = measure_residual().factor;
  p_.element.assign(direction);
  rescale(p_.element, system_.residual_factor * factor);
}

std::array<ErasedElement, 2> ConjugateGradients::unscaled() const {
  std::array copies{r_.element.copy(), p_.element.copy()};
  rescale(copies[0], 1 / system_.residual_factor);
  rescale(copies[1], 1 / system_.residual_factor / (system_.M ? system_.M->factor : 1));
  return copies;
}

void ConjugateGradients::enqueue_iteration() {
  auto& [algebra, A, M, b, x, residual_factor] = system_;
  algebra.apply(A, p_, q_);
  algebra.dot(&s_.curvature, q_, p_);
  algebra.then<Scalars>(CgStepLength{A.factor * (M ? M->factor : 1), b.space->epsilon()});

  algebra.combine(r_, {r_, {-1, &s_.alpha, q_}});
  algebra.dot(&s_.rr, r_, r_);
  const ScaledVector& z = system_.preconditioned(r_, q_);
  if (M) algebra.dot(&s_.next_rz, r_, z);
  algebra.then<Scalars>(CgConjugation{M.has_value()});

  algebra.combine(x, {x, {system_.step_unit(), &s_.alpha, p_}});
  algebra.combine(p_, {z, {&s_.beta, p_}});
}

ErasedElement solve_positive_definite(const char* call, const OperatorHandle& op,
                                      const ErasedElement& b) {
  System system(call, op, b, nullptr, sizeof(CgScalars));
  system.start(ErasedElement::zero(b.space));
  ConjugateGradients method(system);
  auto& s = system.algebra.scalars<CgScalars>();
  double residual = method.restart();
  const double tolerance = b.space->epsilon() * residual;
  s.unit = system.residual_unit();
  system.algebra.upload(sizeof s);
  system.algebra.set_iteration(0);
  for (Index left = 100 + 10 * b.space->shape.size(); residual > tolerance; --left) {
    throw_if_interrupted(call);
    method.enqueue_iteration();
    system.algebra.download(sizeof s);
    if (left == 0 || s.has_broken_down || s.curvature < 0) {
      throw LinAlgError(std::string(call) +
                        ": the operator is not positive, or too close to singular");
    }
    residual = s.residuals[0];
  }
  const ErasedElement& x = system.x.element;
  if (!std::isfinite(residual)) x.lincomb(math::not_a_number<double>, x, 0, x);
  return x;
}

}  // namespace tenspace::detail::krylov
