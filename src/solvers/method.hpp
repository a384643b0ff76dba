#pragma once

// The interface between a solver and the shared iteration loop.

#include <cmath>
#include <variant>

#include <tenspace/solvers/report.hpp>

#include "solvers/snapshot.hpp"

namespace tenspace::detail {

/// The norm of the fixed-point residual (the last update) or of a linear system's residual, and the
/// problem's scale in that norm.
struct ResidualNorm {
  double length = 0;
  double scale = 1;
};

/// An estimate of how far an iterate's objective is above the minimum.
struct Optimality {
  std::optional<double> objective = {};
  std::optional<double> gap = {};

  /// (objective - minimum) / |objective|, from 0 to 1.
  double suboptimality = 0;

  /// Whether that rests on local gradients only, so that the run's history must confirm it.
  bool is_local_estimate = false;
};

/// How far a method may run ahead of the loop, which counts the iterations one by one: until the
/// loop may need the iterate.
struct Leeway {
  Index iterations = 1;

  // It must also pause after a residual norm that is not between these.
  double floor = 0;
  double ceiling = HUGE_VAL;

  /// A higher floor, at which the loop would copy an iterate that is at hand.
  double floor_of_best = 0;
};

/// A solver on one problem, with the state of its iteration.
class Method {
 public:
  /// How many iterations were taken, or why none could be.
  using Outcome = std::variant<Index, StopReason>;

  virtual ~Method() = default;

  /// Initialises from `x` and from dual variables, if any are given. It may keep and write them.
  virtual void start(const ErasedElement& x, const std::vector<ErasedElement>& duals) = 0;

  /// Saves its state, or resumes from one.
  virtual void transfer(Archive& archive) = 0;

  virtual const ErasedElement& iterate() const = 0;
  virtual std::vector<ErasedElement> duals() const { return {}; }
  virtual std::vector<ErasedSpace::Handle> dual_spaces() const { return {}; }

  /// Takes from 1 to `most` iterations.
  virtual Outcome advance(Index most) = 0;

  /// Valid after `advance(1)`, and before `estimate_optimality`.
  virtual ResidualNorm residual_norm() const = 0;
  virtual Optimality estimate_optimality() const { return {}; }

  /// The merit function, lower being better: the objective, or a linear system's residual norm.
  virtual std::optional<double> merit(const ErasedElement& x) const = 0;

  /// A number by which a resumed run can tell that its problem has changed.
  virtual std::optional<double> fingerprint(const ErasedElement& x) const { return merit(x); }

  /// The merit of a warm start that is worth a copy, since the first iterations may be worse.
  virtual std::optional<double> merit_of_good_start() const { return {}; }

  /// Whether the objective decreases monotonically, so that the last iterate is the best and the
  /// method cannot diverge.
  virtual bool descends() const { return false; }

  /// Whether `residual_norm` is available without a step, and is checked after each.
  virtual bool checks_always() const { return false; }

  /// Whether it solves a linear system. Its residual is then updated recursively, so `restart` must
  /// recompute the true residual from x.
  virtual bool solves_equation() const { return false; }
  virtual void restart() {}

  // These are for methods that solve a linear system.

  virtual void allow(const Leeway& /*leeway*/) {}

  /// Whether `iterate` is that of the last `advance`, and costs nothing.
  virtual bool has_iterate_at_hand() const { return true; }

  /// False if it minimises another error, while the residual may rise.
  virtual bool is_judged_by_residual() const { return false; }

  /// Whether the method needs a self-adjoint system, and this one is not. Unless `is_thorough`,
  /// only if that is gross.
  virtual bool lacks_symmetry(bool /*is_thorough*/) const { return false; }

  /// Whether the operator is singular, as far as `iterations` more can tell, for a run that has not
  /// got beyond the iterate `best`.
  virtual bool is_singular(const ErasedElement& /*best*/, Index /*iterations*/) const {
    return false;
  }

  /// The fewest iterations between checks by default: enough that a check costs little beside them.
  virtual Index check_interval() const { return 10; }

  virtual bool is_fused() const { return false; }
};

/// The residual norm below which that of a problem of this `scale` may be mere rounding error.
inline double close_residual(double epsilon, double scale) { return std::sqrt(epsilon) * scale; }

}  // namespace tenspace::detail
