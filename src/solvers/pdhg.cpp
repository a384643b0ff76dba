#include <cmath>

#include <tenspace/solvers/pdhg.hpp>

#include "solvers/primal_dual.hpp"

namespace tenspace::detail {
namespace {

class Pdhg final : public PrimalDual {
 public:
  Pdhg(const ErasedElement& x, const FunctionalHandle& f, const std::vector<ErasedTerm>& terms,
       const PdhgOptions& options)
      : PrimalDual("pdhg", x, f, terms, options), options_(options) {
    refuse_convolutions();
  }

  void start(const ErasedElement& x, const std::vector<ErasedElement>& duals) override {
    start_acceleration();
    if (!has_given_steps()) {
      choose_steps(x, step_margin);
      if (is_accelerated()) lengthen_first_step();
    } else if (given_sigmas_.size() > 1) {
      const auto sigmas = for_each_term(solver_, given_sigmas_, term_count());
      set_steps(listed_steps(solver_, given_tau_, sigmas, norms_for_given_steps(x)));
    } else {
      set_steps(pdhg_steps(given_tau_, given_sigma(), norm_for_given_steps(x), term_count()));
    }
    do_steps_vary_ = do_steps_vary_ || is_accelerated();
    next_tau_ = steps_.tau;

    const std::vector<ErasedElement> point = first_point(x, duals);
    for (std::size_t i = 0; i < term_count(); ++i) {  // the dual half step
      const RawTensor& y = point[1 + i].values;
      problem_.terms[i].op->apply(steps_.sigmas[i], x.values, 1, y);
      problem_.conjugates[i]->apply_prox(steps_.sigmas[i], y, y);
    }
    iterates_ = Iterates(point);
    if (!has_given_steps() && !is_accelerated()) start_adapting();
  }

  void transfer(Archive& archive) override {
    PrimalDual::transfer(archive);
    archive(theta_, next_tau_, primal_convexity_, dual_convexity_);
  }

  Index check_interval() const override { return 50; }

 private:
  bool is_accelerated() const { return primal_convexity_ > 0 || dual_convexity_ > 0; }

  void start_acceleration() {
    const bool takes_own = has_given_steps() && !options_.dual_convexity;
    theta_ = options_.theta;
    primal_convexity_ =
        options_.primal_convexity.value_or(takes_own ? problem_.f->strong_convexity() : 0);
    dual_convexity_ = options_.dual_convexity.value_or(0);
    require_within(solver_, "theta", theta_, 0, 1);
    require_within(solver_, "primal_convexity", primal_convexity_, 0, HUGE_VAL);
    require_within(solver_, "dual_convexity", dual_convexity_, 0, HUGE_VAL);
    if (primal_convexity_ > 0 && dual_convexity_ > 0)
      refuse(solver_, "give primal_convexity or dual_convexity, not both");
  }

  /// Acceleration only ever shrinks one of the step sizes, and soon corrects one that is too large.
  void lengthen_first_step() {
    const double factor = primal_convexity_ > 0
                              ? std::max(1 / (primal_convexity_ * steps_.tau), 1.0)
                              : std::min(dual_convexity_ * std::ranges::min(steps_.sigmas), 1.0);
    steps_.tau *= factor;
    for (double& sigma : steps_.sigmas) sigma /= factor;
  }

  Fields step(const Fields& now) const override {
    const Field& x = now[0];
    const auto [tau, sigmas] = step_numbers(x.trace());
    const fusion::Number theta = is_accelerated() ? x.trace().variable() : theta_;

    Field moved = x;
    for (std::size_t i = 0; i < term_count(); ++i)
      moved = moved - tau * problem_.terms[i].op->adjoint_derivative(x, now[1 + i]);
    Fields next{held(problem_.f->prox(tau, moved))};

    const Field x_bar = held(-theta * x + (1 + theta) * next[0]);
    for (std::size_t i = 0; i < term_count(); ++i) {
      const Field ascended = now[1 + i] + sigmas[i] * problem_.terms[i].op->forward(x_bar);
      next.push_back(problem_.conjugates[i]->prox(sigmas[i], ascended));
    }
    return next;
  }

  void next_variables(std::vector<double>& variables) override {
    if (is_accelerated()) accelerate();
    PrimalDual::next_variables(variables);
    if (is_accelerated()) variables.push_back(theta_);
  }

  /// Algorithm 2 of Chambolle and Pock, or its dual counterpart for a strongly convex g*.
  void accelerate() {
    steps_.tau = next_tau_;
    theta_ = 1 / std::sqrt(1 + 2 * primal_convexity_ * steps_.tau +
                           2 * dual_convexity_ * std::ranges::min(steps_.sigmas));
    const double shrinkage = primal_convexity_ > 0 ? theta_ : 1 / theta_;
    next_tau_ *= shrinkage;
    for (double& sigma : steps_.sigmas) sigma /= shrinkage;
  }

  const PdhgOptions& options_;
  double theta_ = 1;
  double next_tau_ = 0;
  double primal_convexity_ = 0;
  double dual_convexity_ = 0;
};

}  // namespace

SolverReport solve_by_pdhg(const ErasedElement& x, const FunctionalHandle& f,
                           const std::vector<ErasedTerm>& terms, const PdhgOptions& options,
                           const ErasedCallback& callback) {
  Pdhg method(x, f, terms, options);
  return iterate("pdhg", method, x, method.ranks(x), stopping_of(options), callback);
}

}  // namespace tenspace::detail
