#include <algorithm>

#include <tenspace/imaging/cone_geometry.hpp>

#include "core/message.hpp"
#include "imaging/triple.hpp"

namespace tenspace::detail {
namespace geometry {
namespace {

constexpr const char* call = "ray_transform";

/// Within this, a position in float resolves a 500th of a pixel, and a slice's or a view's pixels
/// can be counted in 32 bits.
constexpr double longest_side = 1 << 15;

void require_finite(const char* what, double value) {
  require_within(call, what, value, -HUGE_VAL, HUGE_VAL);
}

/// Turns `from` towards `to`, two unit vectors at right angles, and any other `v` with them.
Triple turned(const Triple& v, const Triple& from, const Triple& to, double angle) {
  const double a = dot(v, from);
  const double b = dot(v, to);
  const double shrink = std::cos(angle) - 1;
  return moved(moved(v, shrink * a - std::sin(angle) * b, from), std::sin(angle) * a + shrink * b,
               to);
}

ConeView view_of(const Pose& pose, Index number, const ConeScanner& scanner) {
  for (const Triple& point : {pose.source, pose.detector, pose.row_step, pose.bin_step}) {
    for (const double coordinate : point) require_finite("a coordinate of a pose", coordinate);
  }
  const double unit = length(pose.source);  // so that no product leaves the range of a double
  const Triple central = scaled(1 / unit, moved(pose.detector, -1, pose.source));
  const Triple across = scaled(1 / unit, pose.bin_step);
  const Triple up = scaled(1 / unit, pose.row_step);
  const Triple normal = cross(across, up);
  if (unit > 0 &&
      !(std::abs(dot(central, normal)) > 1e-9 * length(central) * length(across) * length(up))) {
    throw ValueError(message(call, ": in view ", number,
                             " the detector has no area, or the source lies in its plane"));
  }

  const double centre_depth = -dot(pose.source, normal);
  const auto affine = [&](const Triple& form) {
    ConeView::Affine f{0, 0, 0, -dot(pose.source, form) / centre_depth};
    for (int axis = 0; axis < 3; ++axis)
      f[axis] = form[axis] * scanner.voxels.spacing[axis] / centre_depth;
    return f;
  };
  const auto middle = [](Index extent) { return static_cast<double>(extent - 1) / 2; };
  const ConeView view{affine(moved(cross(up, central), middle(scanner.beam.bins), normal)),
                      affine(moved(cross(central, across), middle(scanner.beam.rows), normal)),
                      affine(normal),
                      {}};

  double nearest = 1;  // of the points that interpolation reaches
  for (int axis = 0; axis < 3; ++axis)
    nearest -= std::abs(view.depth[axis]) * (middle(scanner.voxels.shape[axis]) + 1);
  if (!(nearest > 0 && centre_depth * dot(central, normal) > 0)) {
    throw ValueError(message(call, ": in view ", number, " the source does not clear the grid, ",
                             "which must lie on the detector's side of it"));
  }
  return view;
}

std::array<RowRange, 3> swept_bins(const ConeView& view, Index rows, Index bins) {
  std::array<RowRange, 3> swept{};
  const auto plane = [&](const ConeView::Affine& f, Index place) {
    return moved(gradient_of(f), -static_cast<double>(place), gradient_of(view.depth));
  };
  for (Index bin = 0; bin < bins; ++bin) {
    const Triple first = cross(plane(view.bin, bin), plane(view.row, 0));
    const Triple last = cross(plane(view.bin, bin), plane(view.row, rows - 1));
    double least = 0;  // that the largest component of any ray between these has
    for (int axis = 0; axis < 3; ++axis) {
      if (first[axis] * last[axis] > 0)
        least = std::max(least, std::min(std::abs(first[axis]), std::abs(last[axis])));
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (std::max(std::abs(first[axis]), std::abs(last[axis])) < 0.9999 * least) continue;
      if (swept[axis].count == 0) swept[axis].start = bin;
      swept[axis].count = bin + 1 - swept[axis].start;
    }
  }
  return swept;
}

/// The `given` number of pixels, or else enough to reach `shadow` on both sides of the middle.
Index pixel_count(const char* what, std::optional<Index> given, double shadow) {
  const double count = given ? static_cast<double>(*given) : 2 * std::ceil(shadow) + 1;
  require_within(call, what, count, 1, longest_side);
  return static_cast<Index>(count);
}

}  // namespace
}  // namespace geometry

ConeScanner ConeScanner::of(const PosedConeBeam& beam, const Voxels& voxels) {
  using namespace geometry;
  for (const Index extent : voxels.shape)
    require_within(call, "a side of the grid", static_cast<double>(extent), 1, longest_side);
  pixel_count("the number of rows", beam.rows, 0);
  pixel_count("the number of bins", beam.bins, 0);
  if (beam.poses.empty()) refuse(call, "needs at least one view");

  ConeScanner scanner{voxels, beam};
  const auto count = static_cast<double>(beam.poses.size());
  for (const Pose& pose : beam.poses) {
    ConeView view = view_of(pose, std::ssize(scanner.views), scanner);
    view.swept = swept_bins(view, beam.rows, beam.bins);
    scanner.views.push_back(view);
    scanner.cell_volume +=
        2 * std::numbers::pi / count * length(cross(pose.row_step, pose.bin_step)) / count;
    scanner.is_upright &=
        std::hypot(pose.row_step[1], pose.row_step[2]) <= 1e-14 * std::abs(pose.row_step[0]);
  }
  return scanner;
}

ConeScanner ConeScanner::of(const ConeBeam& beam, const Voxels& voxels) {
  using namespace geometry;
  const FlatPanel& panel = beam.detector;
  for (const double number : {panel.lift, panel.roll, panel.tilt, panel.slant})
    require_finite("the detector's lift, roll, tilt or slant", number);
  require_finite("the pitch", beam.pitch);
  const Scanner fan =
      Scanner::of(FanBeam{beam.angles,
                          beam.source_distance,
                          beam.detector_distance,
                          {panel.bins, panel.bin_width, panel.shift}},
                  {voxels.shape[1], voxels.shape[2], voxels.spacing[1], voxels.spacing[2]});
  const double height = panel.row_height.value_or(fan.magnification * std::abs(voxels.spacing[0]));
  require_positive(call, "row_height", height);
  const double shadow = static_cast<double>(voxels.shape[0]) * std::abs(voxels.spacing[0]) / 2 *
                        fan.magnification / (1 - fan.pixels.radius() * fan.inverse_source_distance);
  PosedConeBeam posed{
      {},
      pixel_count("the number of rows", panel.rows, (shadow + std::abs(panel.lift)) / height),
      fan.bins};

  const auto [lowest, highest] = std::ranges::minmax(beam.angles);
  for (const double angle : beam.angles) {
    const Triple z{1, 0, 0};
    const Triple n{0, std::cos(angle), std::sin(angle)};
    const Triple d{0, -n[2], n[1]};
    const Triple on_axis{beam.pitch * (angle - (lowest + highest) / 2) / (2 * std::numbers::pi), 0,
                         0};
    const auto mounted = [&](const Triple& v) {
      return turned(turned(turned(v, n, z, panel.roll), z, d, panel.tilt), n, d, panel.slant);
    };
    posed.poses.push_back(
        {moved(on_axis, -beam.source_distance, d),
         moved(moved(moved(on_axis, beam.detector_distance, d), panel.shift, n), panel.lift, z),
         scaled(height, mounted(z)), scaled(fan.bin_width, mounted(n))});
  }
  ConeScanner scanner = of(posed, voxels);
  scanner.cell_volume = fan.cell_area() * height;
  return scanner;
}

}  // namespace tenspace::detail
