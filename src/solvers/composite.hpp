#pragma once

#include "solvers/method.hpp"
#include "solvers/problem.hpp"
#include "solvers/steps.hpp"

namespace tenspace::detail {

struct CompositeAppraisal : Appraisal {
  bool blames_x = false;  ///< most of the gap is that of f, which only a step of x can close
};

/// The problem f(x) + Σ g_i(L_i x) of the primal-dual solvers.
class Composite {
 public:
  /// Checks it. If it `may_split`, sums and compositions without a proximal become further terms,
  /// after the user's.
  Composite(const char* solver, const ErasedElement& x, FunctionalHandle primal,
            std::vector<ErasedTerm> given, bool may_split);

  std::vector<ErasedSpace::Handle> ranges() const;
  bool is_affine() const;

  /// Nothing if a functional does not know its value.
  std::optional<double> objective(const ErasedElement& x) const;

  /// The sum of the values that are known and finite.
  double known_part(const ErasedElement& x) const;

  /// Whether x is feasible, and one iteration from it without dual variables makes it no better.
  bool is_good_start(const ErasedElement& x, const StepList& steps) const;

  /// Of x and duals that are in the domains of their functionals. `scratch` has an array like each.
  CompositeAppraisal appraise(const ErasedElement& x, std::span<const ErasedElement> duals,
                              const StepList& steps, std::span<const ErasedElement> scratch) const;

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
