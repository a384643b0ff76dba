#pragma once

#include <any>
#include <utility>

namespace tenspace {

/// What a solver needs to go on where it stopped. Pass its address as the option `state`: an empty
/// one is filled, and a filled one is continued, with the step sizes that it has.
class SolverState {
 public:
  SolverState() = default;
  ~SolverState() = default;

  // Copies would share their arrays.
  SolverState(const SolverState&) = delete;
  SolverState& operator=(const SolverState&) = delete;
  SolverState(SolverState&& other) noexcept : saved_(std::exchange(other.saved_, {})) {}

  SolverState& operator=(SolverState&& other) noexcept {
    saved_ = std::exchange(other.saved_, {});
    return *this;
  }

  /// Whether the next call would start afresh.
  bool is_empty() const { return !saved_.has_value(); }

  /// Frees its arrays. The next call starts afresh.
  void reset() { saved_.reset(); }

 private:
  friend std::any& saved_in(SolverState& state) { return state.saved_; }

  std::any saved_;
};

}  // namespace tenspace
