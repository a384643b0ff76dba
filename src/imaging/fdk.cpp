// The method of Feldkamp, Davis and Kress (1984). Each view is first resampled to an upright
// detector through the axis. If the real one is upright too, that moves no sample.

#include <tenspace/imaging/cone_transform.hpp>

#include "core/message.hpp"
#include "imaging/cone_sweeps.hpp"
#include "imaging/ramp_filter.hpp"
#include "imaging/triple.hpp"
#include "kernel/tasks.hpp"

namespace tenspace::detail {
namespace geometry {
namespace {

/// How far a source may stray from its circle, relative to the radius.
constexpr double most_wobble = 0.01;

/// The frame of a view, with its origin on the axis at the height of the source.
struct OrbitFrame {
  explicit OrbitFrame(const Triple& of)
      : source(of),
        radius(std::hypot(of[1], of[2])),
        angle(std::atan2(of[1], -of[2])),
        n{0, std::cos(angle), std::sin(angle)},
        d{0, -n[2], n[1]} {}

  /// Where the ray to `x` crosses the plane through the axis: along n, and along z.
  std::array<double, 2> crossing(const Triple& x) const {
    const Triple ray = moved(x, -1, source);
    if (!(dot(ray, d) > 0))
      refuse(fbp, "the detector must lie beyond the source, seen from it towards the axis");
    return {radius * dot(ray, n) / dot(ray, d), radius * ray[0] / dot(ray, d)};
  }

  Triple source;
  double radius;
  double angle;
  Triple n;
  Triple d;
};

/// The detector through the axis that covers the real one, in the mean over the views.
struct VirtualDetector {
  explicit VirtualDetector(const ConeScanner& scanner) {
    const PosedConeBeam& beam = scanner.beam;
    const auto share = 1 / static_cast<double>(beam.poses.size());
    std::array<double, 2> last{};
    for (const Pose& pose : beam.poses) {
      const OrbitFrame& frame = frames.emplace_back(pose.source);
      std::array<std::array<double, 4>, 2> corners{};
      for (int corner = 0; corner < 4; ++corner) {
        const auto half = [&](int bit, Index extent) {
          return ((corner & bit) == 0 ? -0.5 : 0.5) * static_cast<double>(extent - 1);
        };
        const auto [u, v] =
            frame.crossing(moved(moved(pose.detector, half(1, beam.bins), pose.bin_step),
                                 half(2, beam.rows), pose.row_step));
        corners[0][corner] = u, corners[1][corner] = v;
      }
      for (auto& places : corners) std::ranges::sort(places);
      // The redundancy weights need the ends of the middle row, and interpolation all rows.
      first[0] += share * (corners[0][0] + corners[0][1]) / 2,
          last[0] += share * (corners[0][2] + corners[0][3]) / 2;
      first[1] += share * corners[1][0], last[1] += share * corners[1][3];

      const double scale =
          share * frame.radius / dot(moved(pose.detector, -1, pose.source), frame.d);
      const bool is_on_its_side = std::abs(pose.bin_step[0]) * length(pose.row_step) >
                                  std::abs(pose.row_step[0]) * length(pose.bin_step);
      spacing[is_on_its_side ? 1 : 0] += scale * length(pose.bin_step);
      spacing[is_on_its_side ? 0 : 1] += scale * length(pose.row_step);
      radius += share * frame.radius, height += share * pose.source[0];
    }
    for (int m = 0; m < 2; ++m) counts[m] = 1 + std::llround((last[m] - first[m]) / spacing[m]);
    require_circle();
  }

  void require_circle() const {
    double rise = 0;
    double stray = 0;
    for (const OrbitFrame& frame : frames) {
      rise = std::max(rise, std::abs(frame.source[0] - height));
      stray = std::max(stray, std::abs(frame.radius - radius));
    }
    if (std::max(rise, stray) <= most_wobble * radius &&
        8 * rise <= static_cast<double>(counts[1]) * spacing[1])
      return;
    throw ValueError(message(
        fbp, ": FDK needs a source on a circle about the first axis, and this one strays by ",
        std::max(rise, stray), " from a radius of ", radius, "; use an iterative solver"));
  }

  double middle(int m, Index count) const {
    return first[m] + spacing[m] * static_cast<double>(count - 1) / 2;
  }

  Scanner fan(const Voxels& voxels) const {
    FanBeam beam{{}, radius, 0, {counts[0], spacing[0], middle(0, counts[0])}};
    for (const OrbitFrame& frame : frames) beam.angles.push_back(frame.angle);
    return Scanner::of(beam,
                       {voxels.shape[1], voxels.shape[2], voxels.spacing[1], voxels.spacing[2]});
  }

  /// With the bins of a `widened` fan.
  ConeScanner cone(const Voxels& voxels, const Scanner& widened) const {
    const double shift =
        (static_cast<double>(widened.bins - 1) / 2 - widened.axis_bin) * spacing[0];
    PosedConeBeam beam{{}, counts[1], widened.bins};
    for (const OrbitFrame& frame : frames) {
      beam.poses.push_back({frame.source,
                            moved({frame.source[0] + middle(1, counts[1]), 0, 0}, shift, frame.n),
                            {spacing[1], 0, 0},
                            scaled(spacing[0], frame.n)});
    }
    return ConeScanner::of(beam, voxels);
  }

  /// The homography from a virtual (bin, row, 1) to the real view's (bin, row, 1).
  Matrix<double, 3, 3> homography(const ConeScanner& real, Index view) const {
    const OrbitFrame& frame = frames[view];
    const auto in_voxels = [&](Triple x) {
      for (int axis = 0; axis < 3; ++axis) x[axis] /= real.voxels.spacing[axis];
      return x;
    };
    const ConeView& own = real.views[view];
    return tabulate<3>([&](int m) {
      const ConeView::Affine& f = m == 0 ? own.bin : m == 1 ? own.row : own.depth;
      return Vector<double, 3>{
          {dot(gradient_of(f), in_voxels(scaled(spacing[0], frame.n))),
           dot(gradient_of(f), in_voxels({spacing[1], 0, 0})),
           value_at(f, in_voxels(moved({frame.source[0] + first[1], 0, 0}, first[0], frame.n)))}};
    });
  }

  std::vector<OrbitFrame> frames;
  double radius = 0;
  double height = 0;

  // Along n, and then along z.
  std::array<double, 2> first{};  ///< the centre of the first pixel
  std::array<double, 2> spacing{};
  std::array<Index, 2> counts{};
};

}  // namespace
}  // namespace geometry

namespace {

/// A task is a pixel of the virtual detector, in one of a few views.
template <class Real>
struct ResampleAndWeigh {
  static constexpr int most_views = 16;

  Vector<Matrix<double, 3, 3>, most_views> homographies;
  const Real* data;
  Vector<Index, 3> strides;
  Vector<int, 2> real_counts;  ///< of bins and rows, as below
  const Real* weights;         ///< those of a fan
  Vector<int, 2> counts;
  int first_row;
  Vector<Real, 2> first_tangent;
  Vector<Real, 2> tangent_step;
  Real* lines;
  Index pitch;

  TENSPACE_INLINE void operator()(Index task) const {
    auto view = static_cast<int>(task);
    const int bin = take_index(view, counts[0]);
    const Index line = view;
    const int row = first_row + take_index(view, counts[1]);
    const Real across =
        1 + math::square(first_tangent[0] + static_cast<Real>(bin) * tangent_step[0]);
    const Real up = math::square(first_tangent[1] + static_cast<Real>(row) * tangent_step[1]);
    const Real weight = weights[Index{view} * counts[0] + bin] * std::sqrt(across / (across + up));
    lines[line * pitch + bin] = weight * sample(view, bin, row);
  }

  TENSPACE_INLINE Real sample(int view, int bin, int row) const {
    const auto& h = homographies[view];
    const double inverse = 1 / (h[2][0] * bin + h[2][1] * row + h[2][2]);
    const Real* first = data + view * strides[0];
    Vector<Real, 2> fraction;
    Vector<Index, 2> next;
    bool is_inside = true;
    repeat<2>([&](int m) TENSPACE_FLAT {
      const double place = (h[m][0] * bin + h[m][1] * row + h[m][2]) * inverse;
      const double inside = math::clip(place, 0.0, real_counts[m] - 1.0);
      const int before = static_cast<int>(inside);
      is_inside = is_inside && std::fabs(place - inside) <= 1;
      fraction[m] = static_cast<Real>(inside - before);
      first += before * strides[2 - m];
      next[m] = before + 1 < real_counts[m] ? strides[2 - m] : 0;
    });
    const auto along = [&](const Real* at)
                           TENSPACE_FLAT { return *at + fraction[0] * (at[next[0]] - *at); };
    return is_inside ? along(first) + fraction[1] * (along(first + next[1]) - along(first)) : 0;
  }
};

template <class Real, class Exec>
class Fdk {
  using Array = Tensor<Real, Exec>;
  using Kernel = ResampleAndWeigh<Real>;

 public:
  Fdk(const ConeScanner& scanner, const FbpOptions& options)
      : detector_(scanner),
        filter_(detector_.fan(scanner.voxels), options),
        upright_(detector_.cone(scanner.voxels, filter_.widened())) {
    for (Index view = 0; view < std::ssize(scanner.views); ++view)
      homographies_.push_back(detector_.homography(scanner, view));
  }

  void operator()(const ConeMap::Origin& at, const RawTensor& to, const RawTensor& from) const {
    const Array slab(to);
    const Array data(from);
    filter_.require_finite(data, [&](Index view, Index row, Index bin) {
      return message("view ", at.view + view, ", row ", row, ", bin ", bin);
    });
    const RowRange slices{at.slice, slab.shape()[0]};
    const RowRange all{at.view, data.shape()[0]};
    const RowRange rows = rows_seeing(upright_, slices, {0, std::ssize(homographies_)});
    if (rows.count == 0) return;
    const ConeSweeps<Real, Exec> sweeps(upright_, slices, all);
    const Index step = std::clamp<Index>(
        sweeps.budget() / 3 / (rows.count * filter_.padded_length()), 1, Kernel::most_views);
    const auto fill = [&](const RowRange& views, const Array& out) {
      for (Index done = 0; done < views.count; done += step) {
        const Index first = views.start + done;
        const Index count = std::min(step, views.count - done);
        out(slice(done, done + count))
            .assign(filter_.filtered(count, rows.count, [&](const Array& lines) {
              weigh(data(slice(first - at.view, {})), first, rows.start, lines);
            }));
      }
    };
    sweeps.interpolate(rows, fill, slab);
  }

 private:
  void weigh(const Input<Real, Exec>& data, Index first_view, Index first_row,
             const Array& lines) const {
    const auto tangents = [&](const std::array<double, 2>& lengths) {
      return tabulate<2>([&](int m) { return static_cast<Real>(lengths[m] / detector_.radius); });
    };
    const auto counts = [](const Shape& shape) {
      return tabulate<2>([&](int m) { return static_cast<int>(shape[2 - m]); });
    };
    Kernel kernel{{},
                  data.data(),
                  tabulate<3>([&](int m) { return data.stride(m); }),
                  counts(data.shape()),
                  Input<Real, Exec>(filter_.weights()(slice(first_view, {}))).data(),
                  counts(lines.shape()),
                  static_cast<int>(first_row),
                  tangents(detector_.first),
                  tangents(detector_.spacing),
                  lines.data(),
                  filter_.padded_length()};
    std::copy_n(homographies_.begin() + first_view, lines.shape()[0], kernel.homographies.entries);
    launch_tasks<Exec>(fbp, lines.size(), 8, kernel);
  }

  geometry::VirtualDetector detector_;
  RampFilter<Real, Exec> filter_;
  ConeScanner upright_;
  std::vector<Matrix<double, 3, 3>> homographies_;
};

}  // namespace

template <class Real, class Exec>
ConeMap fdk_map(const ConeScanner& scanner, const FbpOptions& options) {
  return {false, Fdk<Real, Exec>(scanner, options)};
}

#define TENSPACE_INSTANTIATE(Real, Exec) \
  template ConeMap fdk_map<Real, Exec>(const ConeScanner&, const FbpOptions&);
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
