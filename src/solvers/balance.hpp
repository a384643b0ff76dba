#pragma once

#include "solvers/composite.hpp"

namespace tenspace::detail {

/// Adaptive step-size balancing for primal-dual methods. Their error bounds are smallest where σ_i
/// ‖L_i‖ = ‖y_i - y_i*‖ / ‖x - x*‖ for the saddle point (x*, y*). That ratio is first estimated
/// from the functionals' data and slopes, and then from the norms of one iteration's updates. Both
/// estimates scale with the problem's units, so the iterates do too.
class StepBalance {
 public:
  struct Move {
    double length;
    bool is_noise;  ///< at rounding level, so the length is only an upper bound
  };

  StepBalance() = default;

  /// Keeps τ Σ σ_i ‖L_i‖² equal to `product`.
  StepBalance(const char* solver, const Composite& problem, const ErasedElement& x, double product);

  StepList first_steps(const Composite& problem, const ErasedElement& x) const;

  void start_adapting() { next_update_ = 1 + stride; }
  bool is_adapting() const { return next_update_ > 0; }
  Index until_update() const { return next_update_ - iterations_; }

  /// Counts iterations, and returns whether a step-size update is due.
  bool count(Index iterations) { return (iterations_ += iterations) == next_update_; }

  /// The rebalanced steps. `moves` has the last update of x, and then of each dual variable. x is
  /// stuck if its updates are lost to rounding although it is not yet optimal.
  StepList adapted(StepList steps, const std::vector<Move>& moves, bool is_x_stuck);

  void transfer(Archive& archive, std::size_t term_count);

 private:
  StepList with_tau(std::vector<double> sigmas) const;

  /// Updates are a multiple of this many iterations apart, which allows temporal blocking.
  static constexpr Index stride = 4;

  std::vector<double> norms_;
  double product_ = 0;
  double convexity_ = 0;
  Index iterations_ = 0;
  Index next_update_ = 0;
};

}  // namespace tenspace::detail
