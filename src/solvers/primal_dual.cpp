#include "solvers/primal_dual.hpp"

#include <cmath>

#include "solvers/suboptimality.hpp"

namespace tenspace::detail {
namespace {

StepBalance::Move move_between(const ErasedElement& now, const ErasedElement& before) {
  const double length = now.distance(before);
  const double noise = 4 * now.space->epsilon() * now.norm();
  return {std::max(length, noise), length <= noise};
}

}  // namespace

std::vector<ErasedElement> PrimalDual::duals() const {
  const auto own = std::span(iterates_.now).subspan(1, term_count());
  return {own.begin(), own.end()};
}

void PrimalDual::transfer(Archive& archive) {
  transfer_iterates(archive, spaces());
  archive(do_steps_vary_, steps_.tau);
  archive.numbers(steps_.sigmas, term_count());
  balance_.transfer(archive, term_count());
}

Method::Outcome PrimalDual::advance(Index most) {
  measured_.reset();
  if (!balance_.is_adapting()) return take_iterations(most, most);
  // Step-size balancing compares consecutive iterates, so its iteration is taken alone.
  const Index taken =
      take_iterations(std::clamp<Index>(balance_.until_update() - 1, 1, most), most);
  if (balance_.count(taken)) {
    const std::vector<ErasedElement> now = duals();
    const std::span<const ErasedElement> before = previous_duals();
    std::vector moves{move_between(iterate(), iterates_.previous[0])};
    for (std::size_t i = 0; i < term_count(); ++i) moves.push_back(move_between(now[i], before[i]));
    change_steps(balance_.adapted(steps_, moves, moves[0].is_noise && is_primal_suboptimal()));
  }
  return taken;
}

bool PrimalDual::is_primal_suboptimal() {
  measured_ = residual_norm();
  const auto found = problem_.estimate_optimality(iterate(), duals(), steps_, iterates_.previous);
  return found.is_mostly_primal && found.suboptimality > 64 * iterate().space->epsilon() &&
         !is_negligible(found.objective.value_or(0), *this);
}

// In the step-weighted norm of the convergence proofs, which gives x and each dual the same unit.
ResidualNorm PrimalDual::residual_norm() const {
  if (measured_) return *measured_;
  ResidualNorm total{0, 0};
  const auto add = [&](std::size_t k, double step) {
    total.length = std::hypot(total.length, iterates_.change(k) / std::sqrt(step));
    total.scale = std::hypot(total.scale, iterates_.now[k].norm() / std::sqrt(step));
  };
  add(primal_array(), steps_.tau);
  for (std::size_t i = 0; i < term_count(); ++i) add(1 + i, steps_.sigmas[i]);
  return total;
}

Optimality PrimalDual::estimate_optimality() const {
  const Optimality& found =
      problem_.estimate_optimality(iterate(), duals(), steps_, iterates_.previous);
  return found;
}

void PrimalDual::require_linear() const {
  for (const ErasedTerm& term : problem_.terms) term.op->require_linear(solver_);
}

void PrimalDual::refuse_convolutions() const {
  for (const ErasedTerm& term : problem_.terms) {
    if (term.convolved_with) refuse(solver_, "only douglas_rachford takes convolved_with");
  }
}

std::vector<Known> PrimalDual::norms_for_given_steps(const ErasedElement& x) const {
  std::vector<Known> norms;
  for (const ErasedTerm& term : problem_.terms)
    norms.push_back(norm_for_steps({term.op}, x, given_tau_ && !given_sigmas_.empty()));
  return norms;
}

Known PrimalDual::norm_for_given_steps(const ErasedElement& x) const {
  return norm_for_steps(operators_of(problem_.terms), x, given_tau_ && !given_sigmas_.empty());
}

void PrimalDual::choose_steps(const ErasedElement& x, double product) {
  balance_ = StepBalance(solver_, problem_, x, product);
  steps_ = balance_.first_steps(problem_, x);
  do_steps_vary_ = true;
  if (problem_.is_good_start(x, steps_)) good_start_ = problem_.objective(x);
}

void PrimalDual::set_steps(StepList steps) {
  balance_ = {};
  steps_ = std::move(steps);
  do_steps_vary_ = false;
}

std::vector<ErasedElement> PrimalDual::first_point(const ErasedElement& x,
                                                   const std::vector<ErasedElement>& duals) const {
  std::vector<ErasedElement> all{x};
  for (std::size_t i = 0; i < term_count(); ++i)
    all.push_back(duals.empty() ? ErasedElement::zero(problem_.terms[i].op->range) : duals[i]);
  return all;
}

std::vector<ErasedSpace::Handle> PrimalDual::spaces() const {
  std::vector<ErasedSpace::Handle> all = problem_.ranges();
  all.insert(all.begin(), problem_.f->space);
  return all;
}

auto PrimalDual::step_numbers(fusion::Trace& trace) const -> StepNumbers {
  const auto number = [&](double value) { return do_steps_vary_ ? trace.variable() : value; };
  StepNumbers numbers{number(steps_.tau), {}};
  for (const double sigma : steps_.sigmas) numbers.sigmas.push_back(number(sigma));
  return numbers;
}

void PrimalDual::next_variables(std::vector<double>& variables) {
  if (!do_steps_vary_) return;
  variables.push_back(steps_.tau);
  variables.insert(variables.end(), steps_.sigmas.begin(), steps_.sigmas.end());
}

}  // namespace tenspace::detail
