#pragma once

// Scans on a CPU.

#include <tenspace/kernel/detail/cpu/lines.hpp>
#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/kernel/detail/scan_pass.hpp>

namespace tenspace::detail {

template <class Formula, Reducer R>
struct ScanPieces {
  using Value = typename R::value_type;

  ScanPass<Formula, R> shared_pass;
  bool walks_across;
  bool has_unit_stride;

  void operator()(const LinePiece& lines) const {
    if (!walks_across) return along(lines);
    has_unit_stride ? across<unit_stride>(lines) : across<any_stride>(lines);
  }

  [[gnu::flatten]] void along(const LinePiece line) const {
    const auto pass = shared_pass;  // a local copy, which no store can alias
    Value running = pass.start(line.along(0), line.piece);
    for (Index position = line.begin; position < line.end; ++position) {
      const auto point = line.along(position);
      const Value total = pass.advance(running, pass.reducer.lift(pass.formula(point)));
      if (!pass.is_for_totals) pass.store(point, total);
    }
    if (pass.is_for_totals) pass.pieces(line.along(0), line.piece) = running;
  }

  template <int Width>
  [[gnu::flatten]] void across(const LinePiece lines) const {
    const auto pass = shared_pass;
    std::array<Value, host::lines_side_by_side> running;
    for (Index line = 0; line < lines.width; ++line) {
      running[line] = pass.start(lines.across(0, line), lines.piece);
    }
    const auto advance = [&](Index position, Index line) {
      const auto point = lines.across<Width>(position, line);
      const Value total = pass.advance(running[line], pass.reducer.lift(pass.formula(point)));
      if (!pass.is_for_totals) pass.store(point, total);
    };
    for (Index position = lines.begin; position < lines.end; ++position) {
#pragma omp simd
      for (Index line = 0; line < lines.width; ++line) advance(position, line);
    }
    for (Index line = 0; pass.is_for_totals && line < lines.width; ++line) {
      pass.pieces(lines.across(0, line), lines.piece) = running[line];
    }
  }
};

}  // namespace tenspace::detail
