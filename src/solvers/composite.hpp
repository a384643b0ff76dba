#pragma once

#include "solvers/method.hpp"
#include "solvers/problem.hpp"
#include "solvers/steps.hpp"

namespace tenspace::detail {

struct CompositeOptimality : Optimality {
  /// Whether f's term dominates the gap, which only a primal step can close.
  bool is_mostly_primal = false;
};

/// The problem f(x) + Σ g_i(L_i x) of the primal-dual solvers.
class Composite {
 public:
  /// Validates the problem. If it `may_split`, sums and compositions without a proximal operator
  /// become further terms, after the user's.
  Composite(const char* solver, const ErasedElement& x, FunctionalHandle primal,
            std::vector<ErasedTerm> given, bool may_split);

  std::vector<ErasedSpace::Handle> ranges() const;
  bool is_affine() const;

  /// Empty if a functional has no value.
  std::optional<double> objective(const ErasedElement& x) const;

  /// The sum of the values that are known and finite.
  double known_part(const ErasedElement& x) const;

  /// Whether x is feasible, and one iteration from it with zero dual variables does not improve it.
  bool is_good_start(const ErasedElement& x, const StepList& steps) const;

  /// The objective and the duality gap at x and `duals`, which lie in the domains of their
  /// functionals. `scratch` has an array like each.
  CompositeOptimality estimate_optimality(const ErasedElement& x,
                                          std::span<const ErasedElement> duals,
                                          const StepList& steps,
                                          std::span<const ErasedElement> scratch) const;

  FunctionalHandle f;
  std::vector<ErasedTerm> terms;
  std::vector<FunctionalHandle> conjugates;  ///< of each g
  std::vector<OperatorHandle> adjoints;      ///< null for a nonlinear operator

 private:
  void split();
  bool has_objective() const;
  OperatorHandle adjoint_at(std::size_t term, const ErasedElement& x) const;

  FunctionalHandle conjugate_of_f_;
};

}  // namespace tenspace::detail
