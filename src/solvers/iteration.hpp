#pragma once

// The loop that all solvers share.

#include <any>
#include <variant>

#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

#include "solvers/problem.hpp"

namespace tenspace::detail {

/// A solver on one problem, with the state of its iteration.
class Method {
 public:
  /// How many iterations were taken, or why none could be.
  using Outcome = std::variant<Index, StopReason>;

  virtual ~Method() = default;

  /// Makes a state from `x`, which it may keep and write.
  virtual void start(const ErasedElement& x) = 0;

  /// Gives up the state.
  virtual std::any save() = 0;
  virtual void resume(std::any state) = 0;

  virtual const ErasedElement& iterate() const = 0;

  /// Takes from 1 to `most` iterations.
  virtual Outcome advance(Index most) = 0;

  /// After a call of `advance(1)`.
  virtual double residual() const = 0;

  /// What the residual is relative to; by default the first one. With one, a method that
  /// `has_first_residual` is checked before it has taken a step.
  virtual std::optional<double> reference() const { return {}; }
  virtual bool has_first_residual() const { return false; }

  /// Whether the residual is only updated, so that `restart` must confirm it from x. Then
  /// `true_residual` does the same, but leaves the iteration as it is.
  virtual bool updates_residual() const { return false; }
  virtual void restart() {}
  virtual double true_residual() const { return residual(); }

  /// Whether f always falls, so that a growing residual is no divergence.
  virtual bool descends() const { return false; }

  virtual bool is_fused() const { return false; }
};

/// A Method that keeps all of its state in one value.
template <class State>
class MethodWith : public Method {
 public:
  std::any save() final { return std::move(state_); }
  void resume(std::any state) final { state_ = std::any_cast<State>(std::move(state)); }

 protected:
  State state_{};
};

struct Stopping {
  Index max_iterations;
  double tolerance;
  Index check_every;
  SolverState* state;
};

template <class Options>
Stopping stopping_of(const Options& options) {
  if constexpr (requires { options.check_every; }) {
    return {options.max_iterations, options.tolerance, options.check_every, options.state};
  } else {
    return {options.max_iterations, options.tolerance, 1, options.state};
  }
}

/// Runs `method` from `x`, and leaves the last iterate there whatever happens. A failure on one of
/// the `ranks` is one on all.
SolverReport iterate(const char* solver, Method& method, const ErasedElement& x,
                     const Partition* ranks, const Stopping& stopping,
                     const ErasedCallback& callback);

}  // namespace tenspace::detail
