#include <cmath>

#include <tenspace/solvers/cg.hpp>

#include "operators/conjugate_gradients.hpp"
#include "solvers/iteration.hpp"

namespace tenspace::detail {
namespace {

/// A Rayleigh quotient or gain below this many epsilons times ‖A‖ indicates the null space.
constexpr double null_space_epsilons = 8;

class EquationMethod : public Method {
 public:
  EquationMethod(OperatorHandle op, ErasedElement b) : op_(std::move(op)), b_(std::move(b)) {}

  bool checks_always() const final { return true; }
  bool solves_equation() const final { return true; }

 protected:
  /// Residuals are relative to the right-hand side or, if that is 0, to the initial residual.
  void set_scale(double rhs_norm, double residual) { scale_ = rhs_norm == 0 ? residual : rhs_norm; }

  /// Whether a residual is small enough to consist of rounding errors alone.
  bool is_small(double residual) const {
    return residual <= std::sqrt(b_.space->epsilon()) * scale_;
  }

  OperatorHandle op_;
  ErasedElement b_;
  double scale_ = 0;
};

class Cg final : public EquationMethod {
 public:
  Cg(const OperatorHandle& op, const ErasedElement& b)
      : EquationMethod(op, b), recurrence_(op, b) {}

  void start(const ErasedElement& x, const std::vector<ErasedElement>& /*duals*/) override {
    state_ = recurrence_.start(x);
    set_scale(b_.norm(), state_.residual_norm);
    is_close_ = is_small(state_.residual_norm);
    if (is_close_ && scale_ > 0) state_.largest = scale_ / x.norm();  // since b is about A x
  }

  void transfer(Archive& archive) override {
    auto& [x, r, p, workspace, residual_norm, curvature, spread, largest] = state_;
    archive(scale_, is_close_, residual_norm, spread, largest);
    for (ErasedElement* array : {&x, &r, &p}) archive.array(*array, b_.space);
    if (archive.is_reading()) workspace = ErasedElement::empty(b_.space);
  }

  const ErasedElement& iterate() const override { return state_.x; }

  // For a singular A, the null-space component that rounding adds to the residual cannot be
  // removed. A step that tried would be unbounded.
  Outcome advance(Index /*most*/) override {
    if (!recurrence_.advance(state_, is_close_ ? null_space_epsilons * b_.space->epsilon() : 0))
      return is_close_ ? StopReason::stalled : StopReason::breakdown;
    is_close_ = is_close_ || is_small(state_.residual_norm);
    return 1;
  }

  ResidualNorm residual_norm() const override { return {state_.residual_norm, scale_}; }
  std::optional<double> merit(const ErasedElement& x) const override {
    set_residual(state_.workspace, *op_, x, b_);  // which is free between iterations
    return state_.workspace.norm();
  }
  void restart() override { recurrence_.restart(state_); }
  bool is_fused() const override { return recurrence_.is_fused(); }

 private:
  ConjugateGradients recurrence_;
  ConjugateGradients::State state_;
  bool is_close_ = false;
};

/// CGLS: conjugate gradients on A* A x = A* b, with r = b - A x and s = A* r.
class Cgn final : public EquationMethod {
  using Field = fusion::Field;

 public:
  Cgn(const OperatorHandle& op, const ErasedElement& b)
      : EquationMethod(op, b),
        adjoint_(adjoint_of(op)),
        Ap_(ErasedElement::empty(b.space)),
        next_direction_("cgn", [&](fusion::Trace& trace) {
          const Field x = trace.input(*op->domain);
          const Field p = trace.input(*op->domain);
          trace.output(*op->domain, x + trace.variable() * p);
          trace.output(*op->domain, trace.input(*op->domain) + trace.variable() * p);
        }) {}

  void start(const ErasedElement& x, const std::vector<ErasedElement>& /*duals*/) override {
    x_ = x;
    s_ = (*adjoint_)(b_);
    const double rhs_norm = s_.norm();
    op_norm_ = relative(rhs_norm, b_.norm());
    p_ = ErasedElement::empty(x.space);
    r_ = ErasedElement::empty(b_.space);
    restart();
    set_scale(rhs_norm, s_norm_);
  }

  void transfer(Archive& archive) override {
    archive(scale_, s_norm_, op_norm_);
    for (ErasedElement* array : {&x_, &s_, &p_}) archive.array(*array, op_->domain);
    archive.array(r_, op_->range);
  }

  void restart() override {
    set_residual(r_, *op_, x_, b_);
    adjoint_->apply(r_, s_);
    p_.assign(s_);
    s_norm_ = s_.norm();
  }

  const ErasedElement& iterate() const override { return x_; }

  Outcome advance(Index /*most*/) override {
    // Here A* r is only the rounding error of that product, which may lie in the null space of A.
    if (is_small(s_norm_) &&
        s_norm_ <= null_space_epsilons * b_.space->epsilon() * op_norm_ * r_.norm())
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
    set_residual(Ap_, *op_, x, b_);  // which is free between iterations
    return (*adjoint_)(Ap_).norm();
  }

 private:
  OperatorHandle adjoint_;
  ErasedElement x_;
  ErasedElement r_;
  ErasedElement s_;  // A* r
  ErasedElement p_;
  ErasedElement Ap_;
  double s_norm_ = 0;
  double op_norm_ = 0;  // a lower bound on ‖A‖
  fusion::Program next_direction_;
};

}  // namespace

SolverReport solve_by_cg(const ErasedElement& x, const OperatorHandle& op, const ErasedElement& b,
                         const CgOptions& options, const ErasedCallback& callback) {
  check_equation("cg", x, *op, b);
  require_fit("cg", "the operator's domain and range", *op->domain, *op->range);
  op->require_linear("cg");
  Cg method(op, b);
  return iterate("cg", method, x, partition_of_problem(x, {op}), stopping_of(options), callback);
}

SolverReport solve_by_cgn(const ErasedElement& x, const OperatorHandle& op, const ErasedElement& b,
                          const CgOptions& options, const ErasedCallback& callback) {
  check_equation("cgn", x, *op, b);
  op->require_linear("cgn");
  Cgn method(op, b);
  return iterate("cgn", method, x, partition_of_problem(x, {op}), stopping_of(options), callback);
}

}  // namespace tenspace::detail
