#pragma once

#include "solvers/composite.hpp"

namespace tenspace::detail {

/// Chooses the steps of a primal-dual method. The error bounds of these are least where σ_i ‖L_i‖
/// is the ratio of the distances that y_i and x still have to go. At first that is guessed from the
/// functionals' data and slopes, and then from how far each moves in one iteration. Both
/// scale with the problem's units, so the iterates do too.
class StepBalance {
 public:
  struct Move {
    double length;
    bool is_noise;  ///< then the length is only a bound
  };

  StepBalance() = default;

  /// τ Σ σ_i ‖L_i‖² will be `product`.
  StepBalance(const char* solver, const Composite& problem, const ErasedElement& x, double product);

  StepList first_steps(const Composite& problem, const ErasedElement& x) const;

  void start_adapting() { next_look_ = 1 + stride; }
  bool is_adapting() const { return next_look_ > 0; }
  Index until_look() const { return next_look_ - iterations_; }

  /// Counts iterations, and says whether a look is due.
  bool count(Index iterations) { return (iterations_ += iterations) == next_look_; }

  /// `moves` has the last step of x, and then of each dual. x is stuck if rounding swallows its
  /// steps although it has a way to go.
  StepList adapted(StepList steps, const std::vector<Move>& moves, bool is_x_stuck);

  void transfer(Archive& archive, std::size_t term_count);

 private:
  StepList with_tau(std::vector<double> sigmas) const;

  /// Between looks come multiples of this many iterations, which can then share passes.
  static constexpr Index stride = 4;

  std::vector<double> norms_;
  double product_ = 0;
  double convexity_ = 0;
  Index iterations_ = 0;
  Index next_look_ = 0;
};

}  // namespace tenspace::detail
