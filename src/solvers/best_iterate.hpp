#pragma once

#include <cmath>

#include "solvers/method.hpp"

namespace tenspace::detail {

/// A copy of the checked iterate with the lowest merit.
class BestIterate {
 public:
  const ErasedElement& x() const { return x_; }
  const SolverCheck& check() const { return check_; }
  double merit() const { return merit_; }

  void consider(const ErasedElement& x, double merit, const SolverCheck& check) {
    if (!(merit < merit_)) return;
    if (!x_.space) x_ = ErasedElement::empty(x.space);
    x_.assign(x);
    merit_ = merit;
    check_ = check;
  }

  /// Recomputes the merit, since it may have been an estimate, or that of another problem.
  void review(const Method& method) {
    if (merit_ < HUGE_VAL) merit_ = method.merit(x_).value_or(HUGE_VAL);
  }

  /// Whether it is better than a point of this merit, by more than rounding. An infinite objective
  /// is inconclusive: an iterate may be almost feasible, and far closer to the solution.
  bool beats(double merit) const {
    if (!(merit_ < HUGE_VAL)) return false;
    return std::isnan(merit) ||
           (merit < HUGE_VAL && merit - merit_ > 16 * x_.space->epsilon() * std::abs(merit_));
  }

  void transfer(Archive& archive, const ErasedSpace::Handle& space) {
    archive(merit_, check_.iteration, check_.residual, check_.objective, check_.gap);
    if (merit_ < HUGE_VAL) archive.array(x_, space);
  }

 private:
  ErasedElement x_;
  double merit_ = HUGE_VAL;
  SolverCheck check_;
};

}  // namespace tenspace::detail
