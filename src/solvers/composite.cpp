#include "solvers/composite.hpp"

#include <algorithm>
#include <cmath>

#include <tenspace/functionals/combined.hpp>
#include <tenspace/functionals/norms.hpp>
#include <tenspace/operators/algebra.hpp>

#include "solvers/suboptimality.hpp"

namespace tenspace::detail {
namespace {

/// f(x), computed in `scratch`, or infinity if f has no value.
double value_using_scratch(const FunctionalNode& f, const ErasedElement& x,
                           const ErasedElement& scratch) {
  if (!f.has_value()) return HUGE_VAL;
  scratch.assign(x);
  return f.value_in_place(scratch);
}

}  // namespace

Composite::Composite(const char* solver, const ErasedElement& x, FunctionalHandle primal,
                     std::vector<ErasedTerm> given, bool may_split)
    : f(std::move(primal)), terms(std::move(given)) {
  if (terms.empty()) refuse(solver, "needs at least one term");
  for (const auto& [g, op, other] : terms) {
    require_fit(solver, "the operator's domain and x", *op->domain, *x.space);
    require_fit(solver, "the operator's domain and f", *op->domain, *f->space);
    for (const FunctionalHandle& outer : {g, other ? other : g}) {
      require_fit(solver, "the operator's range and g", *op->range, *outer->space);
      require_no_alias(solver, x, all_data(all_data(f->data, outer->data), op->data));
    }
  }
  if (may_split) split();
  if (!f->has_prox()) {
    refuse(solver, may_split ? "f has no known proximal operator"
                             : "f has no known proximal operator; omit tau and sigma, so that the "
                               "solver can split a sum or a composition");
  }
  conjugate_of_f_ = f->conjugate();
  for (const auto& [g, op, other] : terms) {
    if (!g->has_prox() || (other && !other->has_prox())) {
      refuse(solver, may_split ? "g has no known proximal operator"
                               : "g has no known proximal operator; omit tau and sigma, so that "
                                 "the solver can split a sum or a composition");
    }
    conjugates.push_back(g->conjugate());
    adjoints.push_back(op->is_affine() ? adjoint_of(op->derivative()) : nullptr);
  }
}

void Composite::split() {
  std::vector<ErasedTerm> further;
  for (ErasedTerm& term : terms) {
    if (term.convolved_with || term.g->has_prox()) continue;
    std::vector<ErasedTerm> own;
    for (const auto& [g, op] : term.g->summands())
      own.push_back({g, op ? composition_of(op, term.op) : term.op});
    term = own.front();
    further.insert(further.end(), own.begin() + 1, own.end());
  }
  if (!f->has_prox()) {
    // Only constraints that stay in f hold exactly at each iterate, so a box has priority.
    std::vector<FunctionalNode::Summand> summands = f->summands();
    std::stable_partition(summands.begin(), summands.end(),
                          [](const auto& summand) { return summand.g->form() == Form::box; });
    const ErasedSpace::Handle space = f->space;
    f = nullptr;
    for (const auto& [g, op] : summands) {
      const FunctionalHandle joined = op ? nullptr : f ? sum_of(f, g) : g;
      if (joined && (!f || joined->has_prox())) {
        f = joined;
      } else {
        further.push_back({g, op ? op : scaling_by(space, 1)});
      }
    }
    if (!f) f = squared_norm_on("a solver", space, 0);
  }
  terms.insert(terms.end(), further.begin(), further.end());

  // Moves the offset of an affine operator into its functional, which leaves a linear operator.
  for (ErasedTerm& term : terms) {
    if (term.op->linearity != Linearity::affine) continue;
    const ErasedElement shift = (*term.op)(ErasedElement::zero(term.op->domain));
    shift.lincomb(-1, shift, 0, shift);
    term.g = translated_by(term.g, shift.values);
    term.op = term.op->derivative();
  }
}

std::vector<ErasedSpace::Handle> Composite::ranges() const {
  std::vector<ErasedSpace::Handle> spaces;
  for (const ErasedTerm& term : terms) spaces.push_back(term.op->range);
  return spaces;
}

bool Composite::is_affine() const {
  return std::ranges::all_of(terms, [](const ErasedTerm& term) { return term.op->is_affine(); });
}

bool Composite::has_objective() const {
  return f->has_value() && std::ranges::all_of(terms, [](const ErasedTerm& term) {
           return term.g->has_value() && !term.convolved_with;
         });
}

std::optional<double> Composite::objective(const ErasedElement& x) const {
  if (!has_objective()) return {};
  double total = f->value(x);
  for (const ErasedTerm& term : terms) total += term.g->value_in_place((*term.op)(x));
  return total;
}

double Composite::known_part(const ErasedElement& x) const {
  const auto finite = [](double value) { return std::isfinite(value) ? value : 0; };
  double total = f->has_value() ? finite(f->value(x)) : 0;
  for (const ErasedTerm& term : terms)
    total += term.g->has_value() ? finite(term.g->value_in_place((*term.op)(x))) : 0;
  return total;
}

bool Composite::is_good_start(const ErasedElement& x, const StepList& steps) const {
  const double before = objective(x).value_or(HUGE_VAL);
  if (!std::isfinite(before)) return false;

  // A user's value may omit the constraints that its proximal operator imposes.
  const double epsilon = x.space->epsilon();
  const ErasedElement moved = ErasedElement::empty(x.space);
  f->apply_prox(epsilon * steps.tau, x.values, moved.values);
  if (moved.distance(x) > std::sqrt(epsilon) * x.norm()) return false;

  for (std::size_t i = 0; i < terms.size(); ++i) {
    const ErasedElement y = ErasedElement::empty(terms[i].op->range);
    terms[i].op->apply(steps.sigmas[i], x.values, 0, y.values);
    conjugates[i]->apply_prox(steps.sigmas[i], y.values, y.values);
    adjoint_at(i, x)->apply(-steps.tau, y.values, 1, moved.values);
  }
  f->apply_prox(steps.tau, moved.values, moved.values);
  return objective(moved) >= before;
}

OperatorHandle Composite::adjoint_at(std::size_t term, const ErasedElement& x) const {
  return adjoints[term] ? adjoints[term] : adjoint_of(terms[term].op->derivative(&x));
}

// The duality gap is the sum of the Fenchel-Young gaps of f and of each g. An infinite one is
// replaced by an estimate from a proximal step.
CompositeOptimality Composite::estimate_optimality(const ErasedElement& x,
                                                   std::span<const ErasedElement> duals,
                                                   const StepList& steps,
                                                   std::span<const ErasedElement> scratch) const {
  if (!has_objective()) return {{.is_local_estimate = true}};
  const double f_of_x = value_using_scratch(*f, x, scratch[0]);
  double objective = f_of_x;
  double finite_part = f_of_x;
  double gap = 0;
  bool is_exact = is_affine();
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const ErasedElement& y = duals[i];
    const ErasedElement& image = scratch[1 + i];
    terms[i].op->apply(x, image);
    const double pairing = image.dot(y);
    const double value = terms[i].g->value_in_place(image);
    objective += value;
    if (value < HUGE_VAL) finite_part += value;

    const double both =
        value < HUGE_VAL ? value + value_using_scratch(*conjugates[i], y, image) : value;
    if (std::isfinite(both)) {
      gap += both - pairing;
    } else {  // the violation of the constraint, times its multiplier
      is_exact = false;
      image.assign(y);
      terms[i].op->apply(steps.sigmas[i], x.values, 1, image.values);
      conjugates[i]->apply_prox(steps.sigmas[i], image.values, image.values);
      gap += image.distance(y) / steps.sigmas[i] * y.norm();
    }
  }

  const ErasedElement& adjoint_sum = scratch[0];
  const auto set_adjoint_sum = [&](double sign) {  // to ± Σ L* y
    for (std::size_t i = 0; i < terms.size(); ++i)
      adjoint_at(i, x)->apply(sign, duals[i].values, i == 0 ? 0 : 1, adjoint_sum.values);
  };
  if (is_exact && conjugate_of_f_->has_value()) {
    set_adjoint_sum(-1);
    const double pairing = adjoint_sum.dot(x);
    const double own = f_of_x + conjugate_of_f_->value_in_place(adjoint_sum) - pairing;
    const double total = std::max(gap + own, 0.0);
    if (std::isfinite(own)) return {{objective, total, fraction_of(total, objective)}, own > gap};
  }

  // A pure feasibility problem has no objective value to be relative to.
  if (finite_part == 0 && objective == HUGE_VAL)
    return {{.objective = objective, .is_local_estimate = true}};
  const auto linear_decrease = [&](const ErasedElement& z) {
    double decrease = 0;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const OperatorHandle linear = terms[i].op->derivative(&x);
      linear->apply(x, scratch[1 + i]);
      linear->apply(-1, z.values, 1, scratch[1 + i].values);
      decrease += scratch[1 + i].dot(duals[i]);
    }
    return decrease;
  };
  set_adjoint_sum(1);
  const double decrease =
      long_step_decrease(*f, x, f_of_x, adjoint_sum, linear_decrease, finite_part, steps.tau);
  return {{objective, {}, fraction_of(gap + decrease, finite_part), true}, decrease > gap};
}

}  // namespace tenspace::detail
