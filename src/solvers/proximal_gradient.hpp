#pragma once

#include "solvers/recurrence.hpp"

namespace tenspace::detail {

/// The proximal gradient method for f + smooth: x ← prox of f at y - step ∇smooth(y). Its arrays
/// are x and, with momentum (FISTA), the extrapolated point y.
class ProximalGradient final : public Recurrence {
 public:
  struct Settings {
    /// Returns the step size for a starting point, or nothing for backtracking. Throws ValueError.
    std::function<std::optional<double>(const ErasedElement& x)> choose_step;
    bool has_momentum = false;
    double relaxation = 1;
  };

  ProximalGradient(const char* solver, Index max_iterations, FunctionalHandle f,
                   FunctionalHandle smooth, Settings settings)
      : Recurrence(solver, max_iterations),
        f_(std::move(f)),
        smooth_(std::move(smooth)),
        settings_(std::move(settings)) {}

  void start(const ErasedElement& x, const std::vector<ErasedElement>& duals) override;
  void transfer(Archive& archive) override;
  Outcome advance(Index most) override;
  ResidualNorm residual_norm() const override;
  Optimality estimate_optimality() const override;
  std::optional<double> merit(const ErasedElement& x) const override;
  bool is_fused() const override { return !backtracks_ && Recurrence::is_fused(); }

 private:
  Fields step(const Fields& now) const override;
  void next_variables(std::vector<double>& variables) override;
  double next_momentum();
  double initial_step(const ErasedElement& x) const;
  Outcome backtrack();
  void restart_if_uphill();
  void restart_momentum();

  /// The iteration of the first restart test. Each later one comes after twice as many iterations
  /// since the restart, which cannot miss the first half period in which the momentum leads uphill.
  static constexpr Index first_restart_test = 16;

  FunctionalHandle f_;
  FunctionalHandle smooth_;
  Settings settings_;
  double step_ = 0;
  bool backtracks_ = false;
  bool has_momentum_ = false;
  double t_ = 1;
  Index since_restart_ = 0;
};

}  // namespace tenspace::detail
