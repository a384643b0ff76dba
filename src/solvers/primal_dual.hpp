#pragma once

#include "solvers/balance.hpp"
#include "solvers/recurrence.hpp"

namespace tenspace::detail {

/// Base of PDHG, ADMM and Douglas-Rachford. Their first arrays are x and one for each term.
class PrimalDual : public Recurrence {
 public:
  template <class Options>
  PrimalDual(const char* solver, const ErasedElement& x, const FunctionalHandle& f,
             const std::vector<ErasedTerm>& terms, const Options& options)
      : Recurrence(solver, options.max_iterations),
        given_tau_(options.tau),
        given_sigmas_(TermSteps(options.sigma).values()),
        problem_(solver, x, f, terms, !has_given_steps()) {}

  const Partition* ranks(const ErasedElement& x) const {
    return partition_of_problem(x, operators_of(problem_.terms));
  }

  std::vector<ErasedElement> duals() const override;
  std::vector<ErasedSpace::Handle> dual_spaces() const final { return problem_.ranges(); }
  void transfer(Archive& archive) override;
  Outcome advance(Index most) final;
  ResidualNorm residual_norm() const final;
  Optimality estimate_optimality() const final;
  std::optional<double> merit(const ErasedElement& x) const final { return problem_.objective(x); }
  std::optional<double> fingerprint(const ErasedElement& x) const final {
    return problem_.known_part(x);
  }
  std::optional<double> merit_of_good_start() const final { return good_start_; }

 protected:
  struct StepNumbers {
    fusion::Number tau;
    std::vector<fusion::Number> sigmas;
  };

  bool has_given_steps() const { return given_tau_ || !given_sigmas_.empty(); }
  std::size_t term_count() const { return problem_.terms.size(); }

  /// Throws ValueError unless all operators are linear.
  void require_linear() const;
  void refuse_convolutions() const;

  /// The norm of each operator, or of all stacked in a column, as far as the given steps need it.
  std::vector<Known> norms_for_given_steps(const ErasedElement& x) const;
  Known norm_for_given_steps(const ErasedElement& x) const;
  Known given_sigma() const { return given_sigmas_.empty() ? Known() : given_sigmas_.front(); }

  /// Sets steps whose τ Σ σ_i ‖L_i‖² is `product`.
  void choose_steps(const ErasedElement& x, double product);
  void set_steps(StepList steps);

  /// x and the given duals, or zeros.
  std::vector<ErasedElement> first_point(const ErasedElement& x,
                                         const std::vector<ErasedElement>& duals) const;
  void start_adapting() { balance_.start_adapting(); }

  /// The spaces of all arrays.
  virtual std::vector<ErasedSpace::Handle> spaces() const;

  /// The index of the array whose updates are weighted by τ.
  virtual std::size_t primal_array() const { return 0; }

  /// The dual variables before the last iteration.
  virtual std::span<const ErasedElement> previous_duals() const {
    return std::span(iterates_.previous).subspan(1, term_count());
  }
  virtual void change_steps(StepList steps) { steps_ = std::move(steps); }

  /// The step sizes for `step`: trace variables if they may change, which `next_variables`
  /// supplies.
  StepNumbers step_numbers(fusion::Trace& trace) const;
  void next_variables(std::vector<double>& variables) override;

  Known given_tau_;
  std::vector<double> given_sigmas_;
  Composite problem_;
  StepList steps_;
  bool do_steps_vary_ = false;

 private:
  bool is_primal_suboptimal();

  StepBalance balance_;
  std::optional<ResidualNorm> measured_;  // saved if balancing has overwritten the previous arrays
  std::optional<double> good_start_;
};

}  // namespace tenspace::detail
