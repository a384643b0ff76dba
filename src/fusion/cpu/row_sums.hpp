#pragma once

// The sums of taps in the row kernel. Each is decoded once into vector loops, which then serve all
// rows of a tile that lie in the same boxes.

#include <array>
#include <span>
#include <vector>

#include "fusion/gpu/tile_place.hpp"

namespace tenspace::detail::fusion {

/// Where a slot's values are: in its scratch memory, or in an array.
template <class Real>
struct RowView {
  Real* corner;
  Index pitch;

  Real* at(int column) const { return corner + column * pitch; }
};

/// A tap's offset, taken apart.
struct RowSource {
  int view;
  int column;
  int row;

  template <class Real>
  const Real* in(const RowView<Real>* views, int own_column) const {
    return views[view].at(own_column + column) + row;
  }
};

/// As many taps as one loop takes, on a stretch of a row.
template <class Real>
struct TapLoop {
  struct Tap {
    Real coefficient;
    TapKind kind;
    std::array<RowSource, 2> sources;
  };

  static constexpr int most_taps = 9;

  void (*run)(const TapLoop& loop, const RowView<Real>* views, int column, Real* out);
  Span rows;
  bool is_partial;  ///< the next loop goes on from its result
  std::array<Tap, most_taps> taps;
};

template <class Real>
class RowSums {
 public:
  /// Forgets the last tile. The arguments must outlive the work on this one. After the `views` of
  /// the slots come those of a row of zeros, and of one for partial sums.
  void start(const TileProgram& program, const Real* numbers, const TilePlace& tile,
             const RowView<Real>* views);

  /// The row that a sum merely repeats, or null.
  const Real* plain(int sum, int column) const {
    return sums_[sum].is_plain ? sums_[sum].source.in(views_, column) : nullptr;
  }

  /// `boxes` has a bit for each that holds the column and the slice. `rows` are the same in each
  /// call for a sum. `out` may be a row that the taps read without a shift.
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
    RowSource source;  ///< if it is
    unsigned boxes;    ///< that its taps have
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
