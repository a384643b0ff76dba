#include <algorithm>
#include <iomanip>
#include <iostream>
#include <utility>

#include <unistd.h>

#include <tenspace/solvers/progress_bar.hpp>

#include "core/message.hpp"

namespace tenspace {
namespace {

constexpr const char* erase_line = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), is_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (is_terminal_) std::cerr << erase_line << std::flush;
}

void ProgressBar::draw(Index done, Index total, std::optional<double> residual) {
  if (!is_terminal_) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + std::chrono::milliseconds(100);

  constexpr Index width = 30;
  const Index filled = total > 0 ? width * std::clamp<Index>(done, 0, total) / total : width;
  std::cerr << detail::message(
                   erase_line, label_, " [", std::string(filled, '#'),
                   std::string(width - filled, '.'), "] ", done, '/', total,
                   residual ? detail::message(", residual ", std::setprecision(2), *residual) : "")
            << std::flush;
}

}  // namespace tenspace
