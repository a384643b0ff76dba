#pragma once

#include <chrono>

// The base of the Krylov methods. Each writes one iteration on a VectorAlgebra. On a GPU a batch of
// them is enqueued at once, and the loop is then told their residuals one by one.

#include <tenspace/solvers/linear_system.hpp>

#include "operators/krylov/system.hpp"
#include "solvers/iteration.hpp"

namespace tenspace::detail {

using krylov::Batch;
using krylov::ScaledVector;

/// Checks a system, and moves the constant of an affine operator to the right-hand side.
LinearSystem checked(const char* solver, LinearSystem system, bool is_square = true);

class KrylovMethod : public Method {
 public:
  void start(const ErasedElement& x, const std::vector<ErasedElement>& duals) override;
  void restart() final;
  void allow(const Leeway& leeway) override { leeway_ = leeway; }
  Outcome advance(Index most) override;

  const ErasedElement& iterate() const override { return system_.x.element; }
  bool has_iterate_at_hand() const override { return reported_ == taken_; }
  ResidualNorm residual_norm() const final { return {residual_, scale_}; }
  std::optional<double> merit(const ErasedElement& x) const override;
  std::optional<double> fingerprint(const ErasedElement& x) const final;

  bool checks_always() const final { return true; }
  bool solves_equation() const final { return true; }
  bool is_fused() const final;
  bool lacks_symmetry(bool is_thorough) const final;
  bool is_singular(const ErasedElement& best, Index iterations) const override;

  /// Runs the same method on another system. Without it, no system is found to be singular.
  std::function<SolverReport(const LinearSystem&, const Stopping&)> solve_another;

 protected:
  enum class Needs { nothing, self_adjoint };

  /// Of its `scalar_bytes`, the host reads and writes the first `shared_bytes` around each batch.
  KrylovMethod(const char* solver, const LinearSystem& system, Needs needs,
               std::size_t shared_bytes, std::size_t scalar_bytes = 0);

  /// Starts the recurrence afresh from x, and returns the true residual's norm.
  virtual double begin() = 0;

  /// Enqueues the iteration that follows `step` others since `begin`. Later ones of its batch may
  /// be cut, so it must change nothing on the host.
  virtual void enqueue(Index step) = 0;

  /// Why to stop after a breakdown. Without a reason, the recurrence begins again.
  virtual std::optional<StopReason> after_breakdown() const;

  /// What the residuals that the scalars record must be multiplied by.
  virtual double residual_unit() const { return system_.residual_unit(); }

  /// An element of the range that is free between iterations.
  virtual const ErasedElement& workspace() const = 0;

  /// Transfers the members of this class, and the scalars from `first` up to `last`.
  void transfer_common(Archive& archive, double* first, double* last);

  static void transfer_vector(Archive& archive, ScaledVector& vector,
                              const ErasedSpace::Handle& space);

  /// Whether A and M are linear over the complex numbers, and not only over the real ones.
  bool has_complex_scalars() const;

  const char* solver_;
  mutable krylov::System system_;  // since forming an iterate on demand enqueues work
  krylov::VectorAlgebra& algebra_ = system_.algebra;
  Leeway leeway_;
  double scale_ = 0;
  double residual_ = 0;
  Index steps_ = 0;  ///< since `begin`

 private:
  int batch_length() const;
  void run_batch();

  Needs needs_;
  std::size_t shared_bytes_;
  std::size_t scalar_bytes_;
  int taken_ = 0;     // the iterations of the last batch
  int reported_ = 0;  // of those
  double rate_ = 0;   // of that batch: the logarithm of the residual's fall in an iteration
  std::chrono::duration<double> iteration_time_{};  // in that batch
  mutable std::optional<double> asymmetry_;
};

/// Runs the method `Kind` on a checked system.
template <class Kind, class Options>
SolverReport solve_by(const char* solver, const LinearSystem& system, const Options& options,
                      const ErasedCallback& callback) {
  const Partition* const ranks = partition_of_problem(system.x, {system.op});
  std::optional<Kind> method;
  together(solver, ranks, [&] { method.emplace(system, options); });
  if constexpr (std::derived_from<Kind, KrylovMethod>) {
    method->solve_another = [&](const LinearSystem& other, const Stopping& stopping) {
      Kind twin(other, options);
      return iterate(solver, twin, other.x, ranks, stopping, {});
    };
  }
  return iterate(solver, *method, system.x, ranks, stopping_of(options), callback);
}

}  // namespace tenspace::detail
