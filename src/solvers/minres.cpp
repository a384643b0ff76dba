// Paige and Saunders's MINRES: the Lanczos process, and a QR factorisation of its tridiagonal
// matrix by Givens reflections. The Lanczos vectors u and v = M u are stored before they are
// normalised, which saves a pass, so an iteration moves 12 arrays. With M, the recurrence gives the
// residual's norm under M, so the residual itself is updated too.

#include <tenspace/solvers/minres.hpp>

#include "solvers/krylov_method.hpp"

namespace tenspace::detail {
namespace {

/// All that outlasts an iteration.
struct MinresState {
  double beta;  // the norm of u
  double previous_beta;
  double cosine;
  double sine;
  double delta;    // the next column of the factor, after the reflections so far
  double epsilon;  // and the entry above that
  double phi;      // the residual's norm under M
  double largest;  // of the columns' norms: at most ‖M A‖
};

struct MinresScalars : Batch {
  MinresState state;
  double alpha;
  double square;
  Vector<double, 3> to_u;  // the factors of A v, u and the previous u
  Vector<double, 3> to_w;  // of v, w and the previous w
  Vector<double, 2> to_r;  // of r and the next u
  double step;
};

struct LanczosStep {
  TENSPACE_INLINE void operator()(MinresScalars& s) const {
    const double beta = s.state.beta;
    s.alpha = s.alpha / beta / beta;
    s.to_u = {
        {1 / beta, -s.alpha / beta, s.state.previous_beta > 0 ? -beta / s.state.previous_beta : 0}};
  }
};

struct MinresReflection {
  double rounding;
  bool gives_residual;

  TENSPACE_INLINE void operator()(MinresScalars& s) const {
    auto& [beta, previous_beta, cosine, sine, delta, epsilon, phi, largest] = s.state;
    const double next_beta = math::sqrt(s.square);
    const double above = cosine * delta + sine * s.alpha;
    const double diagonal = sine * delta - cosine * s.alpha;
    const double gamma = math::hypot(diagonal, next_beta);
    largest = math::maximum(largest, math::hypot(s.alpha, s.square < 0 ? 0 : next_beta));
    if (s.square < 0 || gamma <= rounding * largest) return s.break_down();

    s.to_w = {{1 / (beta * gamma), -above / gamma, -epsilon / gamma}};
    epsilon = sine * next_beta, delta = -cosine * next_beta;
    cosine = diagonal / gamma, sine = next_beta / gamma;
    s.step = cosine * phi;
    s.to_r = {{sine * sine, -s.step / gamma}};
    phi *= sine;
    previous_beta = beta, beta = next_beta;
    if (gives_residual) s.finish_iteration(phi);
  }
};

struct MinresResidual {
  TENSPACE_INLINE void operator()(MinresScalars& s) const {
    s.finish_iteration(math::sqrt(s.square));
  }
};

class Minres final : public KrylovMethod {
  using Scalars = MinresScalars;

 public:
  Minres(const LinearSystem& system, const MinresOptions& /*options*/)
      : KrylovMethod("minres", system, Needs::self_adjoint, sizeof(Scalars)),
        q_(system.op->domain) {
    for (ScaledVector* vector : kept_vectors()) *vector = ScaledVector(system.op->domain);
  }

  bool is_judged_by_residual() const override { return true; }

  void transfer(Archive& archive) override {
    transfer_common(archive, &s_.state.beta, &s_.state.largest + 1);
    for (ScaledVector* vector : kept_vectors())
      transfer_vector(archive, *vector, system_.A.op->domain);
  }

 private:
  std::vector<ScaledVector*> kept_vectors() {
    std::vector all{&u_.front(), &u_.back(), &w_.front(), &w_.back()};
    if (system_.M) all.insert(all.end(), {&v_, &r_});
    return all;
  }

  double begin() override {
    const double norm = system_.set_residual(u_[0]);
    for (const ScaledVector& vector : {u_[1], w_[0], w_[1]})
      vector.element.lincomb(0, vector.element, 0, vector.element);
    const ScaledVector& z = system_.preconditioned(u_[0], q_);
    algebra_.dot(&s_.square, u_[0], z);
    if (system_.M) algebra_.combine(v_, {z}), algebra_.combine(r_, {u_[0]});
    algebra_.download(sizeof s_);
    const double beta = std::sqrt(s_.square);
    s_.state = {beta, 0, -1, 0, 0, 0, beta, 0};
    return norm;
  }

  Outcome advance(Index most) override {
    if (steps_ == 0 && !(s_.state.beta > 0) && system_.M)
      return StopReason::indefinite_preconditioner;
    return KrylovMethod::advance(most);
  }

  std::optional<StopReason> after_breakdown() const override {
    // Where the Krylov space is exhausted, rounding alone can make the square negative.
    const bool is_indefinite =
        s_.square < -std::sqrt(system_.b.space->epsilon()) * math::square(s_.state.largest);
    return is_indefinite ? StopReason::indefinite_preconditioner : KrylovMethod::after_breakdown();
  }

  void enqueue(Index step) override {
    const bool has_M = system_.M.has_value();
    const ScaledVector& u = u_[step % 2];
    const ScaledVector& other_u = u_[1 - step % 2];  // the previous, and then the next
    const ScaledVector& w = w_[step % 2];
    const ScaledVector& other_w = w_[1 - step % 2];
    const ScaledVector& v = has_M ? v_ : u;
    algebra_.apply(system_.A, v, q_);
    algebra_.dot(&s_.alpha, q_, v);
    algebra_.then<Scalars>(LanczosStep{});

    algebra_.combine(other_u, {{&s_.to_u[0], q_}, {&s_.to_u[1], u}, {&s_.to_u[2], other_u}});
    const ScaledVector& z = system_.preconditioned(other_u, q_);
    algebra_.dot(&s_.square, other_u, z);
    algebra_.then<Scalars>(
        MinresReflection{krylov::null_space_epsilons * system_.b.space->epsilon(), !has_M});

    algebra_.combine(other_w, {{&s_.to_w[0], v}, {&s_.to_w[1], w}, {&s_.to_w[2], other_w}});
    algebra_.combine(system_.x, {system_.x, {system_.step_unit(), &s_.step, other_w}});
    if (!has_M) return;
    algebra_.combine(v_, {z});
    algebra_.combine(r_, {{&s_.to_r[0], r_}, {&s_.to_r[1], other_u}});
    algebra_.dot(&s_.square, r_, r_);
    algebra_.then<Scalars>(MinresResidual{});
  }

  const ErasedElement& workspace() const override { return q_.element; }

  Scalars& s_ = algebra_.scalars<Scalars>();
  ScaledVector q_;  // A v, and then M u
  std::array<ScaledVector, 2> u_;
  std::array<ScaledVector, 2> w_;  // the directions
  ScaledVector v_;
  ScaledVector r_;
};

}  // namespace

SolverReport solve_by_minres(const LinearSystem& system, const MinresOptions& options,
                             const ErasedCallback& callback) {
  return solve_by<Minres>("minres", checked("minres", system), options, callback);
}

}  // namespace tenspace::detail
