#pragma once

// The order in which a stencil's GPU threads go through its grid.

#include <initializer_list>
#include <limits>

#include <tenspace/kernel/detail/gpu/locator.hpp>

namespace tenspace::detail {

/// Thread coarsening: how many points a thread takes along one axis.
struct AxisShare {
  int axis;
  int points;
};

/// L2 cache blocking: whether a volume with large slices is cut along its second axis into bands,
/// which the threads finish one at a time. That saves memory traffic, and so helps only
/// memory-bound kernels.
enum class Banding { no, yes };

/// One thread for each box of points, in row-major order.
template <int Rank, class Int>
class GridThreads {
 public:
  GridThreads(const Vector<Int, Rank>& points, std::initializer_list<AxisShare> box,
              Banding banding)
      : boxes_(boxes_of(points, box)), unravel_(loops_over(points, boxes_, banding)) {}

  Index count() const { return product(unravel_.extents()); }

  /// The index of the thread's box along each axis.
  TENSPACE_INLINE Vector<Int, Rank> place_of(Index thread) const {
    const auto index = unravel_(thread);
    auto place = tabulate<Rank>([&](int axis) TENSPACE_FLAT { return index[axis + has_bands]; });
    if constexpr (has_bands) place[1] += index[0] * unravel_.extents()[2];
    return place;
  }

  /// The last band may reach beyond the grid.
  TENSPACE_INLINE bool is_idle([[maybe_unused]] const Vector<Int, Rank>& place) const {
    if constexpr (has_bands) return place[1] >= boxes_[1];
    return false;
  }

 private:
  static constexpr bool has_bands = Rank >= 3;
  static constexpr int loop_count = Rank + has_bands;

  template <int N>
  static Index product(const Vector<Int, N>& extents) {
    Index result = 1;
    for (const Int extent : extents.entries) result *= extent;
    return result;
  }

  static Vector<Int, Rank> boxes_of(Vector<Int, Rank> points,
                                    std::initializer_list<AxisShare> box) {
    for (const AxisShare& share : box) {
      points[share.axis] = static_cast<Int>(divide_up(points[share.axis], share.points));
    }
    return points;
  }

  static Vector<Int, loop_count> loops_over([[maybe_unused]] const Vector<Int, Rank>& points,
                                            const Vector<Int, Rank>& boxes,
                                            [[maybe_unused]] Banding banding) {
    if constexpr (has_bands) {
      const auto one_band = prepend(Int{1}, boxes);
      const Index slice = product(points) / points[0];
      if (banding == Banding::no || slice <= gpu::cached_slice_points) return one_band;
      auto loops = one_band;
      loops[2] = static_cast<Int>(divide_up(boxes[1], divide_up(slice, gpu::stencil_band_points)));
      loops[0] = static_cast<Int>(divide_up(boxes[1], loops[2]));
      // With the idle threads, the count might no longer fit.
      return product(loops) <= std::numeric_limits<Int>::max() ? loops : one_band;
    } else {
      return boxes;
    }
  }

  Vector<Int, Rank> boxes_;
  Unravel<loop_count, Int> unravel_;
};

}  // namespace tenspace::detail
