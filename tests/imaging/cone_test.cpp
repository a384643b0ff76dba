#include <numbers>

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Cones, RealTypes);

constexpr double whole_turn = 2 * std::numbers::pi;

using Position = std::array<double, 3>;

struct Ellipsoid {
  double value;
  Position centre;
  Position half_axes;
};

const std::array<Ellipsoid, 3> ellipsoids{{{1, {0, 0.05, 0}, {0.7, 0.8, 0.6}},
                                           {-0.6, {0.1, 0.3, 0.1}, {0.3, 0.2, 0.25}},
                                           {0.5, {-0.25, -0.2, -0.2}, {0.2, 0.3, 0.15}}}};

double offset_of(Index index, Index extent) {
  return static_cast<double>(2 * index + 1 - extent) / 2;
}

/// The ellipsoids in the cube from -1 to 1, with edges that fade over a voxel.
template <class T, class Exec>
ts::Element<T, Exec> drawn_ellipsoids(const ts::Shape& shape) {
  std::vector<T> values;
  for (Index entry = 0; entry < shape.size(); ++entry) {
    const std::array at{entry / shape[1] / shape[2], entry / shape[2] % shape[1], entry % shape[2]};
    double value = 0;
    for (const auto& [height, centre, half_axes] : ellipsoids) {
      double radius = 0;
      double rise = 0;  // of the radius's square in a voxel, halved
      for (int m = 0; m < 3; ++m) {
        const double side = 2 / static_cast<double>(shape[m]);
        const double x = (offset_of(at[m], shape[m]) * side - centre[m]) / half_axes[m];
        radius += x * x, rise += std::pow(x * side / half_axes[m], 2);
      }
      value += height *
               std::clamp(0.5 + (std::sqrt(radius) - radius + 1e-300) / std::sqrt(rise), 0.0, 1.0);
    }
    values.push_back(static_cast<T>(value));
  }
  return ts::uniform_grid<T, Exec>({-1, -1, -1}, {1, 1, 1}, shape)
      .element(ts::tensor<T, Exec>(shape, values));
}

double integral_between(const Position& source, const Position& pixel) {
  double total = 0;
  for (const auto& [value, centre, half_axes] : ellipsoids) {
    double a = 0;
    double b = 0;
    double c = -1;
    double length = 0;
    for (int m = 0; m < 3; ++m) {
      const double p = (source[m] - centre[m]) / half_axes[m];
      const double d = (pixel[m] - source[m]) / half_axes[m];
      a += d * d, b += p * d, c += p * p, length += std::pow(pixel[m] - source[m], 2);
    }
    total += value * 2 * std::sqrt(std::max(b * b - a * c, 0.0) * length) / a;
  }
  return total;
}

template <class T, class Exec>
ts::Element<T, Exec> exact_views(const ts::ConeTransform<T, Exec>& A) {
  const auto& [poses, rows, bins] = A.beam();
  std::vector<T> values;
  for (const ts::Pose& pose : poses) {
    for (Index pixel = 0; pixel < rows * bins; ++pixel) {
      Position at = pose.detector;
      for (int m = 0; m < 3; ++m)
        at[m] += offset_of(pixel / bins, rows) * pose.row_step[m] +
                 offset_of(pixel % bins, bins) * pose.bin_step[m];
      values.push_back(static_cast<T>(integral_between(pose.source, at)));
    }
  }
  return A.range().element(ts::tensor<T, Exec>(A.range().shape(), values));
}

template <class T, class Exec>
double misfit(const ts::Element<T, Exec>& x, const ts::Element<T, Exec>& truth) {
  return ts::dist(x, truth) / ts::norm(truth);
}

/// A circle, a helix, a turned detector, a wide cone, and views from all around.
template <class T, class Exec>
std::vector<ts::ConeTransform<T, Exec>> cone_scans(const ts::TensorSpace<T, Exec>& U,
                                                   Index pixels) {
  const double side = 4 / static_cast<double>(pixels);
  const ts::FlatPanel plain{pixels + 1, pixels, side, 1.1 * side};
  ts::FlatPanel turned = plain;
  turned.shift = 0.3, turned.lift = -0.2, turned.roll = 0.4, turned.tilt = 0.2, turned.slant = -0.3;
  const auto angles = ts::even_angles(8, whole_turn);
  ts::PosedConeBeam around{{}, pixels, pixels + 2};
  for (const auto& [rise, turn] :
       {std::pair(0.0, 0.3), {0.7, 2.0}, {-1.0, 4.0}, {whole_turn / 4, 1.0}}) {
    const Position d{std::sin(rise), std::cos(rise) * std::cos(turn),
                     std::cos(rise) * std::sin(turn)};
    around.poses.push_back(
        {{-5 * d[0], -5 * d[1], -5 * d[2]},
         d,
         {side * std::cos(rise), -side * d[0] * std::cos(turn), -side * d[0] * std::sin(turn)},
         {0, -side * std::sin(turn), side * std::cos(turn)}});
  }
  return {
      ts::ray_transform(U, ts::ConeBeam{angles, 4, 2, plain}),
      ts::ray_transform(
          U,
          ts::ConeBeam{
              ts::even_angles(41, 3 * whole_turn), 4, 2, {pixels / 4, pixels, side, side}, 1.5}),
      ts::ray_transform(U, ts::ConeBeam{angles, 4, 2, turned}),
      ts::ray_transform(U, ts::ConeBeam{angles, 1.8, 0, {pixels, pixels, 1.5 * side, 1.5 * side}}),
      ts::ray_transform(U, around)};
}

TYPED_TEST(Cones, PlaceTheirDetectorAsDocumented) {
  USING_TYPES;
  const auto pose_of = [](const ts::FlatPanel& panel) {
    const auto U = ts::uniform_grid<T, Exec>({2, 2, 2});
    const ts::Pose pose =
        ts::ray_transform(U, ts::ConeBeam{{whole_turn / 4, 0}, 10, 5, panel, 8}).beam().poses[0];
    Exacts numbers;
    for (const Position& place : {pose.source, pose.detector, pose.row_step, pose.bin_step})
      numbers.insert(numbers.end(), place.begin(), place.end());
    return numbers;
  };
  // A quarter of a turn on, n is (0, 0, 1) and d is (0, -1, 0).
  const double c = std::cos(0.1);
  const double s = std::sin(0.1);
  EXPECT_TRUE(all_close(pose_of({.shift = 3, .lift = 2}),
                        {1, 10, 0, 3, -5, 3, 1.5, 0, 0, 0, 0, 1.5}, 1e-14));
  EXPECT_TRUE(
      all_close(pose_of({1, 1, 1, 1, 0, 0, 0.1}), {1, 10, 0, 1, -5, 0, c, 0, -s, s, 0, c}, 1e-14));
  EXPECT_TRUE(all_close(pose_of({1, 1, 1, 1, 0, 0, 0, 0.1}),
                        {1, 10, 0, 1, -5, 0, c, -s, 0, 0, 0, 1}, 1e-14));
  EXPECT_TRUE(all_close(pose_of({1, 1, 1, 1, 0, 0, 0, 0, 0.1}),
                        {1, 10, 0, 1, -5, 0, 1, 0, 0, 0, -s, c}, 1e-14));
}

TYPED_TEST(Cones, ConvergeToTheIntegralsOverEllipsoids) {
  USING_TYPES;
  std::vector<double> coarse;
  for (const Index n : {20, 80}) {
    const auto x = drawn_ellipsoids<T, Exec>({n + 1, n, n + n / 2});
    std::size_t scan = 0;
    for (const auto& A : cone_scans(x.space(), 36)) {
      const double error = misfit(A(x), exact_views(A));
      if (n == 20) coarse.push_back(error);
      // The rays that graze an edge hold the error to the first order.
      EXPECT_TRUE(n == 20 || (error < coarse[scan] / 3 && error < 0.025))
          << scan << ": " << coarse[scan] << ", " << error;
      ++scan;
    }
  }
}

TYPED_TEST(Cones, HaveMatchedAdjointsForPixelsOfAnySize) {
  USING_TYPES;
  for (const auto& [shape, pixels] : {std::pair<ts::Shape, Index>({13, 10, 15}, 8),
                                      {{12, 12, 12}, 21},
                                      {{5, 4, 6}, 40},
                                      {{1, 7, 5}, 12},
                                      {{300, 6, 7}, 50}}) {
    const auto U = ts::uniform_grid<T, Exec>({-1, -1, -1}, {1, 1, 1}, shape);
    for (const auto& A : cone_scans(U, pixels)) {
      const auto x = this->random_in(U);
      const auto y = this->random_in(A.range());
      EXPECT_NEAR(ts::inner(A(x), y), ts::inner(x, A.adjoint()(y)),
                  8 * this->epsilon * ts::norm(A(x)) * ts::norm(y))
          << shape << A.range().shape();
    }
  }
}

TYPED_TEST(Cones, GiveTheSameInAnyUnitsAndForComplexVolumes) {
  USING_TYPES;
  const auto values = this->random({6, 7, 8});
  const auto views_in = [&](double unit) {
    const auto U = ts::uniform_grid<ts::complex<T>, Exec>({0, 0, 0}, {6 * unit, 7 * unit, 8 * unit},
                                                          values.shape());
    const auto A = ts::ray_transform(
        U, ts::ConeBeam{ts::even_angles(9, whole_turn), 20 * unit, 5 * unit, {9, 11}});
    const auto y = A(U.element(ts::complex<T>(1, 2) * values));
    EXPECT_TRUE(this->near(y.tensor().imag(), values_of(2 * y.tensor().real()), 0));
    return std::pair(ts::eval(y.tensor().real() / static_cast<T>(unit)),
                     ts::filtered_back_projection(A, y).tensor());
  };
  const auto [views, volume] = views_in(1);
  for (const double unit : {1e-9, 1e9}) {
    EXPECT_TRUE(this->near(views_in(unit).first, values_of(views), 256));
    EXPECT_TRUE(this->near(views_in(unit).second, values_of(volume), 256));
  }
}

TYPED_TEST(Cones, AreInvertedByFdk) {
  USING_TYPES;
  const auto truth = drawn_ellipsoids<T, Exec>({40, 44, 48});
  const auto full = ts::even_angles(120, whole_turn);
  const double side = 0.05;
  const auto inside = ts::abs(truth.tensor() - 1) < 1e-3;
  int scan = 0;
  for (const ts::ConeBeam& beam :
       {ts::ConeBeam{full, 10, 5, {60, 60, side, side}},
        {ts::even_angles(80, 0.6 * whole_turn), 10, 5, {60, 60, side, side}},
        {full, 10, 5, {60, 40, side, side, -0.52, 0.1}},
        {full, 10, 5, {70, 70, side, side, 0.1, 0, 0.1, 0.2, -0.15}},
        {full, 10, 5, {70, 50, 0.04, 0.06, 0, 0, whole_turn / 4}}}) {
    const auto A = ts::ray_transform(truth.space(), beam);
    const auto x = ts::filtered_back_projection(A, exact_views(A));
    const auto middle = slice(8, -8);
    EXPECT_LT(misfit(x, truth), 0.12) << scan;
    EXPECT_NEAR(ts::sum(inside(middle) * x.tensor()(middle)) / ts::count_nonzero(inside(middle)), 1,
                0.01)
        << scan;
    ++scan;
  }
}

// FDK is exact for what does not vary along the axis, in a cone of any height.
TYPED_TEST(Cones, ReconstructACylinderAsAFanDoes) {
  USING_TYPES;
  const auto angles = ts::even_angles(40, whole_turn);
  const auto F = ts::ray_transform(ts::uniform_grid<T, Exec>({20, 24}),
                                   ts::FanBeam{angles, 40, 10, {51, 1.2, 2}});
  const auto sinogram = F(ts::shepp_logan(F.domain()));
  const auto A = ts::ray_transform(ts::uniform_grid<T, Exec>({21, 20, 24}),
                                   ts::ConeBeam{angles, 40, 10, {61, 51, 1, 1.2, 2}});
  const auto u = (ts::arange<T, Exec>(51) - 25) * T(1.2) + 2;
  const auto v = ts::arange<T, Exec>(61).reshape({61, 1}) - 30;
  const auto x =
      ts::filtered_back_projection(A, A.range().element(sinogram.tensor()(whole, ts::newaxis) *
                                                        ts::sqrt(1 + v * v / (2500 + u * u))));
  for (const Index z : {0, 10, 17})
    EXPECT_TRUE(
        this->near(x.tensor()(z), values_of(ts::filtered_back_projection(F, sinogram)), 256));
}

TYPED_TEST(Cones, StreamThroughADeviceThatCannotHoldThem) {
  USING_TYPES;
  const ts::Shape shape(24, 16, 18);
  const ts::ConeBeam beam{
      ts::even_angles(50, whole_turn), 40, 10, {30, 28, 1.25, 1.25, 1, 0, 0.05}};
  const auto A = ts::ray_transform(ts::uniform_grid<T, Exec>(shape), beam);
  const auto B = ts::ray_transform(ts::uniform_grid<T, Host>(shape), beam,
                                   ts::Streamed<Exec>{30000 * sizeof(T)});
  const auto x = this->random_in(A.domain());
  const auto y = A(x);
  const auto agree = [&](const auto& a, const auto& b) {
    return all_close(values_of(a), values_of(b), 128 * this->epsilon, ts::max(ts::abs(b)));
  };
  const auto on_host = B.range().element(y.tensor().template to<Host>());
  EXPECT_TRUE(agree(B(B.domain().element(x.tensor().template to<Host>())), y));
  EXPECT_TRUE(agree(B.adjoint()(on_host), A.adjoint()(y)));
  EXPECT_TRUE(agree(ts::filtered_back_projection(B, on_host), ts::filtered_back_projection(A, y)));
}

// Only at this size is the volume cut into blocks.
TEST(Cones, NeedAQuarterMoreThanVolumeAndData) {
  using Exec = Kokkos::DefaultExecutionSpace;
  const auto U = ts::uniform_grid<float>({300, 256, 256});
  const auto A =
      ts::ray_transform(U, ts::ConeBeam{ts::even_angles(7, whole_turn), 600, 0, {400, 400}});
  const auto before = ts::memory_usage<Exec>().current_bytes;
  ts::reset_peak_memory<Exec>();
  {
    const auto x = U.one();
    const auto y = A(x);
    EXPECT_NEAR(y.tensor()(0, 200, 200).item(), 256, 0.01);
    A.adjoint().apply(y, x);
    EXPECT_NEAR(ts::sum(x) / ts::inner(y, y), 1, 1e-6);
  }
  ts::filtered_back_projection(A, A.range().one());
  EXPECT_LE(ts::memory_usage<Exec>().peak_bytes - before, 5 * (U.size() + A.range().size()));
}

TEST(Cones, RefuseWhatIsImpossible) {
  const auto U = ts::uniform_grid<float>({8, 8, 8});
  const auto angles = ts::even_angles(30, whole_turn);
  EXPECT_ERROR(ts::ray_transform(ts::uniform_grid<float>({8, 8}), ts::ConeBeam{angles, 20}),
               ShapeError, "cone beam");
  EXPECT_ERROR(ts::ray_transform(U, ts::ConeBeam{angles, 5}), ValueError, "clear");
  EXPECT_ERROR(ts::ray_transform(U, ts::ConeBeam{{}, 20}), ValueError, "one angle");
  EXPECT_ERROR(ts::ray_transform(U, ts::ConeBeam{angles, 20, 0, {.rows = 0}}), ValueError, "rows");
  EXPECT_ERROR(ts::ray_transform(U, ts::ConeBeam{angles, 20, 0, {.tilt = not_a_number}}),
               ValueError, "tilt");
  const auto posed = [&](const ts::Pose& pose) {
    return ts::ray_transform(U, ts::PosedConeBeam{{pose}, 4, 4});
  };
  EXPECT_ERROR(posed({{0, 0, -20}, {0, 0, 9}, {1, 0, 0}, {2, 0, 0}}), ValueError, "view 0",
               "no area");
  EXPECT_ERROR(posed({{0, 0, -20}, {0, 0, -30}, {1, 0, 0}, {0, 1, 0}}), ValueError, "clear");
  EXPECT_ERROR(posed({{0, 0, 0}, {0, 0, 9}, {1, 0, 0}, {0, 1, 0}}), ValueError, "clear");

  const auto fdk = [&](const ts::ConeBeam& beam, float value) {
    const auto A = ts::ray_transform(U, beam);
    const auto y = A.range().zero();
    y.tensor()(7, 2, 3).assign(value);
    return ts::filtered_back_projection(A, y);
  };
  EXPECT_ERROR(fdk({angles, 20, 0, {}, 4}, 0), ValueError, "circle", "iterative");
  EXPECT_ERROR(fdk({ts::even_angles(30), 20}, 0), ValueError, "span more than");
  EXPECT_ERROR(fdk({angles, 20}, NAN), ValueError, "view 7, row 2, bin 3");
}

}  // namespace
}  // namespace tests
