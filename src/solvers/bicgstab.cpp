// Van der Vorst's BiCGStab, preconditioned on the right. The next ρ comes from the inner products
// of s and t, so that x, r and p share one pass, and an iteration moves 17 arrays.

#include <tenspace/math/complex.hpp>
#include <tenspace/solvers/bicgstab.hpp>

#include "solvers/krylov_method.hpp"

namespace tenspace::detail {
namespace {

using krylov::Complex;

struct BicgstabScalars : Batch {
  Complex rho;  // ⟨r, shadow⟩
  Complex v_shadow;
  Complex s_shadow;
  Complex t_shadow;
  Complex s_t;
  Complex alpha;
  Complex omega;
  Complex beta;
  Complex beta_omega;
  double t_t;
  double r_r;
};

struct BicgStep {
  double epsilon;

  // The shadow and A have sizes near 1, and so has an α that is not rounding error.
  TENSPACE_INLINE void operator()(BicgstabScalars& s) const {
    if (s.rho == Complex(0) ||
        math::absolute(s.v_shadow) <= epsilon * epsilon * math::absolute(s.rho))
      return s.break_down();
    s.alpha = math::divide(s.rho, s.v_shadow);
  }
};

struct StabilizingStep {
  TENSPACE_INLINE void operator()(BicgstabScalars& s) const {
    s.omega = s.t_t == 0 ? Complex(0) : math::divide(s.s_t, s.t_t);
    const bool goes_on = s.omega != Complex(0);  // or else the next iteration breaks down
    s.rho = goes_on ? s.s_shadow - s.omega * s.t_shadow : Complex(0);
    s.beta_omega = math::divide(s.rho, s.v_shadow);
    s.beta = goes_on ? math::divide(s.beta_omega, s.omega) : Complex(0);
  }
};

struct BicgstabResidual {
  TENSPACE_INLINE void operator()(BicgstabScalars& s) const {
    s.finish_iteration(math::sqrt(s.r_r));
  }
};

class Bicgstab final : public KrylovMethod {
  using Scalars = BicgstabScalars;

 public:
  Bicgstab(const LinearSystem& system, const BicgstabOptions& /*options*/)
      : KrylovMethod("bicgstab", system, Needs::nothing, sizeof(Scalars)),
        is_complex_(has_complex_scalars()) {
    for (ScaledVector* vector : {&r_, &shadow_, &p_, &v_, &t_})
      *vector = ScaledVector(system.op->domain);
    if (system_.M) Mp_ = ScaledVector(system.op->domain), Ms_ = ScaledVector(system.op->domain);
  }

  bool is_judged_by_residual() const override { return true; }

  void transfer(Archive& archive) override {
    transfer_common(archive, &s_.rho.real(), &s_.rho.real() + 2);
    for (ScaledVector* vector : {&r_, &shadow_, &p_})
      transfer_vector(archive, *vector, system_.A.op->domain);
  }

 private:
  krylov::ScalarAt at(const Complex& scalar) const { return {&scalar, is_complex_}; }

  double begin() override {
    const double norm = system_.set_residual(r_);
    algebra_.combine(shadow_, {r_});
    algebra_.combine(p_, {r_});
    s_.rho = math::square(norm / system_.residual_unit());
    return norm;
  }

  // The half step's residual s takes the place of r.
  void enqueue(Index /*step*/) override {
    const ScaledVector& Mp = system_.preconditioned(p_, Mp_);
    algebra_.apply(system_.A, Mp, v_);
    algebra_.dot(at(s_.v_shadow), v_, shadow_);
    algebra_.then<Scalars>(BicgStep{system_.b.space->epsilon()});

    algebra_.combine(r_, {r_, {-1, &s_.alpha, v_}});
    const ScaledVector& Ms = system_.preconditioned(r_, Ms_);
    algebra_.apply(system_.A, Ms, t_);
    algebra_.dot(&s_.t_t, t_, t_);
    algebra_.dot(at(s_.s_t), r_, t_);
    algebra_.dot(at(s_.t_shadow), t_, shadow_);
    algebra_.dot(at(s_.s_shadow), r_, shadow_);
    algebra_.then<Scalars>(StabilizingStep{});

    const double unit = system_.step_unit();
    algebra_.combine(system_.x, {system_.x, {unit, &s_.alpha, Mp}, {unit, &s_.omega, Ms}});
    algebra_.combine(r_, {r_, {-1, &s_.omega, t_}});
    algebra_.dot(&s_.r_r, r_, r_);
    algebra_.combine(p_, {r_, {&s_.beta, p_}, {-1, &s_.beta_omega, v_}});
    algebra_.then<Scalars>(BicgstabResidual{});
  }

  const ErasedElement& workspace() const override { return t_.element; }

  Scalars& s_ = algebra_.scalars<Scalars>();
  bool is_complex_;
  ScaledVector r_;
  ScaledVector shadow_;
  ScaledVector p_;
  ScaledVector v_;  // A M p
  ScaledVector t_;  // A M s
  ScaledVector Mp_;
  ScaledVector Ms_;
};

}  // namespace

SolverReport solve_by_bicgstab(const LinearSystem& system, const BicgstabOptions& options,
                               const ErasedCallback& callback) {
  return solve_by<Bicgstab>("bicgstab", checked("bicgstab", system), options, callback);
}

}  // namespace tenspace::detail
