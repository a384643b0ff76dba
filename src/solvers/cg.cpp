#include <tenspace/solvers/cg.hpp>

#include "operators/conjugate_gradients.hpp"
#include "solvers/iteration.hpp"

namespace tenspace::detail {
namespace {

class Cg final : public MethodWith<ConjugateGradients::State> {
 public:
  Cg(const OperatorHandle& op, const ErasedElement& b) : recurrence_(op, b), b_(b) {}

  void start(const ErasedElement& x) override { state_ = recurrence_.start(x); }
  const ErasedElement& iterate() const override { return state_.x; }
  Outcome advance(Index /*most*/) override {
    return recurrence_.advance(state_) ? Outcome(1) : StopReason::breakdown;
  }
  double residual() const override { return state_.residual_norm; }

  std::optional<double> reference() const override {
    const double size = b_.norm();
    return size == 0 ? residual() : size;
  }

  bool has_first_residual() const override { return true; }
  bool updates_residual() const override { return true; }
  void restart() override { recurrence_.restart(state_); }
  double true_residual() const override { return recurrence_.true_residual(state_); }
  bool is_fused() const override { return recurrence_.is_fused(); }

 private:
  ConjugateGradients recurrence_;
  ErasedElement b_;
};

struct CgnState {
  ErasedElement x;
  ErasedElement descent;  ///< A* of the residual
  ErasedElement direction;
  ErasedElement residual;
  ErasedElement Ap;
  double descent_norm = 0;
};

class Cgn final : public MethodWith<CgnState> {
  using Field = fusion::Field;

 public:
  Cgn(OperatorHandle op, ErasedElement b)
      : op_(std::move(op)),
        adjoint_(adjoint_of(op_)),
        b_(std::move(b)),
        next_direction_("cgn", [&](fusion::Trace& trace) {
          const Field x = trace.input(*op_->domain);
          const Field p = trace.input(*op_->domain);
          trace.output(*op_->domain, x + trace.variable() * p);
          trace.output(*op_->domain, trace.input(*op_->domain) + trace.variable() * p);
        }) {}

  void start(const ErasedElement& x) override {
    const auto empty = ErasedElement::empty;
    state_ = {x, empty(x.space), empty(x.space), empty(b_.space), empty(b_.space)};
    restart();
  }

  void restart() override {
    set_residual(state_.residual, *op_, state_.x, b_);
    adjoint_->apply(state_.residual, state_.descent);
    state_.direction.assign(state_.descent);
    state_.descent_norm = state_.descent.norm();
  }

  const ErasedElement& iterate() const override { return state_.x; }

  Outcome advance(Index /*most*/) override {
    auto& [x, descent, p, r, Ap, descent_norm] = state_;
    require_duals("cgn", {&r, 1}, {op_});
    op_->apply(p, Ap);
    const double gain = Ap.norm();
    if (gain == 0) return StopReason::breakdown;

    // In exact arithmetic this product is ‖descent‖², but that would diverge once rounding
    // dominates.
    const double alpha = descent.dot(p) / gain / gain;
    r.lincomb(1, r, -alpha, Ap);
    adjoint_->apply(r, descent);
    const double before = std::exchange(descent_norm, descent.norm());
    next_direction_.run(std::array{x.values, p.values, descent.values},
                        std::array{x.values, p.values},
                        std::array{alpha, math::square(descent_norm / before)});
    return 1;
  }

  double residual() const override { return state_.descent_norm; }

  std::optional<double> reference() const override {
    const double size = (*adjoint_)(b_).norm();
    return size == 0 ? residual() : size;
  }

  bool has_first_residual() const override { return true; }
  bool updates_residual() const override { return true; }

  double true_residual() const override {
    set_residual(state_.Ap, *op_, state_.x, b_);
    return (*adjoint_)(state_.Ap).norm();
  }

 private:
  OperatorHandle op_;
  OperatorHandle adjoint_;
  ErasedElement b_;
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
