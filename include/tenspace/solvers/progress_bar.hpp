#pragma once

#include <chrono>
#include <string>

#include <tenspace/solvers/callback.hpp>

namespace tenspace {

/// A solver callback that draws a bar on standard error if that is a terminal, and erases it when
/// it goes.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label = "solving");
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// It is called `when_convenient`, so it does not slow a solver down.
  static Index interval() { return when_convenient; }

  template <class Iterate>
  void operator()(const Iterate& /*x*/, const Progress& progress) {
    draw(progress);
  }

 private:
  void draw(const Progress& progress);

  std::string label_;
  bool is_terminal_;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace tenspace
