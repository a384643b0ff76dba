#pragma once

#include "imaging/cone_rays.hpp"
#include "kernel/tasks.hpp"

namespace tenspace::detail {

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
        static_cast<int>(take_index(task, Index{sweep.column_count()} * sweep.column_pitch()));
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
    const Real inverse = quick_reciprocal(depth);
    const Real one_side = IsMatched ? (bin - view.bin[1]) * quick_reciprocal(depth - view.depth[1])
                                    : bin * inverse - 1;
    const Real other_side =
        IsMatched ? (bin + view.bin[1]) * quick_reciprocal(depth + view.depth[1]) : one_side + 2;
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
            clamped(
                (bin - place * depth) * quick_reciprocal(view.bin[1] - place * view.depth[1]) + 1,
                Real(2)) -
            1;
        const Real ray_depth = depth - delta * view.depth[1];
        const Real gain = quick_reciprocal(ray_depth);
        const Real reach = std::fabs(view.row[2]) * gain;
        collect(column, reach, rise * gain,
                {(row - delta * view.row[1]) * gain, quick_reciprocal(reach), tent(delta)});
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
    const Real inverse = quick_reciprocal(at(view.depth));
    const Real bin = at(view.bin) * inverse;
    const Real row = at(view.row) * inverse;
    return {at(view.depth), bin, row, view.plane(view.bin, bin), view.plane(view.row, row)};
  }

  /// Of all footprints in a run.
  struct Bounds {
    Real across;  ///< their reach
    Real up;
    Real scale;  ///< that brings each determinant below 1, where a GPU clamps for free
    Real inverse_square;
  };

  /// Along a run, a footprint is largest at one of the ends.
  template <class Run>
  TENSPACE_INLINE void add_view(Run& run, const SweptView<Real>& view, const Real* columns) const {
    if (run.size() <= 0) return;
    const Image first = image_of(view, 0);
    const Image last = image_of(view, static_cast<Real>(run.size() - 1));
    const auto width = [](const Vector<Real, 4>& f)
                           TENSPACE_FLAT { return std::fabs(f[1]) + std::fabs(f[2]); };
    const Real gain = quick_reciprocal(math::minimum(first.depth, last.depth) - width(view.depth));
    const Real across = gain * math::maximum(width(first.p), width(last.p));
    const Real up = gain * math::maximum(width(first.q), width(last.q));
    if (math::maximum(first.bin, last.bin) + across < static_cast<Real>(view.first_bin) ||
        math::minimum(first.bin, last.bin) - across > static_cast<Real>(view.end_bin))
      return;

    const Real most = across * up * math::square(1 / gain + width(view.depth));
    const Bounds bounds{across, up, quick_reciprocal(2 * most), 4 * most * most};
    if (2 * math::maximum(up, across) <= line_margin) {
      if (across <= 1 && up <= 1) return add_taps<2, 2>(run, view, columns, bounds);
      if (across <= 1) return add_taps<2, line_margin>(run, view, columns, bounds);
      return add_taps<line_margin, line_margin>(run, view, columns, bounds);
    }
    TENSPACE_DO_NOT_UNROLL
    for (int bins = 0; bins < tap_count(across, sweep.bins + line_margin); bins += line_margin) {
      TENSPACE_DO_NOT_UNROLL
      for (int rows = 0; rows < tap_count(up, sweep.rows + line_margin); rows += line_margin)
        add_taps<line_margin, line_margin, true>(run, view, columns, bounds, bins, rows);
    }
  }

  template <int Bins, int Rows, bool IsWide = false, class Run>
  TENSPACE_INLINE void add_taps(Run& run, const SweptView<Real> view, const Real* columns,
                                const Bounds bounds, int bins_done = 0, int rows_done = 0) const {
    const int pitch = sweep.column_pitch();
    const auto first_of = [](Real centre, Real reach, int last, int done) TENSPACE_FLAT {
      return IsWide ? first_tap(centre, reach, last, done) : first_tap(centre, reach, last);
    };
    run.add([=, *this, bins = sweep.bins, rows = sweep.rows](Real r, Real& total) TENSPACE_FLAT {
      const auto [depth, bin, row, p, q] = image_of(view, r);
      const Floor first_bin =
          first_of(bin + line_margin, bounds.across, bins + line_margin, bins_done);
      const Floor first_row = first_of(row + line_margin, bounds.up, rows + line_margin, rows_done);
      const Real du = first_bin.value - line_margin - bin;
      const Real dv = first_row.value - line_margin - row;

      // The determinant, and its products with δa and δb.
      const auto w = tabulate<3>([&](int m) TENSPACE_FLAT { return bounds.scale * view.depth[m]; });
      const Real t = bounds.scale * depth;
      const Vector<Real, 3> per_bin{{w[2] * q[1] - w[1] * q[2], -t * q[2], t * q[1]}};
      const Vector<Real, 3> per_row{{p[2] * w[1] - p[1] * w[2], t * p[2], -t * p[1]}};
      const Real determinant = bounds.scale * (p[1] * q[2] - p[2] * q[1]);
      Real sum = 0;
      const int corner = first_bin.index * pitch + first_row.index;
      repeat<Bins>([&](int i) TENSPACE_FLAT {
        repeat<Rows>([&](int j) TENSPACE_FLAT {
          const auto size = [&](int m) TENSPACE_FLAT {
            const Real top = (m == 0 ? determinant + dv * per_row[0] : dv * per_row[m]) +
                             (du + static_cast<Real>(i)) * per_bin[m];
            return std::fabs(j == 0 ? top : top + static_cast<Real>(j) * per_row[m]);
          };
          sum += saturated(size(0) - size(1)) * saturated(size(0) - size(2)) *
                 (columns + (i * pitch + j))[corner];
        });
      });
      total += bounds.inverse_square * sum;
    });
  }
};

}  // namespace tenspace::detail
