#pragma once

#include <chrono>
#include <optional>

#include <tenspace/core/shape.hpp>

namespace tenspace::detail {

/// Lets a host program, such as Python, watch and interrupt the long loops of this thread while it
/// lives. Not for partitioned spaces, whose ranks would disagree.
class Supervisor {
 public:
  /// About the longest that a loop should go without asking.
  static constexpr std::chrono::duration<double> period{0.1};

  /// Where a solver is, in this call.
  struct Position {
    Index iteration;
    double residual;
  };

  Supervisor();
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  virtual ~Supervisor();

  /// The innermost one of this thread, or null.
  static Supervisor* current();

  /// Loops ask this after each step, so it must be cheap.
  virtual bool wants_stop(const std::optional<Position>& position) = 0;

  /// Set once a solver iterates on a state that it is to keep. An exception would lose that, so
  /// inner loops then finish.
  bool is_state_at_stake = false;

 private:
  Supervisor* outer_;
};

/// Throws Error if this thread's supervisor wants to stop, unless a state is at stake.
void throw_if_interrupted(const char* call);

}  // namespace tenspace::detail
