#include <cmath>

#include <tenspace/solvers/cg.hpp>

#include "fusion/program.hpp"
#include "solvers/krylov_method.hpp"

namespace tenspace::detail {
namespace {

/// CGLS: conjugate gradients on A* A x = A* b, with r = b - A x and s = A* r.
class Cgn final : public Method {
  using Field = fusion::Field;

 public:
  Cgn(const LinearSystem& system, const CgOptions& /*options*/)
      : op_(system.op),
        b_(system.b),
        adjoint_(adjoint_of(op_)),
        Ap_(ErasedElement::empty(b_.space)),
        normal_residual_(ErasedElement::empty(op_->domain)),
        next_direction_("cgn", [&](fusion::Trace& trace) {
          const Field x = trace.input(*op_->domain);
          const Field p = trace.input(*op_->domain);
          trace.output(*op_->domain, x + trace.variable() * p);
          trace.output(*op_->domain, trace.input(*op_->domain) + trace.variable() * p);
        }) {}

  void start(const ErasedElement& x, const std::vector<ErasedElement>& /*duals*/) override {
    x_ = x;
    s_ = (*adjoint_)(b_);
    const double rhs_norm = s_.norm();
    op_norm_ = relative(rhs_norm, b_.norm());
    p_ = ErasedElement::empty(x.space);
    r_ = ErasedElement::empty(b_.space);
    restart();
    scale_ = rhs_norm == 0 ? s_norm_ : rhs_norm;
  }

  void transfer(Archive& archive) override {
    archive(scale_, s_norm_, op_norm_);
    for (ErasedElement* array : {&x_, &s_, &p_}) archive.array(*array, op_->domain);
    archive.array(r_, op_->range);
  }

  void restart() override {
    krylov::set_residual(r_, *op_, x_, b_);
    adjoint_->apply(r_, s_);
    p_.assign(s_);
    s_norm_ = s_.norm();
  }

  const ErasedElement& iterate() const override { return x_; }

  Outcome advance(Index /*most*/) override {
    // Here A* r is only the rounding error of that product, which may lie in the null space of A.
    if (s_norm_ <= close_residual(b_.space->epsilon(), scale_) &&
        s_norm_ <= krylov::null_space_epsilons * b_.space->epsilon() * op_norm_ * r_.norm())
      return StopReason::stalled;
    op_->apply(p_, Ap_);
    const double Ap_norm = Ap_.norm();
    if (Ap_norm == 0) return StopReason::breakdown;
    op_norm_ = std::max(op_norm_, Ap_norm / s_norm_);

    // In exact arithmetic ⟨s, p⟩ = ‖s‖², but the textbook ‖s‖² diverges once rounding dominates.
    const double alpha = s_.dot(p_) / Ap_norm / Ap_norm;
    r_.lincomb(1, r_, -alpha, Ap_);
    adjoint_->apply(r_, s_);
    const double before = std::exchange(s_norm_, s_.norm());
    const double beta = math::square(s_norm_ / before);
    next_direction_.run(std::array{x_.values, p_.values, s_.values},
                        std::array{x_.values, p_.values}, std::array{alpha, beta});
    return 1;
  }

  ResidualNorm residual_norm() const override { return {s_norm_, scale_}; }
  std::optional<double> merit(const ErasedElement& x) const override {
    krylov::set_residual(Ap_, *op_, x, b_);  // which is free between iterations
    adjoint_->apply(Ap_, normal_residual_);
    return normal_residual_.norm();
  }
  bool checks_always() const override { return true; }
  bool solves_equation() const override { return true; }

 private:
  OperatorHandle op_;
  ErasedElement b_;
  OperatorHandle adjoint_;
  ErasedElement x_;
  ErasedElement r_;
  ErasedElement s_;  // A* r
  ErasedElement p_;
  ErasedElement Ap_;
  ErasedElement normal_residual_;  // of the point whose merit is asked for
  double scale_ = 0;
  double s_norm_ = 0;
  double op_norm_ = 0;  // a lower bound on ‖A‖
  fusion::Program next_direction_;
};

}  // namespace

SolverReport solve_by_cgn(const LinearSystem& system, const CgOptions& options,
                          const ErasedCallback& callback) {
  return solve_by<Cgn>("cgn", checked("cgn", system, false), options, callback);
}

}  // namespace tenspace::detail
