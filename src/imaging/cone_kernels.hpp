#pragma once

// Joseph's method in three dimensions. A ray steps along the axis k that it follows most closely,
// and interpolates bilinearly along the other two, a and b. A *sweep* takes the rays of one k. So
// the weight of a voxel is
//
//   length × max(0, 1 - |δa|) × max(0, 1 - |δb|)
//
// where δ leads from the ray to the voxel within its slice. A voxel can collect these weights from
// the pixels near its image, and the transpose needs no atomics.
//
// Voxels are packed as (k, a, b), where b is z unless k is, and views as (bin, row). So lanes that
// lie along z on one side lie along the rows on the other, and both coalesce.

#include <tenspace/math/complex.hpp>

#include "imaging/ray_kernels.hpp"

namespace tenspace::detail {

/// A ConeView in a sweep's order of axes, for indices that count from the centre of a block.
template <class Real>
struct SweptView {
  using Affine = Vector<Real, 4>;

  Affine bin;
  Affine row;
  Affine depth;
  int first_bin;
  int end_bin;
  int slot;  ///< in the packed views

  TENSPACE_INLINE static Real value(const Affine& f, Real k, Real a, Real b) {
    return f[0] * k + f[3] + f[1] * a + f[2] * b;
  }

  /// The plane of the points that `f`, `bin` or `row`, sends to `place`.
  TENSPACE_INLINE Affine plane(const Affine& f, Real place) const {
    return tabulate<4>([&](int m) TENSPACE_FLAT { return f[m] - place * depth[m]; });
  }
};

/// Some views, and the block of voxels that they sweep.
template <class Real>
struct Sweep {
  static constexpr int most_views = 32;

  Vector<SweptView<Real>, most_views> views;
  int view_count;
  int bins;
  int rows;
  Vector<int, 3> extents;
  Vector<int, 3> axes;  ///< of the grid
  Vector<double, 3> spacing;

  TENSPACE_INLINE Real middle(int axis) const { return static_cast<Real>(extents[axis] - 1) / 2; }

  // For a back-projection, the packed views have margins on all sides.
  TENSPACE_INLINE int column_pitch() const { return rows + 2 * line_margin; }
  TENSPACE_INLINE int column_count() const { return bins + 2 * line_margin; }
  TENSPACE_INLINE Index start_of(const SweptView<Real>& view) const {
    return Index{view.slot} * column_count() * column_pitch();
  }
};

/// The ray of a pixel. It is in double, so that all kernels agree on which sweep takes it.
class ConeRay {
 public:
  TENSPACE_INLINE ConeRay(const SweptView<double>& view, int bin, int row)
      : p_(view.plane(view.bin, bin)),
        q_(view.plane(view.row, row)),
        direction_{{p_[1] * q_[2] - p_[2] * q_[1], p_[2] * q_[0] - p_[0] * q_[2],
                    p_[0] * q_[1] - p_[1] * q_[0]}},
        inverse_(1 / direction_[0]) {}

  /// A bias breaks the ties of symmetric scans, which rounding would break either way.
  TENSPACE_INLINE bool belongs_to(const Sweep<double>& sweep) const {
    const auto size = [&](int m) TENSPACE_FLAT {
      return std::fabs(direction_[m]) * (1 + 1e-7 * sweep.axes[m]);
    };
    return size(0) > size(1) && size(0) > size(2);
  }

  TENSPACE_INLINE double determinant() const { return direction_[0]; }
  TENSPACE_INLINE double slope(int axis) const { return direction_[axis] * inverse_; }

  /// Its coordinate a or b where k is 0.
  TENSPACE_INLINE double intercept(int axis) const {
    return inverse_ * (axis == 1 ? q_[3] * p_[2] - p_[3] * q_[2] : p_[3] * q_[1] - q_[3] * p_[1]);
  }

  /// Its length from one step to the next.
  TENSPACE_INLINE double length(const Sweep<double>& sweep) const {
    const double a = slope(1) * sweep.spacing[1] / sweep.spacing[0];
    const double b = slope(2) * sweep.spacing[2] / sweep.spacing[0];
    return std::fabs(sweep.spacing[0]) * std::sqrt(1 + a * a + b * b);
  }

 private:
  Vector<double, 4> p_;
  Vector<double, 4> q_;
  Vector<double, 3> direction_;
  double inverse_;
};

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

/// Packs the rays of a sweep for the transpose, times their lengths, and puts 0 for all others.
template <class Real>
struct PackRays {
  Sweep<double> sweep;
  const Real* data;
  Vector<Index, 3> strides;
  bool is_upright;  ///< if not, the weights come with the square of the ray's determinant
  Real* columns;

  Index tasks() const {
    return Index{sweep.view_count} * sweep.column_count() * sweep.column_pitch();
  }

  TENSPACE_INLINE void operator()(Index task) const {
    const auto place =
        static_cast<int>(take_index(task, sweep.column_count() * sweep.column_pitch()));
    const SweptView<double>& view = sweep.views[static_cast<int>(task)];
    const int bin = place / sweep.column_pitch() - line_margin;
    const int row = place % sweep.column_pitch() - line_margin;
    const bool is_swept =
        bin >= view.first_bin && bin < view.end_bin && row >= 0 && row < sweep.rows;
    columns[sweep.start_of(view) + place] = is_swept ? weighted(view, bin, row) : 0;
  }

  TENSPACE_INLINE Real weighted(const SweptView<double>& view, int bin, int row) const {
    const ConeRay ray(view, bin, row);
    if (!ray.belongs_to(sweep)) return 0;
    return data[view.slot * strides[0] + row * strides[1] + bin * strides[2]] *
           static_cast<Real>(ray.length(sweep) /
                             (is_upright ? 1 : math::square(ray.determinant())));
  }
};

/// The integers strictly between `low` and `high`, of those from `begin` up to `end`.
template <class Real>
TENSPACE_INLINE Vector<int, 2> integers_between(Real low, Real high, int begin, int end) {
  const auto first = static_cast<Real>(begin);
  const auto count = static_cast<Real>(end - begin);
  return {{begin + static_cast<int>(clamped(low + 1 - first, count)),
           begin + static_cast<int>(clamped(high + 1 - first, count))}};
}

/// A task is `Run` voxels of one k and a, `lanes` apart, to which `Collector` adds each view.
template <class Real, class Collector, int Run>
struct BackProjectCone {
  Sweep<Real> sweep;
  const Real* columns;
  Real* voxels;
  int lanes;

  Index tasks() const {
    return divide_up(sweep.extents[2], Index{lanes} * Run) * lanes * sweep.extents[1] *
           sweep.extents[0];
  }

  TENSPACE_INLINE void operator()(Index task) const {
    const auto lane = static_cast<int>(take_index(task, lanes));
    const auto line =
        static_cast<int>(take_index(task, Index{sweep.extents[0]} * sweep.extents[1]));
    const int first = static_cast<int>(task) * lanes * Run + lane;
    const int k = line / sweep.extents[1];
    const Collector collector{sweep, static_cast<Real>(k) - sweep.middle(0),
                              static_cast<Real>(line % sweep.extents[1]) - sweep.middle(1),
                              static_cast<Real>(first) - sweep.middle(2), static_cast<Real>(lanes)};
    PixelRun<Real, Run> run(first, sweep.extents[2], lanes);
    for (int index = 0; index < sweep.view_count; ++index)
      collector.add_view(run, sweep.views[index], columns + sweep.start_of(sweep.views[index]));
    run.store(voxels + Index{line} * sweep.extents[2] + first);
  }
};

/// For an upright detector, in a sweep whose b is z. The voxels of a run then meet the same bins
/// with the same δa. Unless it `IsMatched`, it is FDK's: bilinear interpolation over depth².
template <class Real, bool IsMatched>
struct UprightCollector {
  const Sweep<Real>& sweep;
  Real k;
  Real a;
  Real b;
  Real stride;

  template <class Run>
  TENSPACE_INLINE void add_view(Run& run, const SweptView<Real>& view, const Real* columns) const {
    const Real depth = view.depth[0] * k + view.depth[3] + view.depth[1] * a;
    const Real bin = view.bin[0] * k + view.bin[3] + view.bin[1] * a;
    const Real row = view.value(view.row, k, a, b);
    const Real inverse = reciprocal(depth);
    const Real one_side =
        IsMatched ? (bin - view.bin[1]) * reciprocal(depth - view.depth[1]) : bin * inverse - 1;
    const Real other_side =
        IsMatched ? (bin + view.bin[1]) * reciprocal(depth + view.depth[1]) : one_side + 2;
    const auto bins =
        integers_between(std::fmin(one_side, other_side), std::fmax(one_side, other_side),
                         view.first_bin, view.end_bin);
    const auto collect = [&](const Real* column, Real reach, Real step,
                             const Tent<Real>& first) TENSPACE_FLAT {
      run.collect(column, sweep.rows, reach,
                  [=, centre = first.centre + line_margin](Real r) TENSPACE_FLAT {
                    return Tent<Real>{centre + r * step, first.sharpness, first.height};
                  });
    };
    TENSPACE_DO_NOT_UNROLL
    for (int own = bins[0]; own < bins[1]; ++own) {
      const auto place = static_cast<Real>(own);
      const Real* const column = columns + Index{own + line_margin} * sweep.column_pitch();
      const Real rise = view.row[2] * stride;
      if constexpr (IsMatched) {
        const Real delta =
            clamped((bin - place * depth) * reciprocal(view.bin[1] - place * view.depth[1]) + 1,
                    Real(2)) -
            1;
        const Real ray_depth = depth - delta * view.depth[1];
        const Real gain = reciprocal(ray_depth);
        const Real reach = std::fabs(view.row[2]) * gain;
        collect(column, reach, rise * gain,
                {(row - delta * view.row[1]) * gain, reciprocal(reach), tent(delta)});
      } else {
        collect(column, 1, rise * inverse,
                {row * inverse, 1, tent(bin * inverse - place) * inverse * inverse});
      }
    }
  }
};

/// The transpose for any pose. Times the ray's determinant, δa and δb are linear in the pixel's
/// indices, as that is, so no tap needs a division.
template <class Real>
struct PosedCollector {
  const Sweep<Real>& sweep;
  Real k;
  Real a;
  Real b;
  Real stride;

  /// Where a voxel is seen, and the planes through it of that bin and that row.
  struct Image {
    Real depth;
    Real bin;
    Real row;
    Vector<Real, 4> p;
    Vector<Real, 4> q;
  };

  TENSPACE_INLINE Image image_of(const SweptView<Real>& view, Real r) const {
    const auto at = [&](const auto& f)
                        TENSPACE_FLAT { return view.value(f, k, a, b) + r * (stride * f[2]); };
    const Real inverse = reciprocal(at(view.depth));
    const Real bin = at(view.bin) * inverse;
    const Real row = at(view.row) * inverse;
    return {at(view.depth), bin, row, view.plane(view.bin, bin), view.plane(view.row, row)};
  }

  /// Along a run, a footprint is largest at one of the ends.
  template <class Run>
  TENSPACE_INLINE void add_view(Run& run, const SweptView<Real>& view, const Real* columns) const {
    if (run.size() <= 0) return;
    const Image first = image_of(view, 0);
    const Image last = image_of(view, static_cast<Real>(run.size() - 1));
    const auto width = [](const Vector<Real, 4>& f)
                           TENSPACE_FLAT { return std::fabs(f[1]) + std::fabs(f[2]); };
    const Real gain = reciprocal(math::minimum(first.depth, last.depth) - width(view.depth));
    const Real across = gain * math::maximum(width(first.p), width(last.p));
    const Real up = gain * math::maximum(width(first.q), width(last.q));
    if (math::maximum(first.bin, last.bin) + across < static_cast<Real>(view.first_bin) ||
        math::minimum(first.bin, last.bin) - across > static_cast<Real>(view.end_bin))
      return;
    if (2 * up <= line_margin && across <= 1)
      return add_taps<2, false>(run, view, columns, across, up, 0, 0);
    if (2 * math::maximum(up, across) <= line_margin)
      return add_taps<line_margin, false>(run, view, columns, across, up, 0, 0);
    TENSPACE_DO_NOT_UNROLL
    for (int bins = 0; bins < tap_count(across, sweep.bins + line_margin); bins += line_margin) {
      TENSPACE_DO_NOT_UNROLL
      for (int rows = 0; rows < tap_count(up, sweep.rows + line_margin); rows += line_margin)
        add_taps<line_margin, true>(run, view, columns, across, up, bins, rows);
    }
  }

  template <int Bins, bool IsWide, class Run>
  TENSPACE_INLINE void add_taps(Run& run, const SweptView<Real> view, const Real* columns,
                                Real across, Real up, int bins_done, int rows_done) const {
    const int pitch = sweep.column_pitch();
    const auto first_of = [](Real centre, Real reach, int last, int done) TENSPACE_FLAT {
      return IsWide ? first_tap(centre, reach, last, done) : first_tap(centre, reach, last);
    };
    run.add([=, *this, bins = sweep.bins, rows = sweep.rows](Real r, Real& total) TENSPACE_FLAT {
      const auto [depth, bin, row, p, q] = image_of(view, r);
      const Floor first_bin = first_of(bin + line_margin, across, bins + line_margin, bins_done);
      const Floor first_row = first_of(row + line_margin, up, rows + line_margin, rows_done);
      const Real du = first_bin.value - line_margin - bin;
      const Real dv = first_row.value - line_margin - row;

      // The determinant, and its products with δa and δb.
      const auto& w = view.depth;
      const Vector<Real, 3> per_bin{{w[2] * q[1] - w[1] * q[2], -depth * q[2], depth * q[1]}};
      const Vector<Real, 3> per_row{{p[2] * w[1] - p[1] * w[2], depth * p[2], -depth * p[1]}};
      const Real determinant = p[1] * q[2] - p[2] * q[1];
      const int corner = first_bin.index * pitch + first_row.index;
      repeat<Bins>([&](int i) TENSPACE_FLAT {
        repeat<line_margin>([&](int j) TENSPACE_FLAT {
          const auto size = [&](int m) TENSPACE_FLAT {
            const Real top = (m == 0 ? determinant + dv * per_row[0] : dv * per_row[m]) +
                             (du + static_cast<Real>(i)) * per_bin[m];
            return std::fabs(j == 0 ? top : top + static_cast<Real>(j) * per_row[m]);
          };
          total += positive_part(size(0) - size(1)) * positive_part(size(0) - size(2)) *
                   (columns + (i * pitch + j))[corner];
        });
      });
    });
  }
};

}  // namespace tenspace::detail
