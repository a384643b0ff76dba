#include <numbers>

#include <tenspace/imaging/phantom.hpp>

#include "kernel/tasks.hpp"

namespace tenspace {
namespace detail {
namespace {

constexpr const char* phantom = "ellipse_phantom";

/// An ellipse is stored as its value, its centre, and the matrix that takes it to the unit disc.
constexpr int ellipse_entries = 7;

template <class Real>
struct DrawPixel {
  const double* ellipses;
  Index count;
  Index rows;
  Index columns;
  int samples;
  Real* image;

  TENSPACE_INLINE void operator()(Index pixel) const {
    double total = 0;
    for (int down = 0; down < samples; ++down) {
      for (int across = 0; across < samples; ++across) {
        total +=
            value_at(place(pixel / columns, down, rows), place(pixel % columns, across, columns));
      }
    }
    image[pixel] = static_cast<Real>(total / (samples * samples));
  }

  TENSPACE_INLINE double place(Index index, int sample, Index extent) const {
    return static_cast<double>(2 * (index * samples + sample) + 1) /
               static_cast<double>(extent * samples) -
           1;
  }

  TENSPACE_INLINE double value_at(double x, double y) const {
    double value = 0;
    for (Index k = 0; k < count; ++k) {
      const double* const e = ellipses + k * ellipse_entries;
      const double u = e[3] * (x - e[1]) + e[4] * (y - e[2]);
      const double v = e[5] * (x - e[1]) + e[6] * (y - e[2]);
      if (u * u + v * v <= 1) value += e[0];
    }
    return value;
  }
};

}  // namespace

template <class Real, class Exec>
Tensor<Real, Exec> draw_ellipses(const Shape& shape, const std::vector<Ellipse>& ellipses,
                                 int samples) {
  require_rank(phantom, 2, shape);
  require_within(phantom, "samples", samples, 1, 1024);
  std::vector<double> table;
  for (const auto& [value, centre, half_axes, angle] : ellipses) {
    for (const double half_axis : half_axes) require_positive(phantom, "a half axis", half_axis);
    for (const double number : {value, centre[0], centre[1], angle}) {
      require_within(phantom, "a number of an ellipse", number, -HUGE_VAL, HUGE_VAL);
    }
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    table.insert(table.end(), {value, centre[0], centre[1], cosine / half_axes[0],
                               sine / half_axes[0], -sine / half_axes[1], cosine / half_axes[1]});
  }
  const auto stored = tensor<double, Exec>(table.size(), table);
  const auto image = empty<Real, Exec>(shape);
  launch_tasks<Exec>(phantom, shape.size(), stored.size(),
                     DrawPixel<Real>{stored.data(), std::ssize(ellipses), shape[0], shape[1],
                                     samples, image.data()});
  return image;
}

#define TENSPACE_INSTANTIATE(Real, Exec) \
  template Tensor<Real, Exec> draw_ellipses(const Shape&, const std::vector<Ellipse>&, int);
#include "core/instantiate_for_reals.inc"

}  // namespace detail

// L. A. Shepp and B. F. Logan (1974), and for the modified values P. Toft (1996).
std::vector<Ellipse> shepp_logan_ellipses(PhantomContrast contrast) {
  const bool is_original = contrast == PhantomContrast::original;
  const double detail = is_original ? 0.01 : 0.1;
  const double tilt = std::numbers::pi / 10;
  return {{is_original ? 2.0 : 1.0, {0, 0}, {0.92, 0.69}},
          {is_original ? -0.98 : -0.8, {0.0184, 0}, {0.874, 0.6624}},
          {-2 * detail, {0, 0.22}, {0.31, 0.11}, -tilt},
          {-2 * detail, {0, -0.22}, {0.41, 0.16}, tilt},
          {detail, {-0.35, 0}, {0.25, 0.21}},
          {detail, {-0.1, 0}, {0.046, 0.046}},
          {detail, {0.1, 0}, {0.046, 0.046}},
          {detail, {0.605, -0.08}, {0.023, 0.046}},
          {detail, {0.605, 0}, {0.023, 0.023}},
          {detail, {0.605, 0.06}, {0.046, 0.023}}};
}

}  // namespace tenspace
