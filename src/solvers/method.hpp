#pragma once

// What the shared loop asks of a solver.

#include <variant>

#include <tenspace/solvers/report.hpp>

#include "solvers/snapshot.hpp"

namespace tenspace::detail {

/// The length of the last step, or of an equation's residual, and the problem's size in that norm.
struct Motion {
  double length = 0;
  double scale = 1;
};

/// How far an iterate is from the least objective.
struct Appraisal {
  std::optional<double> objective = {};
  std::optional<double> gap = {};

  /// The share of the objective that is above the least, from 0 to 1.
  double excess = 0;

  /// Whether that rests on slopes at the iterate, so that the course of the run must bear it out.
  bool is_local = false;
};

/// A solver on one problem, with the state of its iteration.
class Method {
 public:
  /// How many iterations were taken, or why none could be.
  using Outcome = std::variant<Index, StopReason>;

  virtual ~Method() = default;

  /// Makes a state from `x` and from dual variables, if any are given. It may keep and write them.
  virtual void start(const ErasedElement& x, const std::vector<ErasedElement>& duals) = 0;

  /// Saves its state, or resumes from one.
  virtual void transfer(Archive& archive) = 0;

  virtual const ErasedElement& iterate() const = 0;
  virtual std::vector<ErasedElement> duals() const { return {}; }
  virtual std::vector<ErasedSpace::Handle> dual_spaces() const { return {}; }

  /// Takes from 1 to `most` iterations.
  virtual Outcome advance(Index most) = 0;

  /// After a call of `advance(1)`, and before `appraise`.
  virtual Motion motion() const = 0;
  virtual Appraisal appraise() const { return {}; }

  /// What ranks points, the lower the better: the objective, or an equation's residual.
  virtual std::optional<double> merit(const ErasedElement& x) const = 0;

  /// A number by which a resumed run can tell that its problem has changed.
  virtual std::optional<double> fingerprint(const ErasedElement& x) const { return merit(x); }

  /// After `start`, if that is worth the memory to keep, since the first iterations may be worse.
  virtual std::optional<double> merit_of_good_start() const { return {}; }

  /// Whether the objective always falls, so that there is no better iterate and no divergence.
  virtual bool descends() const { return false; }

  /// Whether `motion` needs no step, and it is checked after each.
  virtual bool checks_always() const { return false; }

  /// Whether its motion is an equation's residual. That is only updated, so `restart` must confirm
  /// it from x.
  virtual bool solves_equation() const { return false; }
  virtual void restart() {}

  /// The fewest iterations between checks by default: enough that a check costs little beside them.
  virtual Index check_interval() const { return 10; }

  virtual bool is_fused() const { return false; }
};

}  // namespace tenspace::detail
