#pragma once

// Joseph's method gives a ray, at each step along the axis that it follows more closely, the linear
// interpolation of two pixels. Written for the ray's line a i + b j = c, the weight of pixel (i, j)
// is
//
//   length × max(0, 1 - |a i + b j - c| / max(|a|, |b|))
//
// whichever axis that is. So a pixel can collect its own weights, and the transpose needs no
// atomics.

#include <tenspace/math/complex.hpp>

#include "kernel/tasks.hpp"

namespace tenspace::detail {

/// `x` clamped to [0, `most`], in a form that vectorises.
template <class Real>
TENSPACE_INLINE Real clamped(Real x, Real most) {
  const Real positive = x > 0 ? x : 0;
  return positive < most ? positive : most;
}

/// The line a i + b j = c, where i and j count pixels from the centre of the grid.
template <class Real>
struct RayLine {
  Real a;
  Real b;
  Real c;

  TENSPACE_INLINE Real major() const {
    return std::fabs(a) > std::fabs(b) ? std::fabs(a) : std::fabs(b);
  }
};

/// The projection matrix of one view: pixel (i, j) maps to the bin `(p · (i, j, 1)) / depth(i, j)`.
template <class Real>
struct alignas(8 * sizeof(Real)) RayView {
  Vector<Real, 3> p;
  Vector<Real, 2> q;
  Real reach;  ///< the largest half-width of a pixel's footprint, in bins, at depth 1
  Real inverse_reach;

  /// The distance from the source along the central ray, where that of the axis is 1.
  TENSPACE_INLINE Real depth(Real i, Real j) const { return q[0] * i + 1 + q[1] * j; }

  TENSPACE_INLINE RayLine<Real> line(Real bin) const {
    return {p[0] - bin * q[0], p[1] - bin * q[1], bin - p[2]};
  }
};

template <class Real>
struct RayLayout {
  const RayView<Real>* views;
  Index view_count;
  int bins;
  int rows;
  int columns;
  Real aspect;  ///< of a pixel: its side along a row over that along a column
  Real height;

  /// The length of the ray from one step to the next.
  TENSPACE_INLINE Real length(const RayLine<Real>& ray) const {
    return height * std::hypot(ray.b, aspect * ray.a) / ray.major();
  }

  TENSPACE_INLINE static Real middle(int extent) { return static_cast<Real>(extent - 1) / 2; }
};

/// The zero padding at each end of a row. A ray that misses the image reads two of these zeros.
inline constexpr int ray_margin = 2;

/// Ray-driven forward projection: a task is one ray. It steps from row to row of the image or of
/// its transpose, so that the loads of neighbouring rays coalesce. Both are zero-padded.
template <class Real, bool SkipsMisses>
struct ProjectRay {
  RayLayout<Real> layout;
  const Real* upright;
  const Real* transposed;
  Real* sinograms;

  TENSPACE_INLINE void operator()(Index task) const {
    Index slice = task;
    const auto bin = static_cast<Real>(take_index(slice, layout.bins));
    const RayLine<Real> ray = layout.views[take_index(slice, layout.view_count)].line(bin);
    const bool is_upright = std::fabs(ray.b) >= std::fabs(ray.a);
    const int steps = is_upright ? layout.rows : layout.columns;
    const int width = is_upright ? layout.columns : layout.rows;
    const int pitch = width + 2 * ray_margin;
    const Real* const image = (is_upright ? upright : transposed) + slice * steps * pitch;

    const Real across = is_upright ? ray.b : ray.a;
    const Real slope = -(is_upright ? ray.a : ray.b) / across;
    const Real start =
        ray.c / across - slope * layout.middle(steps) + (layout.middle(width) + ray_margin);
    const auto last = static_cast<Real>(width + ray_margin);
    int begin = 0;
    int end = steps;
    // On a GPU, skipping would make the rays of a warp diverge, and their loads would not coalesce.
    if (SkipsMisses && slope != 0) {
      const auto step_at = [&](Real place) {
        return static_cast<int>(clamped((place - start) / slope + 1, static_cast<Real>(steps)));
      };
      begin = math::maximum(step_at(slope > 0 ? 0 : last + 1) - 1, 0);
      end = step_at(slope > 0 ? last + 1 : 0);
    }

    Real total = 0;
#pragma omp simd reduction(+ : total)
    for (int step = begin; step < end; ++step) {
      const Real place = clamped(start + slope * static_cast<Real>(step), last);
      const int left = static_cast<int>(place);
      const Real near = image[step * pitch + left];
      total += near + (place - static_cast<Real>(left)) * (image[step * pitch + left + 1] - near);
    }
    sinograms[task] = layout.length(ray) * total;
  }
};

/// Ends each view with a 0, and for the matched transpose multiplies each value by its ray's
/// length.
template <class Real>
struct PrepareBins {
  RayLayout<Real> layout;
  bool is_matched;
  const Real* sinograms;
  Real* values;

  TENSPACE_INLINE void operator()(Index task) const {
    Index row = task;
    const Index bin = take_index(row, layout.bins + 1);
    const auto ray = layout.views[row % layout.view_count].line(static_cast<Real>(bin));
    values[task] = bin == layout.bins
                       ? 0
                       : (is_matched ? layout.length(ray) : 1) * sinograms[row * layout.bins + bin];
  }
};

/// Pixel-driven back-projection: a task is `Lanes` neighbouring pixels of a row. Parallel beams
/// need no division.
template <class Real, bool IsMatched, bool IsFan, int Lanes>
struct BackProjectPixels {
  RayLayout<Real> layout;
  const Real* values;  ///< from `PrepareBins`
  Real* images;
  Index tasks_per_row = divide_up(layout.columns, Lanes);

  TENSPACE_INLINE void operator()(Index task) const {
    const auto column = static_cast<int>(take_index(task, tasks_per_row)) * Lanes;
    Real* const out = images + task * layout.columns + column;
    const Real i = static_cast<Real>(take_index(task, layout.rows)) - layout.middle(layout.rows);
    const Real first_j = static_cast<Real>(column) - layout.middle(layout.columns);
    const int live = Lanes == 1 ? 1 : math::minimum(Lanes, layout.columns - column);
    const Real last_j = first_j + static_cast<Real>(live - 1);

    Vector<Real, Lanes> totals{};
    const Real* row = values + task * layout.view_count * (layout.bins + 1);
    for (Index index = 0; index < layout.view_count; ++index, row += layout.bins + 1) {
      const RayView<Real> view = layout.views[index];
      const Real nearest = IsFan ? view.depth(i, view.q[1] > 0 ? first_j : last_j) : 1;
      const Real reach = IsMatched ? view.reach / nearest : 1;
      const auto count =
          static_cast<int>(clamped(std::ceil(2 * reach), static_cast<Real>(layout.bins)));
      for (int tap = 0; tap < count; ++tap) {
#pragma omp simd
        for (int lane = 0; lane < live; ++lane) {
          totals[lane] += term(view, row, i, first_j + static_cast<Real>(lane), reach, tap);
        }
      }
    }
    for (int lane = 0; lane < live; ++lane) out[lane] = totals[lane];
  }

  /// The contribution to the pixel of one of the bins within `reach`.
  TENSPACE_INLINE Real term(const RayView<Real>& view, const Real* row, Real i, Real j, Real reach,
                            int tap) const {
    const Real depth = IsFan ? view.depth(i, j) : 1;
    const Real inverse_depth = 1 / depth;
    const Real seen_at = (view.p[0] * i + view.p[2] + view.p[1] * j) * inverse_depth;
    const Real first = clamped(seen_at + 1 - reach, static_cast<Real>(layout.bins));
    const int bin = math::minimum(static_cast<int>(first) + tap, layout.bins);
    const auto place = static_cast<Real>(bin);
    const Real value = row[bin];
    const Real sharpness = !IsMatched ? 1
                           : IsFan    ? depth / view.line(place).major()
                                      : view.inverse_reach;
    const Real weight = (1 - std::fabs(seen_at - place) * sharpness) *
                        (IsMatched ? 1 : inverse_depth * inverse_depth);
    return blend(weight <= 0, Real(0), weight * value);
  }
};

}  // namespace tenspace::detail
