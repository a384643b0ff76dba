#pragma once

#include <chrono>
#include <string>

#include <tenspace/solvers/callback.hpp>

namespace tenspace {

/// A solver callback that draws a progress bar on standard error if that is a terminal, and erases
/// it on destruction.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label = "solving");
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Returns `when_convenient`, so that the bar does not slow a solver down.
  static Index interval() { return when_convenient; }

  /// Redraws the bar, at most ten times a second.
  template <class Iterate>
  void operator()(const Iterate& /*x*/, const Progress& progress) {
    draw(progress.iteration, progress.max_iterations, progress.residual);
  }

  /// The same for any other work, of which `done` of `total` parts are done.
  void show(Index done, Index total) { draw(done, total, {}); }

 private:
  void draw(Index done, Index total, std::optional<double> residual);

  std::string label_;
  bool is_terminal_;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace tenspace
