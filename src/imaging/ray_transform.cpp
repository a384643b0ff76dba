#include <tenspace/array/arrange.hpp>
#include <tenspace/imaging/ray_transform.hpp>

#include "imaging/ray_kernels.hpp"
#include "imaging/temporaries.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* rays = "ray_transform";

/// The members of the `RayView` at `angle`, and its padding.
std::array<double, 8> view_at(const Scanner& scanner, double angle) {
  const double down = scanner.pixels.row_spacing;
  const double across = scanner.pixels.column_spacing;
  const double gain = scanner.magnification / scanner.bin_width;
  const double q0 = -down * std::sin(angle) * scanner.inverse_source_distance;
  const double q1 = across * std::cos(angle) * scanner.inverse_source_distance;
  const RayView<double> view{
      {{gain * down * std::cos(angle) + scanner.axis_bin * q0,
        gain * across * std::sin(angle) + scanner.axis_bin * q1, scanner.axis_bin}},
      {{q0, q1}},
      0,
      0};
  const double reach =
      std::max(view.line(0).major(), view.line(static_cast<double>(scanner.bins - 1)).major());
  return {view.p[0], view.p[1], view.p[2], q0, q1, reach, 1 / reach};
}

template <class Real, class Exec>
RayLayout<Real> ray_layout(const Scanner& scanner, const Input<Real, Exec>& views) {
  const auto [rows, columns, down, across] = scanner.pixels;
  return {reinterpret_cast<const RayView<Real>*>(views.data()),
          scanner.views(),
          static_cast<int>(scanner.bins),
          static_cast<int>(rows),
          static_cast<int>(columns),
          static_cast<Real>(across / down),
          static_cast<Real>(std::abs(down))};
}

template <bool IsMatched, class Real, class Exec>
void collect_bins(const RayLayout<Real>& layout, bool is_fan, const Real* values,
                  const Tensor<Real, Exec>& images) {
  constexpr int run = is_host<Exec> ? 128 : 4;
  const int lanes = is_host<Exec> ? 1 : lanes_for(divide_up(layout.columns, run));
  const auto launch = [&](const auto& kernel) {
    launch_tasks<Exec>(rays, images.shape()[0] * layout.rows * kernel.tiles_per_row * lanes,
                       run * layout.view_count, kernel);
  };
  is_fan
      ? launch(BackProjectPixels<Real, IsMatched, true, run>{layout, values, images.data(), lanes})
      : launch(
            BackProjectPixels<Real, IsMatched, false, run>{layout, values, images.data(), lanes});
}

}  // namespace

template <class Real, class Exec>
Projector<Real, Exec>::Projector(const Scanner& scanner)
    : scanner_(std::make_shared<Scanner>(scanner)) {
  std::vector<Real> table;
  for (const double angle : scanner.angles) {
    for (const double member : view_at(scanner, angle)) table.push_back(static_cast<Real>(member));
  }
  views_ = tensor<Real, Exec>(table.size(), table);
}

template <class Real, class Exec>
void Projector<Real, Exec>::project(const Input<Real, Exec>& images,
                                    const Tensor<Real, Exec>& sinograms) const {
  const std::vector<PadWidth> margins{{0, 0}, {0, 0}, {ray_margin, ray_margin}};
  const auto layout = ray_layout(scanner(), views_);
  const Index step =
      slices_at_once(images.size() + sinograms.size(), Index{layout.rows} * layout.columns);
  for (Index first = 0; first < images.shape()[0]; first += step) {
    const Slice some = slice(first, first + step);
    const auto upright = pad(images(some), margins);
    const auto transposed = pad(swapaxes(images(some), 1, 2), margins);
    through_contiguous(sinograms(some), [&](const Tensor<Real, Exec>& out) {
      launch_tasks<Exec>(
          rays, out.size(), layout.rows,
          ProjectRay<Real, is_host<Exec>>{layout, upright.data(), transposed.data(), out.data()});
    });
  }
}

template <class Real, class Exec>
void Projector<Real, Exec>::back_project(BackProjection how, const Input<Real, Exec>& sinograms,
                                         const Tensor<Real, Exec>& images) const {
  const bool is_matched = how == BackProjection::matched;
  const bool is_fan = scanner().inverse_source_distance != 0;
  const auto layout = ray_layout(scanner(), views_);
  const Index pitch = layout.bins + 2 * line_margin;
  const Index step =
      is_matched ? slices_at_once(images.size() + sinograms.size(), layout.view_count * pitch)
                 : images.shape()[0];  // FBP has its own batches
  for (Index first = 0; first < images.shape()[0]; first += step) {
    const auto some = sinograms(slice(first, first + step));
    const auto values = empty<Real, Exec>(with_extent(some.shape(), 2, pitch));
    launch_tasks<Exec>(
        rays, values.size(), 1,
        PrepareBins<Real>{layout, is_matched, is_fan, some.data(),
                          tabulate<3>([&](int m) { return some.stride(m); }), values.data()});
    through_contiguous(images(slice(first, first + step)), [&](const Tensor<Real, Exec>& out) {
      is_matched ? collect_bins<true>(layout, is_fan, values.data(), out)
                 : collect_bins<false>(layout, is_fan, values.data(), out);
    });
  }
}

#define TENSPACE_INSTANTIATE(Real, Exec) template class Projector<Real, Exec>;
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
