// Saad and Schultz's GMRES(m), preconditioned on the left. The Arnoldi process is modified
// Gram-Schmidt in its inverse compact WY form (Świrydowicz and others, 2020): one pass takes all
// inner products, a triangular solve with the basis's Gram matrix corrects them, and a second pass
// subtracts. The basis is stored before it is normalised, so iteration j moves 2 j + 5 arrays.

#include <tenspace/math/complex.hpp>
#include <tenspace/solvers/gmres.hpp>

#include "solvers/krylov_method.hpp"

namespace tenspace::detail {
namespace {

using krylov::Complex;

constexpr Index longest_restart = 1000;

/// A Column for each basis vector follows this in memory, and then two packed triangular matrices.
struct alignas(Complex) GmresScalars : Batch {
  struct Column {
    Complex rhs;  // of the least-squares problem, after the rotations
    Complex sine;
    double cosine;
    double norm;     // of the basis vector
    Complex factor;  // an inner product with that, and then its factor in a sum
  };

  static std::size_t bytes(Index size) {
    return sizeof(GmresScalars) + (size + 1) * (sizeof(Column) + size * sizeof(Complex));
  }

  TENSPACE_INLINE Column* columns() { return reinterpret_cast<Column*>(this + 1); }

  /// Column `j` of the Hessenberg matrix, which the rotations make triangular.
  TENSPACE_INLINE Complex* hessenberg(Index j) {
    return reinterpret_cast<Complex*>(columns() + size + 1) + j * (j + 1) / 2;
  }

  /// The inner products of basis vector `j` with those before it.
  TENSPACE_INLINE Complex* gram(Index j) { return hessenberg(size) + j * (j + 1) / 2; }

  Index size;
  double square;
  double to_next;  // the factor of M A v in the next basis vector
  double largest;  // of the Hessenberg matrix's entries: at most ‖M A‖
};

struct GramSchmidtStep {
  Index j;

  TENSPACE_INLINE void operator()(GmresScalars& s) const {
    GmresScalars::Column* const columns = s.columns();
    Complex* const h = s.hessenberg(j);
    s.to_next = 1 / columns[j].norm;
    for (Index i = 0; i <= j; ++i) {
      const double inverse = 1 / columns[i].norm;
      if (i < j) s.gram(j)[i] *= s.to_next * inverse;
      Complex sum = s.to_next * inverse * columns[i].factor;
      const Complex* const gram = s.gram(i);
      for (Index k = 0; k < i; ++k) sum -= math::conj(gram[k]) * h[k];
      h[i] = sum;
      columns[i].factor = -inverse * sum;
    }
  }
};

struct GivensStep {
  Index j;
  double rounding;

  TENSPACE_INLINE void operator()(GmresScalars& s) const {
    GmresScalars::Column* const columns = s.columns();
    Complex* const h = s.hessenberg(j);
    for (Index i = 0; i < j; ++i) {
      const Complex upper = columns[i].cosine * h[i] + columns[i].sine * h[i + 1];
      h[i + 1] = columns[i].cosine * h[i + 1] - math::conj(columns[i].sine) * h[i];
      h[i] = upper;
    }
    const double below = math::sqrt(s.square);
    const double modulus = math::absolute(h[j]);
    const double diagonal = math::hypot(modulus, below);
    s.largest = math::maximum(s.largest, diagonal);
    if (diagonal <= rounding * s.largest) return s.break_down();

    const Complex phase = modulus > 0 ? math::divide(h[j], modulus) : Complex(1);
    GmresScalars::Column& own = columns[j];
    own.cosine = modulus / diagonal, own.sine = below / diagonal * phase;
    h[j] = diagonal * phase;
    columns[j + 1].norm = below;
    columns[j + 1].rhs = -math::conj(own.sine) * own.rhs;
    own.rhs *= own.cosine;
    s.finish_iteration(math::absolute(columns[j + 1].rhs));
  }
};

/// Solves the least-squares problem of the first `count` columns.
struct BackSubstitution {
  Index count;

  TENSPACE_INLINE void operator()(GmresScalars& s) const {
    GmresScalars::Column* const columns = s.columns();
    for (Index i = 0; i < count; ++i) columns[i].factor = columns[i].rhs;
    for (Index j = count - 1; j >= 0; --j) {
      const Complex* const h = s.hessenberg(j);
      const Complex y = math::divide(columns[j].factor, h[j]);
      for (Index i = 0; i < j; ++i) columns[i].factor -= h[i] * y;
      columns[j].factor = math::divide(y, columns[j].norm);
    }
  }
};

/// The system's x is that at the start of the cycle. Within a cycle, the residual is taken to fall
/// as the preconditioned one does.
class Gmres final : public KrylovMethod {
  using Scalars = GmresScalars;

 public:
  Gmres(const LinearSystem& system, const GmresOptions& options)
      : Gmres(system, std::clamp<Index>(system.x.space->shape.size(), 1, options.restart)) {}

  bool is_judged_by_residual() const override { return true; }

  void transfer(Archive& archive) override {
    Index size = s_.size;
    archive(size);
    if (size != s_.size)
      refuse(solver_, "the state has another restart length; reset() it to start afresh");
    transfer_common(archive, &s_.largest, reinterpret_cast<double*>(s_.gram(size)));
    archive(cycle_start_, preconditioned_start_, has_stalled_);
    archive.require(steps_ < size);
    for (Index j = 0; j <= steps_; ++j) transfer_vector(archive, basis_[j], system_.A.op->domain);
    formed_steps_ = 0;
  }

  void start(const ErasedElement& x, const std::vector<ErasedElement>& duals) override {
    has_stalled_ = false;
    KrylovMethod::start(x, duals);
  }

  void allow(const Leeway& leeway) override {
    leeway_ = {std::min(leeway.iterations, s_.size - steps_), leeway.floor, leeway.ceiling,
               leeway.floor};
  }

  Outcome advance(Index most) override {
    if (has_stalled_) return StopReason::stalled;
    if (preconditioned_start_ == 0) return StopReason::breakdown;
    const Outcome outcome = KrylovMethod::advance(most);
    if (KrylovMethod::has_iterate_at_hand() && steps_ == s_.size) {
      const double before = preconditioned_start_;
      restart();
      has_stalled_ = !is_progress(before, preconditioned_start_);
    }
    return outcome;
  }

  bool has_iterate_at_hand() const override { return steps_ == 0; }

  const ErasedElement& iterate() const override {
    if (steps_ == 0) return system_.x.element;
    if (std::exchange(formed_steps_, steps_) != steps_) form_iterate(formed_);
    return formed_.element;
  }

 private:
  Gmres(const LinearSystem& system, Index size)
      : KrylovMethod("gmres", system, Needs::nothing, sizeof(Scalars) + sizeof(Scalars::Column),
                     Scalars::bytes(size)),
        is_complex_(has_complex_scalars()),
        w_(system.op->domain),
        formed_(system.op->domain) {
    s_.size = size;
    for (Index j = 0; j <= size; ++j) basis_.emplace_back(system.op->domain);
    if (system_.M) z_ = ScaledVector(system.op->domain);
  }

  /// At a slower rate, no affordable number of cycles would gain a digit.
  bool is_progress(double before, double after) const {
    return after < (1 - 0.1 * std::sqrt(system_.b.space->epsilon())) * before;
  }

  /// `first`, and the first `count` basis vectors with their factors.
  std::vector<krylov::Summand> with_basis(std::vector<krylov::Summand> first, Index count,
                                          double unit = 1) const {
    for (Index i = 0; i < count; ++i) first.emplace_back(unit, &s_.columns()[i].factor, basis_[i]);
    return first;
  }

  void form_iterate(const ScaledVector& out) const {
    algebra_.set_iteration(-1);
    algebra_.then<Scalars>(BackSubstitution{steps_});
    algebra_.combine(out, with_basis({system_.x}, steps_, system_.step_unit()));
    algebra_.flush();
  }

  double begin() override {
    if (steps_ > 0) form_iterate(system_.x);
    formed_steps_ = 0;
    cycle_start_ = system_.set_residual(basis_[0]);
    double norm = cycle_start_ / system_.residual_unit();
    if (system_.M) {
      algebra_.combine(basis_[0], {system_.preconditioned(basis_[0], w_)});
      algebra_.flush();
      norm = krylov::plain_norm(basis_[0].element);
    }
    preconditioned_start_ = norm * system_.residual_unit();
    s_.columns()[0] = {norm, 0, 0, norm, 0};
    s_.largest = 0;
    return cycle_start_;
  }

  double residual_unit() const override {
    return cycle_start_ / preconditioned_start_ * system_.residual_unit();
  }

  std::optional<StopReason> after_breakdown() const override {
    if (steps_ > 0 && is_progress(cycle_start_, residual_)) return {};
    return steps_ > 0 ? StopReason::stalled : StopReason::breakdown;
  }

  void enqueue(Index j) override {
    algebra_.apply(system_.A, basis_[j], system_.M ? z_ : w_);
    if (system_.M) algebra_.apply(*system_.M, z_, w_);
    for (Index i = j; i >= 0; --i) {
      algebra_.dot({&s_.columns()[i].factor, is_complex_}, w_, basis_[i]);
      if (i < j) algebra_.dot({&s_.gram(j)[i], is_complex_}, basis_[j], basis_[i]);
    }
    algebra_.then<Scalars>(GramSchmidtStep{j});

    algebra_.combine(basis_[j + 1], with_basis({{&s_.to_next, w_}}, j + 1));
    algebra_.dot(&s_.square, basis_[j + 1], basis_[j + 1]);
    algebra_.then<Scalars>(GivensStep{j, krylov::null_space_epsilons * system_.b.space->epsilon()});
  }

  const ErasedElement& workspace() const override { return w_.element; }

  Scalars& s_ = algebra_.scalars<Scalars>();
  bool is_complex_;
  double cycle_start_ = 0;  // the residual's norm then
  double preconditioned_start_ = 0;
  bool has_stalled_ = false;
  std::vector<ScaledVector> basis_;
  ScaledVector w_;       // M A v
  ScaledVector z_;       // A v
  ScaledVector formed_;  // the iterate after `formed_steps_`
  mutable Index formed_steps_ = 0;
};

}  // namespace

SolverReport solve_by_gmres(const LinearSystem& system, const GmresOptions& options,
                            const ErasedCallback& callback) {
  require_within("gmres", "restart", static_cast<double>(options.restart), 1, longest_restart);
  return solve_by<Gmres>("gmres", checked("gmres", system), options, callback);
}

}  // namespace tenspace::detail
