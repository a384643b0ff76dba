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

#include "imaging/footprints.hpp"
#include "kernel/tasks.hpp"

namespace tenspace::detail {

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

/// Gives each view its margins. For the matched transpose it multiplies each value by its ray's
/// length, and in a fan divides it by the ray's `major`.
template <class Real>
struct PrepareBins {
  RayLayout<Real> layout;
  bool is_matched;
  bool is_fan;
  const Real* sinograms;
  Vector<Index, 3> strides;
  Real* values;

  TENSPACE_INLINE void operator()(Index task) const {
    Index slice = task;
    const Index bin = take_index(slice, layout.bins + 2 * line_margin) - line_margin;
    const Index view = take_index(slice, layout.view_count);
    const auto ray = layout.views[view].line(static_cast<Real>(bin));
    const Real factor = !is_matched ? 1 : layout.length(ray) / (is_fan ? ray.major() : 1);
    values[task] =
        bin < 0 || bin >= layout.bins
            ? 0
            : factor * sinograms[slice * strides[0] + view * strides[1] + bin * strides[2]];
  }
};

/// A pixel's weights in a fan, times each ray's `major`, which spares them a division.
template <class Real>
struct FanFootprint {
  static constexpr bool confines_nan = true;
  static constexpr Real height = 1;

  const RayView<Real>& view;
  Real centre;
  Real depth;

  TENSPACE_INLINE Real weight(Real first, int tap) const {
    const auto steps = static_cast<Real>(tap);
    const RayLine<Real> ray = view.line(first - line_margin);
    const Real major =
        tap == 0 ? ray.major()
                 : RayLine<Real>{ray.a - steps * view.q[0], ray.b - steps * view.q[1], 0}.major();
    const Real distance = (first - centre) * depth;
    return positive_part(major - std::fabs(tap == 0 ? distance : distance + steps * depth));
  }
};

/// Pixel-driven back-projection: a task is `Run` pixels of a row, `lanes` apart.
template <class Real, bool IsMatched, bool IsFan, int Run>
struct BackProjectPixels {
  RayLayout<Real> layout;
  const Real* values;  ///< from `PrepareBins`
  Real* images;
  int lanes;
  Index tiles_per_row = divide_up(layout.columns, Index{lanes} * Run);

  TENSPACE_INLINE void operator()(Index task) const {
    const auto lane = static_cast<int>(take_index(task, lanes));
    const Index row = take_index(task, layout.rows);
    const auto tile = static_cast<int>(take_index(task, tiles_per_row)) * lanes * Run;
    const Real i = static_cast<Real>(row) - layout.middle(layout.rows);
    const auto j_of = [&](int column) TENSPACE_FLAT {
      return static_cast<Real>(math::minimum(column, layout.columns - 1)) -
             layout.middle(layout.columns);
    };
    const Real j = j_of(tile + lane);
    const auto step = static_cast<Real>(lanes);

    PixelRun<Real, Run> run(tile + lane, layout.columns, lanes);
    const Index pitch = layout.bins + 2 * line_margin;
    const Real* line = values + task * layout.view_count * pitch;
    for (Index index = 0; index < layout.view_count; ++index, line += pitch) {
      const RayView<Real> view = layout.views[index];
      const Real place = view.p[0] * i + view.p[2] + view.p[1] * j;
      if constexpr (IsFan) {
        const Real nearest = view.depth(i, j_of(view.q[1] > 0 ? tile : tile + lanes * Run - 1));
        run.collect(line, layout.bins, IsMatched ? view.reach * quick_reciprocal(nearest) : 1,
                    [&](Real r) TENSPACE_FLAT {
                      const Real depth = view.depth(i, j) + r * (step * view.q[1]);
                      const Real inverse = quick_reciprocal(depth);
                      const Real centre = (place + r * (step * view.p[1])) * inverse + line_margin;
                      if constexpr (IsMatched) {
                        return FanFootprint<Real>{view, centre, depth};
                      } else {
                        return Tent<Real>{centre, 1, inverse * inverse};
                      }
                    });
      } else {
        run.collect(line, layout.bins, IsMatched ? view.reach : 1, [&](Real r) TENSPACE_FLAT {
          return Tent<Real, IsMatched>{place + line_margin + r * (step * view.p[1]),
                                       IsMatched ? view.inverse_reach : 1, 1};
        });
      }
    }
    run.store(images + (task * layout.rows + row) * layout.columns + tile + lane);
  }
};

}  // namespace tenspace::detail
