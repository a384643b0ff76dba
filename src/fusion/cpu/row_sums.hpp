#pragma once

// The CPU kernel's stencil loops. Each sum of taps is decoded once into SIMD loops, which are
// reused for all rows of a tile that lie in the same boxes.

#include <array>
#include <span>
#include <vector>

#include "fusion/tile_place.hpp"

namespace tenspace::detail::fusion {

/// Where a slot's values are: in its scratch memory, or in an array.
template <class Real>
struct RowView {
  Real* corner;
  Index pitch;

  Real* at(int column) const { return corner + column * pitch; }
};

/// A tap's scratch offset, decomposed into a slot and a shift.
struct RowSource {
  int view;
  int column;
  int row;

  template <class Real>
  const Real* in(const RowView<Real>* views, int own_column) const {
    return views[view].at(own_column + column) + row;
  }
};

/// One SIMD loop: a group of taps, applied to a segment of a row.
template <class Real>
struct TapLoop {
  struct Tap {
    Real coefficient;
    TapKind kind;
    std::array<RowSource, 2> sources;
  };

  static constexpr int max_taps = 9;

  void (*run)(const TapLoop& loop, const RowView<Real>* views, int column, Real* out);
  Span rows;
  bool is_partial;  ///< writes a partial sum, which the next loop continues
  std::array<Tap, max_taps> taps;
};

template <class Real>
class RowSums {
 public:
  /// Resets for a new tile. The arguments must outlive the work on it. `views` has one entry per
  /// slot, then one for a row of zeros and one for partial sums.
  void start(const TileProgram& program, const Real* numbers, const TilePlace& tile,
             const RowView<Real>* views);

  /// The source row if the sum is a plain copy, or else null.
  const Real* plain(int sum, int column) const {
    return sums_[sum].is_plain ? sums_[sum].source.in(views_, column) : nullptr;
  }

  /// Evaluates a sum on one row. `boxes` is a bit mask of those that contain the column and the
  /// slice. `rows` must be equal in all calls for a sum. `out` may alias a row that the taps read
  /// without a shift.
  void add_up(int sum, const Span& rows, unsigned boxes, int column, Real* out) {
    const Plan* plan = sums_[sum].plans.data();
    const Plan* const end = plan + sums_[sum].plans.size();
    while (plan != end && plan->boxes != (boxes & sums_[sum].boxes)) ++plan;
    if (plan == end) plan = &add_plan(sum, rows, boxes & sums_[sum].boxes);
    for (const TapLoop<Real>& loop : std::span(loops_).subspan(plan->first_loop, plan->loop_count))
      loop.run(loop, views_, column, loop.is_partial ? views_[partial_view()].corner : out);
  }

 private:
  using Tap = typename TapLoop<Real>::Tap;

  struct Plan {
    unsigned boxes;
    std::size_t first_loop;
    std::size_t loop_count;
  };

  struct Sum {
    bool is_plain;
    RowSource source;  ///< valid if `is_plain`
    unsigned boxes;    ///< bit mask of its taps' boxes
    std::vector<Plan> plans;
  };

  int zero_view() const { return program_->slot_count; }
  int partial_view() const { return program_->slot_count + 1; }

  RowSource source_at(int offset) const;
  const Plan& add_plan(int sum, const Span& rows, unsigned boxes);
  void add_loops(std::span<Tap> taps, const Span& rows);

  const TileProgram* program_ = nullptr;
  const Real* numbers_ = nullptr;
  const TilePlace* tile_ = nullptr;
  const RowView<Real>* views_ = nullptr;
  std::array<Sum, TileProgram::max_sums> sums_{};
  std::vector<TapLoop<Real>> loops_;
};

}  // namespace tenspace::detail::fusion
