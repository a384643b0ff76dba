#pragma once

#include "imaging/cone_rays.hpp"
#include "imaging/ray_kernels.hpp"

namespace tenspace::detail {

/// A task is a ray. Tasks go through all views for a band of rows, whose voxels then stay in cache.
template <class Real>
struct ProjectCone {
  Sweep<double> sweep;
  const Real* voxels;  ///< with `ray_margin` zeros around each slice
  Real* columns;       ///< which it adds to
  int band;

  Index tasks() const { return divide_up(sweep.rows, band) * band * sweep.bins * sweep.view_count; }

  TENSPACE_INLINE void operator()(Index task) const {
    const auto lane = static_cast<int>(take_index(task, band));
    const auto bin = static_cast<int>(take_index(task, sweep.bins));
    const SweptView<double>& view =
        sweep.views[static_cast<int>(take_index(task, sweep.view_count))];
    const int row = static_cast<int>(task) * band + lane;
    if (row >= sweep.rows || bin < view.first_bin || bin >= view.end_bin) return;
    const ConeRay ray(view, bin, row);
    if (!ray.belongs_to(sweep)) return;

    const auto along = [&](int axis) TENSPACE_FLAT {
      return Track{static_cast<Real>(ray.intercept(axis) - ray.slope(axis) * sweep.middle(0) +
                                     (sweep.middle(axis) + ray_margin)),
                   static_cast<Real>(ray.slope(axis)),
                   static_cast<Real>(sweep.extents[axis] + ray_margin)};
    };
    const Track a = along(1);
    const Track b = along(2);
    const auto steps = static_cast<Real>(sweep.extents[0]);
    if (a.misses(steps) || b.misses(steps)) return;
    columns[(Index{view.slot} * sweep.bins + bin) * sweep.rows + row] +=
        static_cast<Real>(ray.length(sweep)) * sum_along(a, b);
  }

  /// A ray's position along one axis of the padded slices.
  struct Track {
    Real start;
    Real slope;
    Real last;

    TENSPACE_INLINE Real at(Real step) const { return clamped(start + slope * step, last); }
    TENSPACE_INLINE bool misses(Real steps) const {
      return at(0) == at(steps) && (at(0) == 0 || at(0) == last);
    }
  };

  TENSPACE_INLINE Real sum_along(const Track& a, const Track& b) const {
    const int pitch = sweep.extents[2] + 2 * ray_margin;
    const int slice = (sweep.extents[1] + 2 * ray_margin) * pitch;
    const int steps = sweep.extents[0];
    const Real* const near = voxels;
    const Real* const far = voxels + pitch;
    Real total = 0;
#pragma omp simd reduction(+ : total)
    for (int step = 0; step < steps; ++step) {
      const Real at_a = a.at(static_cast<Real>(step));
      const Real at_b = b.at(static_cast<Real>(step));
      const Floor i(at_a);
      const Floor j(at_b);
      const int place = step * slice + i.index * pitch + j.index;
      const Real fraction = at_b - j.value;
      const Real first = near[place] + fraction * ((near + 1)[place] - near[place]);
      const Real second = far[place] + fraction * ((far + 1)[place] - far[place]);
      total += first + (at_a - i.value) * (second - first);
    }
    return total;
  }
};

}  // namespace tenspace::detail
