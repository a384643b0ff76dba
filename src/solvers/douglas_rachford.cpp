#include <cmath>

#include <tenspace/solvers/douglas_rachford.hpp>

#include "solvers/recurrence.hpp"
#include "solvers/steps.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* splitting = "douglas_rachford";

struct DouglasRachfordState {
  /// The proximal point of the primal sequence, which is what converges to a minimiser; that
  /// sequence; and a dual one for each term.
  Iterates iterates;
  StepList steps{};
};

class DouglasRachford final : public RecurrenceWith<DouglasRachfordState> {
 public:
  DouglasRachford(FunctionalHandle f, std::vector<ErasedTerm> terms,
                  const DouglasRachfordOptions& options)
      : RecurrenceWith(splitting, options.max_iterations),
        f_(std::move(f)),
        terms_(std::move(terms)),
        options_(options) {
    for (ErasedTerm& term : terms_) {
      term.g = term.g->conjugate();
      if (term.convolved_with) term.convolved_with = term.convolved_with->conjugate();
    }
  }

  void start(const ErasedElement& x) override {
    std::vector<std::optional<double>> norms;
    for (const ErasedTerm& term : terms_)
      norms.push_back(norm_for_steps({term.op}, x, options_.tau && !options_.sigma.empty()));
    state_.steps = douglas_rachford_steps(options_.tau, options_.sigma, norms);
    std::vector<ErasedElement> start{x, x.copy()};
    for (const ErasedTerm& term : terms_) start.push_back(ErasedElement::zero(term.op->range));
    state_.iterates = Iterates(start);
  }

  double residual() const override {
    double total = state_.iterates.change(1) / state_.steps.tau;
    for (std::size_t i = 0; i < terms_.size(); ++i)
      total = std::hypot(total, state_.iterates.change(2 + i) / state_.steps.sigmas[i]);
    return total / options_.relaxation;
  }

 private:
  // Algorithm 3.1 of Boţ and Hendrich, with its names.
  Fields step(const Fields& now) const override {
    require_duals(splitting, std::span(state_.iterates.now).subspan(2), operators_of(terms_));
    const auto& [tau, sigmas] = state_.steps;
    const Field& x = now[1];
    const Fields v(now.begin() + 2, now.end());

    const Field p1 = held(f_->prox(tau, minus_adjoints(x, v)));
    const Field w1 = held(2 * p1 - x);
    Fields p2;
    Fields w2;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      p2.push_back(
          held(terms_[i].g->prox(sigmas[i], v[i] + sigmas[i] / 2 * terms_[i].op->forward(w1))));
      w2.push_back(held(2 * p2[i] - v[i]));
    }

    const Field z1 = held(minus_adjoints(w1, w2));
    const Field reflected = held(2 * z1 - w1);
    Fields next{p1, x + options_.relaxation * (z1 - p1)};
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Field moved = w2[i] + sigmas[i] / 2 * terms_[i].op->forward(reflected);
      const Field z2 =
          held(terms_[i].convolved_with ? terms_[i].convolved_with->prox(sigmas[i], moved) : moved);
      next.push_back(v[i] + options_.relaxation * (z2 - p2[i]));
    }
    return next;
  }

  /// x - τ/2 Σ L_i* y_i.
  Field minus_adjoints(Field x, const Fields& y) const {
    for (std::size_t i = 0; i < y.size(); ++i)
      x = x - state_.steps.tau / 2 * terms_[i].op->adjoint(y[i]);
    return x;
  }

  FunctionalHandle f_;
  std::vector<ErasedTerm> terms_;  // with the conjugates of the functionals
  const DouglasRachfordOptions& options_;
};

}  // namespace

SolverReport solve_by_douglas_rachford(const ErasedElement& x, const FunctionalHandle& f,
                                       const std::vector<ErasedTerm>& terms,
                                       const DouglasRachfordOptions& options,
                                       const ErasedCallback& callback) {
  if (terms.empty()) refuse(splitting, "needs at least one term");
  if (!(options.relaxation > 0 && options.relaxation < 2))
    refuse(splitting, "the relaxation must lie strictly between 0 and 2");
  for (const ErasedTerm& term : terms) {
    check_composite(splitting, x, *f, *term.g, *term.op);
    if (term.convolved_with) check_composite(splitting, x, *f, *term.convolved_with, *term.op);
    term.op->require_linear(splitting);
  }
  DouglasRachford method(f, terms, options);
  return iterate(splitting, method, x, partition_of_problem(x, operators_of(terms)),
                 stopping_of(options), callback);
}

}  // namespace tenspace::detail
