#include "imaging/cone_sweeps.hpp"

#include <tenspace/array/detail/combine.hpp>
#include <tenspace/array/factories.hpp>
#include <tenspace/kernel/detail/gpu/team.hpp>

#include "imaging/cone_back_projection.hpp"
#include "imaging/cone_projection.hpp"
#include "imaging/temporaries.hpp"
#include "imaging/triple.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* cone = "ray_transform";

using VoxelBox = std::array<RowRange, 3>;

VoxelBox slab_box(const ConeScanner& scanner, const RowRange& slices) {
  return {slices, {0, scanner.voxels.shape[1]}, {0, scanner.voxels.shape[2]}};
}

/// The box's centre, counted from the grid's.
geometry::Triple centre_of(const VoxelBox& box, const Shape& grid) {
  geometry::Triple centre{};
  for (int axis = 0; axis < 3; ++axis)
    centre[axis] = static_cast<double>(2 * box[axis].start + box[axis].count - grid[axis]) / 2;
  return centre;
}

/// From a box's centre to the last point that interpolation reaches.
double reach_of(const RowRange& side) { return static_cast<double>(side.count + 1) / 2; }

/// The part of `all` from `low` to `high`, and one more at each end.
RowRange cropped(const RowRange& all, double low, double high) {
  const auto index = [&](double place) {
    return static_cast<Index>(std::clamp(place, static_cast<double>(all.start),
                                         static_cast<double>(all.start + all.count)));
  };
  return {index(low - 1), std::max<Index>(index(high + 2) - index(low - 1), 0)};
}

/// Those of the `slices` that any of the `views` sees. On a helix they are few.
RowRange slices_seen(const ConeScanner& scanner, const RowRange& slices, const RowRange& views) {
  const VoxelBox box = slab_box(scanner, slices);
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const ConeView& view : std::span(scanner.views).subspan(views.start, views.count)) {
    double low = -HUGE_VAL;
    double high = HUGE_VAL;
    for (const auto& [edge, inward] : {std::pair<Index, int>(-1, 1), {scanner.beam.rows, -1}}) {
      const auto inside = [&, edge = edge, inward = inward](int m) {
        return inward * (view.row[m] - static_cast<double>(edge) * view.depth[m]);
      };
      const double most = inside(3) + std::abs(inside(1)) * reach_of(box[1]) +
                          std::abs(inside(2)) * reach_of(box[2]);
      if (inside(0) > 0) low = std::max(low, -most / inside(0));
      if (inside(0) < 0) high = std::min(high, -most / inside(0));
    }
    lowest = std::min(lowest, low), highest = std::max(highest, high);
  }
  const double middle = static_cast<double>(scanner.voxels.shape[0] - 1) / 2;
  return cropped(slices, middle + lowest, middle + highest);
}

std::array<int, 3> sweep_axes(int axis) {
  return axis == 0 ? std::array{0, 1, 2} : std::array{axis, 3 - axis, 0};
}

/// Consecutive tasks read the same cache lines, so on a GPU they should share a team.
template <class Exec, class Kernel>
void launch_cone(const Kernel& kernel, Index entries) {
  if constexpr (is_host<Exec>) {
    launch_tasks<Exec>(cone, kernel.tasks(), entries, kernel);
  } else {
    static_assert(sizeof(ThreadsInTeams<Kernel>) <= gpu::closure_bytes);
    run_threads_in_teams<gpu::team_size>(cone, current_exec<Exec>(), kernel.tasks(), kernel);
  }
}

/// On a GPU, a thread's sums take `RunBytes`.
template <class Collector, int RunBytes, class Exec, class Real>
void collect_views(const Sweep<Real>& sweep, const Real* columns, Real* voxels) {
  constexpr int run = is_host<Exec> ? 128 : RunBytes / sizeof(Real);
  const int lanes = is_host<Exec> ? 1 : lanes_for(divide_up(sweep.extents[2], run));
  launch_cone<Exec>(BackProjectCone<Real, Collector, run>{sweep, columns, voxels, lanes},
                    Index{sweep.view_count} * run);
}

template <class Real, class Exec>
void add_to(const Tensor<Real, Exec>& total, const Tensor<Real, Exec>& part) {
  combine<Real, Exec>(cone, 1, total, 1, part, total);
}

}  // namespace

RowRange rows_seeing(const ConeScanner& scanner, const RowRange& slices, const RowRange& views) {
  const VoxelBox box = slab_box(scanner, slices);
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (int corner = 0; corner < 8; ++corner) {
    geometry::Triple point = centre_of(box, scanner.voxels.shape);
    for (int axis = 0; axis < 3; ++axis)
      point[axis] += ((corner >> axis & 1) == 0 ? -1 : 1) * reach_of(box[axis]);
    for (const ConeView& view : std::span(scanner.views).subspan(views.start, views.count)) {
      const double row =
          geometry::value_at(view.row, point) / geometry::value_at(view.depth, point);
      low = std::min(low, row), high = std::max(high, row);
    }
  }
  return cropped({0, scanner.beam.rows}, low, high);
}

/// Some views, and the slices and rows in which they meet the slab.
template <class Real, class Exec>
struct ConeSweeps<Real, Exec>::Batch {
  const ConeScanner& scanner;
  RowRange views;
  RowRange slices;
  RowRange rows;
  bool sweeps_all_bins = false;

  bool has_rays_along(int axis) const {
    return std::ranges::any_of(std::span(scanner.views).subspan(views.start, views.count),
                               [&](const ConeView& view) { return view.swept[axis].count > 0; });
  }

  Shape columns(Index margin) const {
    return {views.count, scanner.beam.bins + 2 * margin, rows.count + 2 * margin};
  }

  template <class Number>
  Sweep<Number> sweep(int axis, const VoxelBox& box) const {
    const auto axes = sweep_axes(axis);
    const geometry::Triple centre = centre_of(box, scanner.voxels.shape);
    Sweep<Number> all{{},
                      0,
                      static_cast<int>(scanner.beam.bins),
                      static_cast<int>(rows.count),
                      tabulate<3>([&](int m) { return static_cast<int>(box[axes[m]].count); }),
                      tabulate<3>([&](int m) { return axes[m]; }),
                      tabulate<3>([&](int m) { return scanner.voxels.spacing[axes[m]]; })};
    for (int slot = 0; slot < views.count; ++slot) {
      const ConeView& view = scanner.views[views.start + slot];
      const RowRange bins = sweeps_all_bins ? RowRange{0, all.bins} : view.swept[axis];
      const auto local = [&](ConeView::Affine f, Index origin) {
        for (int m = 0; m < 4; ++m) f[m] -= static_cast<double>(origin) * view.depth[m];
        return tabulate<4>([&](int m) {
          return static_cast<Number>(m < 3 ? f[axes[m]] : geometry::value_at(f, centre));
        });
      };
      if (bins.count == 0) continue;
      all.views[all.view_count++] = {local(view.bin, 0),
                                     local(view.row, rows.start),
                                     local(view.depth, 0),
                                     static_cast<int>(bins.start),
                                     static_cast<int>(bins.start + bins.count),
                                     slot};
    }
    return all;
  }
};

template <class Real, class Exec>
ConeSweeps<Real, Exec>::ConeSweeps(const ConeScanner& scanner, const RowRange& slices,
                                   const RowRange& views)
    : scanner_(scanner), slices_(slices), views_(views) {
  const Index entries = slices.count * scanner.voxels.shape[1] * scanner.voxels.shape[2] +
                        views.count * scanner.beam.rows * scanner.beam.bins;
  budget_ = temporary_entries(entries);
}

template <class Real, class Exec>
template <class F>
void ConeSweeps<Real, Exec>::each_batch(const F& f) const {
  const Index size = std::clamp<Index>(budget_ / (scanner_.beam.rows * scanner_.beam.bins), 1,
                                       Sweep<Real>::most_views);
  for (Index done = 0; done < views_.count; done += size) {
    const RowRange views{views_.start + done, std::min(size, views_.count - done)};
    const RowRange slices = slices_seen(scanner_, slices_, views);
    const RowRange rows = rows_seeing(scanner_, slices, views);
    if (slices.count > 0 && rows.count > 0)
      f(Batch{scanner_, views, slices, rows}, slice(done, done + views.count));
  }
}

/// Calls `f(box, voxels)`, with the voxels in the sweep's order of axes.
template <class Real, class Exec>
template <class F>
void ConeSweeps<Real, Exec>::each_block(const Batch& batch, int axis, const Array& slab,
                                        const F& f) const {
  const auto [k, a, b] = sweep_axes(axis);
  VoxelBox box = slab_box(scanner_, batch.slices);
  const RowRange all = box[k];
  const Index slice_size =
      (box[a].count + 2 * Index{ray_margin}) * (box[b].count + 2 * Index{ray_margin});
  const Index blocks = divide_up(all.count, std::max<Index>(budget_ / slice_size, 1));
  for (Index block = 0; block < blocks; ++block) {
    const Index begin = all.count * block / blocks;
    box[k] = {all.start + begin, all.count * (block + 1) / blocks - begin};
    f(box, slab(slice_of({box[0].start - slices_.start, box[0].count}), slice_of(box[1]),
                slice_of(box[2]))
               .transpose({k, a, b}));
  }
}

template <class Real, class Exec>
void ConeSweeps<Real, Exec>::project(const Array& slab, const Array& data) const {
  each_batch([&](const Batch& batch, const Slice& views) {
    const auto columns = zeros<Real, Exec>(batch.columns(0));
    for (int axis = 0; axis < 3; ++axis) {
      if (!batch.has_rays_along(axis)) continue;
      each_block(batch, axis, slab, [&](const VoxelBox& box, const Array& voxels) {
        const Shape& shape = voxels.shape();
        constexpr Index margin = ray_margin;
        const auto padded =
            zeros<Real, Exec>({shape[0], shape[1] + 2 * margin, shape[2] + 2 * margin});
        padded(whole, slice(margin, -margin), slice(margin, -margin)).assign(voxels);
        launch_cone<Exec>(ProjectCone<Real>{batch.template sweep<double>(axis, box), padded.data(),
                                            columns.data(), lanes_for(batch.rows.count)},
                          4 * shape[0]);
      });
    }
    add_to(data(views, slice_of(batch.rows)), columns.transpose({0, 2, 1}));
  });
}

template <class Real, class Exec>
void ConeSweeps<Real, Exec>::back_project(const Array& data, const Array& slab) const {
  each_batch([&](const Batch& batch, const Slice& views) {
    const Tensor<const Real, Exec> values = data(views, slice_of(batch.rows));
    const auto columns = empty<Real, Exec>(batch.columns(line_margin));
    for (int axis = 0; axis < 3; ++axis) {
      if (!batch.has_rays_along(axis)) continue;
      const bool is_upright = scanner_.is_upright && axis != 0;
      launch_cone<Exec>(
          PackRays<Real>{batch.template sweep<double>(axis, slab_box(scanner_, batch.slices)),
                         values.data(), tabulate<3>([&](int m) { return values.stride(m); }),
                         is_upright, columns.data()},
          8);
      each_block(batch, axis, slab, [&](const VoxelBox& box, const Array& voxels) {
        const auto sweep = batch.template sweep<Real>(axis, box);
        const auto sums = empty<Real, Exec>(voxels.shape());
        is_upright
            ? collect_views<UprightCollector<Real, true>, 64, Exec>(sweep, columns.data(),
                                                                    sums.data())
            : collect_views<PosedCollector<Real>, 32, Exec>(sweep, columns.data(), sums.data());
        add_to(voxels, sums);
      });
    }
  });
}

template <class Real, class Exec>
void ConeSweeps<Real, Exec>::interpolate(
    const RowRange& rows, const std::function<void(const RowRange&, const Array&)>& fill,
    const Array& slab) const {
  each_batch([&](Batch batch, const Slice& /*views*/) {
    batch.rows = rows, batch.sweeps_all_bins = true;
    const auto columns = zeros<Real, Exec>(batch.columns(line_margin));
    const Slice inside = slice(line_margin, -line_margin);
    fill(batch.views, columns(whole, inside, inside).transpose({0, 2, 1}));
    each_block(batch, 1, slab, [&](const VoxelBox& box, const Array& voxels) {
      const auto sums = empty<Real, Exec>(voxels.shape());
      collect_views<UprightCollector<Real, false>, 32, Exec>(batch.template sweep<Real>(1, box),
                                                             columns.data(), sums.data());
      add_to(voxels, sums);
    });
  });
}

#define TENSPACE_INSTANTIATE(Real, Exec) template class ConeSweeps<Real, Exec>;
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
