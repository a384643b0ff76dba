// Paige and Saunders's LSQR: Golub-Kahan bidiagonalisation, and a QR factorisation by Givens
// rotations. Damping stacks λ I below A, so that the method can begin again from any x. The vectors
// u and v are stored before they are normalised, and w and x join the passes of the two products,
// so an iteration moves 11 arrays.

#include <tenspace/solvers/lsqr.hpp>

#include "solvers/krylov_method.hpp"

namespace tenspace::detail {
namespace {

/// All that outlasts an iteration.
struct LsqrState {
  double alpha;    // the norm of v
  double beta;     // that of u
  double rho;      // the next diagonal entry, before its rotation
  double phi;      // the norm of the stacked residual
  double theta;    // the factor of the last direction in the next
  double largest;  // of the columns' norms: at most ‖A‖
};

struct LsqrScalars : Batch {
  LsqrState state;
  Vector<double, 2> squares;
  Vector<double, 2> factors;  // of a product, and of the vector that it is added to
  double step;
};

struct LsqrLeftStep {
  double close;
  double rounding;

  TENSPACE_INLINE void operator()(LsqrScalars& s) const {
    const auto& [alpha, beta, rho, phi, theta, largest] = s.state;
    // Here A* r is only the rounding error of that product, which may lie in the null space of A.
    const double gain = math::absolute(rho);
    if (gain == 0 || (s.unit * phi * gain <= close && gain <= rounding * largest))
      return s.break_down();
    s.factors = {{1 / alpha, -alpha / beta}};
    s.squares = {};
  }
};

/// Leaves `rho` and `theta` without their factor, the next alpha.
struct LsqrRotation {
  TENSPACE_INLINE void operator()(LsqrScalars& s) const {
    auto& [alpha, beta, rho, phi, theta, largest] = s.state;
    beta = math::sqrt(s.squares[0] + s.squares[1]);
    s.factors = {{beta > 0 ? 1 / beta : 0, -beta / alpha}};
    largest = math::maximum(largest, math::hypot(alpha, beta));
    const double diagonal = math::hypot(rho, beta);
    const double cosine = rho / diagonal;
    const double sine = beta / diagonal;
    s.step = cosine * phi / diagonal;
    rho = -cosine, theta = -sine / diagonal;
    phi *= sine;
  }
};

struct LsqrResidual {
  TENSPACE_INLINE void operator()(LsqrScalars& s) const {
    auto& [alpha, beta, rho, phi, theta, largest] = s.state;
    alpha = math::sqrt(s.squares[0]);
    rho *= alpha, theta *= alpha;
    s.finish_iteration(phi * math::absolute(rho));
  }
};

/// It works in inner products without the weights' constants, in which the adjoint is `ratio_` A*,
/// and the damping is √`ratio_` λ.
class Lsqr final : public KrylovMethod {
  using Scalars = LsqrScalars;

 public:
  Lsqr(const LinearSystem& system, const LsqrOptions& options)
      : KrylovMethod("lsqr", system, Needs::nothing, sizeof(Scalars)),
        adjoint_(adjoint_of(system.op)),
        ratio_(system.op->domain->weight / system.op->range->weight),
        damping_(options.damping),
        range_(is_square(*system.op) ? system.op->domain : system.op->range),
        u_(range_),
        Av_(range_),
        v_(system.op->domain),
        w_(system.op->domain),
        Au_(system.op->domain) {
    if (damping_ > 0) lower_u_ = ScaledVector(system.op->domain);
  }

  void start(const ErasedElement& x, const std::vector<ErasedElement>& duals) override {
    KrylovMethod::start(x, duals);
    adjoint_.op->apply(system_.b, Au_.element);
    const double size = Au_.element.norm();
    scale_ = size == 0 ? residual_ : size;
  }

  void transfer(Archive& archive) override {
    transfer_common(archive, &s_.state.alpha, &s_.state.largest + 1);
    transfer_vector(archive, u_, range_);
    for (ScaledVector* vector : {&v_, &w_}) transfer_vector(archive, *vector, system_.A.op->domain);
    bool is_damped = damping_ > 0;
    archive(is_damped);
    ScaledVector unused;  // by a warm start without damping
    if (is_damped) transfer_vector(archive, damping_ > 0 ? lower_u_ : unused, system_.A.op->domain);
    adjoint_.factor = ratio_ * system_.A.factor;
  }

  std::optional<double> merit(const ErasedElement& x) const override {
    algebra_.set_residual(Av_.element, system_.A, x, system_.b);
    adjoint_.op->apply(Av_.element, Au_.element);
    Au_.element.lincomb(1, Au_.element, -damping_ * damping_, x);
    return Au_.element.norm();
  }

  bool is_singular(const ErasedElement& /*best*/, Index /*iterations*/) const override {
    return false;
  }

 private:
  /// Then the vectors of both sides can share a pass.
  static bool is_square(const OperatorNode& op) {
    return op.domain->has_type_of(*op.range) && op.domain->equals(*op.range);
  }

  double plain_damping() const { return std::sqrt(ratio_) * damping_; }

  double residual_unit() const override {
    return krylov::norm_unit(*v_.element.space) / system_.residual_factor / adjoint_.factor;
  }

  double begin() override {
    const ErasedElement& x = system_.x.element;
    algebra_.set_residual(u_.element, system_.A, x, system_.b);
    double size = u_.element.norm();
    if (damping_ > 0) {
      lower_u_.element.lincomb(-plain_damping(), x, 0, x);
      size = std::hypot(size, damping_ * x.norm());
    }
    system_.normalize(u_, size);
    if (damping_ > 0) krylov::rescale(lower_u_.element, system_.residual_factor);
    const double beta = size / system_.residual_unit();

    if (system_.A.factor == 0) {
      const double gain = ratio_ * krylov::plain_norm((*adjoint_.op)(u_.element));
      system_.A.factor = krylov::normalizer(std::max(gain, plain_damping()));
      adjoint_.factor = ratio_ * system_.A.factor;
      s_.state.largest = 0;
    }
    s_.factors = {{beta > 0 ? 1 / beta : 0, 0}};
    algebra_.upload(sizeof s_);
    for (const ScaledVector& vector : {v_, w_}) vector.element.lincomb(0, x, 0, x);
    update_v();
    algebra_.download(sizeof s_);
    const double alpha = std::sqrt(s_.squares[0]);
    s_.state = {alpha, beta, alpha, beta, 0, s_.state.largest};
    return residual_unit() * alpha * beta;
  }

  void update_v() {
    std::vector<krylov::Summand> terms{{&s_.factors[1], v_}};
    if (damping_ > 0)
      terms.emplace_back(system_.A.factor * plain_damping(), &s_.factors[0], lower_u_);
    algebra_.add_product(v_, std::move(terms), &s_.factors[0], adjoint_, u_, Au_);
    algebra_.dot(&s_.squares[0], v_, v_);
  }

  void enqueue(Index /*step*/) override {
    const double epsilon = system_.b.space->epsilon();
    algebra_.then<Scalars>(LsqrLeftStep{close_residual(epsilon, scale_),
                                        damping_ > 0 ? 0 : krylov::null_space_epsilons * epsilon});
    algebra_.add_product(u_, {{&s_.factors[1], u_}}, &s_.factors[0], system_.A, v_, Av_);
    algebra_.dot(&s_.squares[0], u_, u_);
    algebra_.combine(w_, {{&s_.factors[0], v_}, {&s_.state.theta, w_}});
    if (damping_ > 0) {
      algebra_.combine(lower_u_, {{system_.A.factor * plain_damping(), &s_.factors[0], v_},
                                  {&s_.factors[1], lower_u_}});
      algebra_.dot(&s_.squares[1], lower_u_, lower_u_);
    }
    algebra_.then<Scalars>(LsqrRotation{});

    update_v();
    algebra_.combine(system_.x, {system_.x, {system_.step_unit(), &s_.step, w_}});
    algebra_.then<Scalars>(LsqrResidual{});
  }

  std::optional<StopReason> after_breakdown() const override { return StopReason::stalled; }
  const ErasedElement& workspace() const override { return Av_.element; }

  Scalars& s_ = algebra_.scalars<Scalars>();
  krylov::ScaledOperator adjoint_;
  double ratio_;
  double damping_;
  ErasedSpace::Handle range_;
  ScaledVector u_;
  ScaledVector Av_;
  ScaledVector v_;
  ScaledVector w_;        // the direction
  ScaledVector Au_;       // A* u
  ScaledVector lower_u_;  // the part of u beside λ I
};

}  // namespace

SolverReport solve_by_lsqr(const LinearSystem& system, const LsqrOptions& options,
                           const ErasedCallback& callback) {
  require_within("lsqr", "the damping", options.damping, 0, HUGE_VAL);
  return solve_by<Lsqr>("lsqr", checked("lsqr", system, false), options, callback);
}

}  // namespace tenspace::detail
