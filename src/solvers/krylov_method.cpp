#include "solvers/krylov_method.hpp"

#include <tenspace/core/layout.hpp>
#include <tenspace/operators/algebra.hpp>

#include "core/supervisor.hpp"
#include "operators/krylov/diagnosis.hpp"

namespace tenspace::detail {
namespace {

/// A run may converge in spite of a relative asymmetry below this.
constexpr double gross_asymmetry = 1e-3;

/// The preconditioner of a matrix acts on plain vectors, and so on the entries of any space.
OperatorHandle on_entries_of(const ErasedSpace::Handle& space, const OperatorHandle& op) {
  const ErasedSpace& own = *op->domain;
  if (own.shape != Shape(space->shape.size()) || op->range->shape != own.shape || own.weight != 1 ||
      !own.weight_factors.empty() || own.partition || space->partition || own.equals(*space))
    return op;
  const auto forward = [op](const RawTensor& x, const RawTensor& out) {
    op->apply(1, reshape(x, op->domain->shape), 0, reshape(out, op->domain->shape));
  };
  return operator_from(space, space, {.forward = forward, .data = op->data, .is_linear = true});
}

}  // namespace

LinearSystem checked(const char* solver, LinearSystem system, bool is_square) {
  auto& [x, op, b, preconditioner] = system;
  check_equation(solver, x, *op, b);
  if (is_square) require_fit(solver, "the operator's domain and range", *op->domain, *op->range);
  if (!op->is_affine()) op->require_linear(solver);
  if (preconditioner) {
    preconditioner->require_linear(solver);
    preconditioner = on_entries_of(op->domain, preconditioner);
    require_fit(solver, "the preconditioner's domain and x", *preconditioner->domain, *x.space);
    require_fit(solver, "the preconditioner's range and x", *preconditioner->range, *x.space);
    require_no_alias(solver, x, preconditioner->data);
  }
  if (op->is_linear()) return system;
  together(solver, partition_of_problem(x, {op}), [&system] {
    const ErasedElement rest = ErasedElement::empty(system.b.space);
    krylov::set_residual(rest, *system.op, ErasedElement::zero(system.x.space), system.b);
    system.b = rest;
  });
  op = op->derivative();
  return system;
}

KrylovMethod::KrylovMethod(const char* solver, const LinearSystem& system, Needs needs,
                           std::size_t shared_bytes, std::size_t scalar_bytes)
    : solver_(solver),
      system_(solver, system.op, system.b, system.preconditioner,
              std::max(shared_bytes, scalar_bytes)),
      needs_(needs),
      shared_bytes_(shared_bytes),
      scalar_bytes_(std::max(shared_bytes, scalar_bytes)) {}

void KrylovMethod::start(const ErasedElement& x, const std::vector<ErasedElement>& /*duals*/) {
  system_.start(x);
  steps_ = 0;
  system_.A.factor = 0;  // a state that turned out to be from another problem has set these
  if (system_.M) system_.M->factor = 0;
  restart();
  const double size = system_.b.norm();
  scale_ = size == 0 ? residual_ : size;
}

void KrylovMethod::restart() {
  residual_ = begin();
  steps_ = 0;
  algebra_.flush();
  algebra_.scalars<Batch>().has_broken_down = false;
}

// As many iterations as the last rate says will reach the floor, since those that are cut still
// call their operators.
int KrylovMethod::batch_length() const {
  if (!algebra_.runs_ahead()) return 1;
  const double needed = rate_ > 0 ? std::log(residual_ / leeway_.floor_of_best) / rate_ : HUGE_VAL;
  auto most = std::min<Index>({leeway_.iterations, Batch::max_iterations, 2 * taken_ + 1});
  if (Supervisor::current() != nullptr && most * iteration_time_ > Supervisor::period)
    most = std::max<Index>(static_cast<Index>(Supervisor::period / iteration_time_), 1);
  return static_cast<int>(std::fmin(std::fmax(std::ceil(needed), 1), static_cast<double>(most)));
}

void KrylovMethod::run_batch() {
  auto& batch = algebra_.scalars<Batch>();
  const int length = batch_length();
  batch = {.end = static_cast<double>(length),
           .unit = residual_unit(),
           .floor = leeway_.floor_of_best,
           .ceiling = leeway_.ceiling};
  const auto start = std::chrono::steady_clock::now();
  algebra_.upload(shared_bytes_);
  for (int k = 0; k < length; ++k) {
    algebra_.set_iteration(k);
    enqueue(steps_ + k);
  }
  algebra_.set_iteration(-1);
  algebra_.download(shared_bytes_);
  iteration_time_ = (std::chrono::steady_clock::now() - start) / length;
  taken_ = static_cast<int>(batch.end);
  reported_ = 0;
  steps_ += taken_;
  if (taken_ > 0) rate_ = std::log(residual_ / batch.residuals[taken_ - 1]) / taken_;
}

auto KrylovMethod::advance(Index /*most*/) -> Outcome {
  const auto& batch = algebra_.scalars<Batch>();
  while (reported_ == taken_) {
    if (batch.has_broken_down) {
      if (const auto reason = after_breakdown()) return *reason;
      restart();
    }
    run_batch();
  }
  residual_ = batch.residuals[reported_++];
  return 1;
}

std::optional<StopReason> KrylovMethod::after_breakdown() const {
  return steps_ > 0 ? std::nullopt : std::optional(StopReason::breakdown);
}

std::optional<double> KrylovMethod::merit(const ErasedElement& x) const {
  algebra_.set_residual(workspace(), system_.A, x, system_.b);
  return workspace().norm();
}

// A state also depends on the preconditioner.
std::optional<double> KrylovMethod::fingerprint(const ErasedElement& x) const {
  const double norm = merit(x).value_or(0);
  return system_.M ? norm + (*system_.A.op)((*system_.M->op)(system_.b)).norm() : norm;
}

bool KrylovMethod::is_fused() const {
  return system_.A.is_local && (!system_.M || system_.M->is_local) &&
         system_.b.space->has_inner_product;
}

bool KrylovMethod::lacks_symmetry(bool is_thorough) const {
  if (needs_ != Needs::self_adjoint) return false;
  if (!asymmetry_) asymmetry_ = asymmetry(*system_.A.op);
  if (!is_thorough) return *asymmetry_ > gross_asymmetry;
  const double rounding = std::sqrt(system_.b.space->epsilon());
  return *asymmetry_ > rounding || (system_.M && asymmetry(*system_.M->op) > rounding);
}

bool KrylovMethod::is_singular(const ErasedElement& best, Index iterations) const {
  if (!solve_another) return false;
  const OperatorHandle& op = system_.A.op;
  const double residual = merit(best).value_or(0);
  // An x that has drifted along a null space would excuse any residual.
  if (residual < 0.01 * scale_ && is_rounding_error(*op, best, workspace())) return false;
  if (is_orthogonal_to_range(*op, workspace())) return true;

  const OperatorHandle preconditioner = system_.M ? system_.M->op : nullptr;
  const ErasedElement zero = ErasedElement::zero(op->range);
  int rounds = 4;  // each gains half the digits, and the null space has little of a random start
  return has_null_vector(*op, preconditioner.get(), [&](const ErasedElement& e) {
    const SolverReport report = solve_another(
        {e, op, zero, preconditioner}, {iterations, std::sqrt(zero.space->epsilon()), 1, nullptr});
    iterations -= report.iterations;
    return report.stop_reason == StopReason::converged && --rounds > 0;
  });
}

bool KrylovMethod::has_complex_scalars() const {
  return krylov::VectorAlgebra::has_complex_dots(*system_.b.space) &&
         is_complex_linear(*system_.A.op) && (!system_.M || is_complex_linear(*system_.M->op));
}

void KrylovMethod::transfer_common(Archive& archive, double* first, double* last) {
  bool is_preconditioned = system_.M.has_value();
  double factor_of_M = system_.M ? system_.M->factor : 0;
  archive(is_preconditioned, scale_, residual_, steps_, system_.residual_factor, system_.A.factor,
          factor_of_M);
  archive.require(is_preconditioned == system_.M.has_value());
  if (system_.M) system_.M->factor = factor_of_M;

  algebra_.upload(shared_bytes_);
  algebra_.download(scalar_bytes_);
  std::vector<double> scalars(first, last);
  archive.numbers(scalars, last - first);
  std::ranges::copy(scalars, first);
  algebra_.upload(scalar_bytes_);
  transfer_vector(archive, system_.x, system_.A.op->domain);
}

void KrylovMethod::transfer_vector(Archive& archive, ScaledVector& vector,
                                   const ErasedSpace::Handle& space) {
  archive.array(vector.element, space);
  vector.element.space = space;
}

}  // namespace tenspace::detail
