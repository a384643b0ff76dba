#include <tenspace/solvers/admm.hpp>

#include "solvers/primal_dual.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* admm = "linearized_admm";

/// Linearized ADMM in the unscaled multipliers y = u / σ, which keep their meaning when σ changes.
/// Its arrays are x, each y, and each y + (L x - z) / σ, which replaces z. Its dual steps are the
/// penalty parameters 1 / σ.
class Admm final : public PrimalDual {
 public:
  Admm(const ErasedElement& x, const FunctionalHandle& f, const std::vector<ErasedTerm>& terms,
       const AdmmOptions& options)
      : PrimalDual(admm, x, f, terms, options) {
    refuse_convolutions();
    require_linear();
  }

  void start(const ErasedElement& x, const std::vector<ErasedElement>& duals) override {
    if (!has_given_steps()) {
      choose_steps(x, step_margin);
    } else if (given_sigmas_.size() > 1) {
      auto sigmas = for_each_term(admm, given_sigmas_, term_count());
      for (double& sigma : sigmas) sigma = 1 / sigma;
      set_steps(listed_steps(admm, given_tau_, sigmas, norms_for_given_steps(x)));
    } else {
      set_steps(admm_steps(given_tau_, given_sigma(), norm_for_given_steps(x), term_count()));
    }

    // The textbook start z = 0 would discard a warm start, so it is used only with given steps.
    std::vector<ErasedElement> all = first_point(x, duals);
    for (std::size_t i = 0; i < term_count(); ++i) {
      all.push_back(all[1 + i].copy());
      if (has_given_steps() && duals.empty())
        problem_.terms[i].op->apply(steps_.sigmas[i], x.values, 0, all.back().values);
    }
    iterates_ = Iterates(all);
    if (!has_given_steps()) start_adapting();
  }

 private:
  std::vector<ErasedSpace::Handle> spaces() const override {
    std::vector<ErasedSpace::Handle> all = PrimalDual::spaces();
    for (const ErasedTerm& term : problem_.terms) all.push_back(term.op->range);
    return all;
  }

  Fields step(const Fields& now) const override {
    const auto [tau, sigmas] = step_numbers(now[0].trace());
    Field moved = now[0];
    for (std::size_t i = 0; i < term_count(); ++i)
      moved = moved - tau * problem_.terms[i].op->adjoint(now[1 + term_count() + i]);
    Fields next{held(problem_.f->prox(tau, moved))};

    for (std::size_t i = 0; i < term_count(); ++i) {
      const Field ascended = now[1 + i] + sigmas[i] * problem_.terms[i].op->forward(next[0]);
      next.push_back(held(problem_.conjugates[i]->prox(sigmas[i], ascended)));
    }
    for (std::size_t i = 1; i <= term_count(); ++i) next.push_back(2 * next[i] - now[i]);
    return next;
  }
};

}  // namespace

SolverReport solve_by_admm(const ErasedElement& x, const FunctionalHandle& f,
                           const std::vector<ErasedTerm>& terms, const AdmmOptions& options,
                           const ErasedCallback& callback) {
  Admm method(x, f, terms, options);
  return iterate(admm, method, x, method.ranks(x), stopping_of(options), callback);
}

}  // namespace tenspace::detail
