#include <numbers>

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Rays, RealTypes);

constexpr double half_turn = std::numbers::pi;

/// The integral of the ellipses over the line through `from` along `direction`.
double chord_sum(const std::vector<ts::Ellipse>& ellipses, std::complex<double> from,
                 std::complex<double> direction) {
  double total = 0;
  for (const ts::Ellipse& e : ellipses) {
    const auto to_disc = [&](std::complex<double> v) {
      v *= std::polar(1.0, -e.angle);
      return std::complex(v.real() / e.half_axes[0], v.imag() / e.half_axes[1]);
    };
    const auto p = to_disc(from - std::complex(e.centre[0], e.centre[1]));
    const auto d = to_disc(direction / std::abs(direction));
    const double miss = (p * std::conj(d)).imag() / std::abs(d);
    total += 2 * e.value * std::sqrt(std::max(1 - miss * miss, 0.0)) / std::abs(d);
  }
  return total;
}

/// With a source distance of 0, for parallel beams.
template <class T>
std::vector<T> analytic_sinogram(const std::vector<ts::Ellipse>& ellipses,
                                 const ts::FanBeam& beam) {
  std::vector<T> values;
  const Index bins = beam.detector.bins.value_or(0);
  for (const double angle : beam.angles) {
    const auto n = std::polar(1.0, angle);
    const auto d = std::complex(0.0, 1.0) * n;
    for (Index bin = 0; bin < bins; ++bin) {
      const double s =
          static_cast<double>(2 * bin + 1 - bins) / 2 * beam.detector.bin_width.value_or(0) +
          beam.detector.shift;
      const auto hit = s * n + beam.detector_distance * d;
      values.push_back(static_cast<T>(chord_sum(
          ellipses, hit, beam.source_distance == 0 ? d : hit + beam.source_distance * d)));
    }
  }
  return values;
}

template <class T, class Exec>
ts::RayTransform<T, Exec> scan_of(const ts::TensorSpace<T, Exec>& U, const ts::FanBeam& beam) {
  return beam.source_distance == 0
             ? ts::ray_transform(U, ts::ParallelBeam{beam.angles, beam.detector})
             : ts::ray_transform(U, beam);
}

template <class T, class Exec>
double relative_distance(const ts::Element<T, Exec>& x, const ts::Element<T, Exec>& truth) {
  return ts::dist(x, truth) / ts::norm(truth);
}

TYPED_TEST(Rays, ConvergeToTheSinogramOfEllipses) {
  USING_TYPES;
  const auto ellipses = ts::shepp_logan_ellipses();
  const ts::Detector detector{.bins = 131, .bin_width = 0.03, .shift = 0.11};
  for (const auto& beam : {ts::FanBeam{ts::even_angles(37), 0, 0, detector},
                           {ts::even_angles(37, 2 * half_turn), 3, 1.5, detector}}) {
    std::vector<double> errors;
    for (const Index n : {33, 131, 523}) {
      const auto U = ts::uniform_grid<T, Exec>({-1, -1}, {1, 1}, {n, n + n / 2});
      const auto A = scan_of(U, beam);
      errors.push_back(relative_distance(A(ts::shepp_logan(U, {.samples = 3})),
                                         A.range().element(analytic_sinogram<T>(ellipses, beam))));
    }
    // The rays that graze an edge hold the error to the first order, less a logarithm.
    EXPECT_LT(errors[1], errors[0] / 3);
    EXPECT_LT(errors[2], errors[1] / 3);
    EXPECT_LT(errors[2], 0.01);
  }
}

// See astra/make_sinograms.py.
TYPED_TEST(Rays, AgreeWithAstra) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({401, 335});
  const auto phantom = ts::shepp_logan(U, {.samples = 4});
  const auto difference = [&](const ts::FanBeam& beam, const std::string& name) {
    const auto A = scan_of(U, beam);
    const double value = relative_distance(
        A(phantom),
        A.range().element(ts::load_npy<T, Exec>(TESTS_FOLDER "/imaging/astra/" + name + ".npy")));
    this->RecordProperty(name, std::to_string(value));
    return value;
  };
  EXPECT_LT(difference({ts::even_angles(21), 0, 0, {.bins = 431, .bin_width = 1}}, "parallel"),
            0.01);
  EXPECT_LT(
      difference({ts::even_angles(21, 2 * half_turn), 600, 300, {.bins = 431, .bin_width = 1.5}},
                 "fan"),
      0.01);
}

TYPED_TEST(Rays, SumRowsAndColumnsOfEachSlice) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({0, 0, 0}, {1, 4, 8}, {2, 2, 2});
  const auto x = U.element({1, 2, 3, 4, 0, 0, 5, 0});
  EXPECT_TRUE(this->near(scan_of(U, {{0, half_turn}, 0, 0, {2, 2}})(x),
                         {12, 28, 28, 12, 0, 20, 20, 0}, 64));
  EXPECT_TRUE(this->near(scan_of(U, {{half_turn / 2}, 0, 0, {2, 4}})(x), {8, 12, 10, 0}, 64));

  const auto S = ts::uniform_grid<T, Exec>({3, 31, 33});
  const auto stack = this->random_in(S);
  const ts::FanBeam beam{ts::even_angles(7, 2 * half_turn), 40, 10};
  const auto all = ts::ray_transform(S, beam);
  const auto one = ts::ray_transform(stack(2).space(), beam);
  EXPECT_TRUE(equals(all(stack).tensor()(2), values_of(one(stack(2)))));
  EXPECT_TRUE(equals(ts::filtered_back_projection(all, all(stack)).tensor()(2),
                     values_of(ts::filtered_back_projection(one, one(stack(2))))));
  EXPECT_TRUE(equals(one(stack(2)).tensor()(whole, 0), Exacts(7, 0)))
      << "the default detector sees it all";
}

TYPED_TEST(Rays, WeighTheirRangeAlikeForEveryCellVolume) {
  USING_TYPES;
  for (const double side : {0.25, 1.0, 1.0 + 1.0 / 1024, 3.0}) {
    const auto U = ts::uniform_grid<T, Exec>({0, 0}, {33 * side, 31 * side}, {33, 31});
    const auto A = ts::ray_transform(U, ts::ParallelBeam{ts::even_angles(90)});
    EXPECT_TRUE(this->near(A.range().weights()(0, 0).item(), half_turn / 90 * side));
    // The adjoint integrates over half a turn, and the transform keeps each view's mass.
    EXPECT_NEAR(ts::mean(A.adjoint()(A.range().one())), half_turn, 0.01);
    EXPECT_NEAR(ts::inner(A(U.one()), A.range().one()) / ts::inner(U.one(), U.one()), half_turn,
                0.01);
  }
  const auto S = ts::uniform_grid<T, Exec>({0, 0, 0}, {1, 4, 4}, {2, 4, 4});
  EXPECT_TRUE(this->near(
      ts::ray_transform(S, ts::ParallelBeam{{0, 0.25}}).range().weights()(0, 0, 0).item(), 0.125));
}

TYPED_TEST(Rays, FilteredBackProjectionRestoresFlatRegions) {
  USING_TYPES;
  const std::vector<ts::Ellipse> ellipses{{1, {0.1, -0.1}, {0.8, 0.6}, 0.4},
                                          {2, {0.3, 0.1}, {0.25, 0.2}}};
  const auto U = ts::uniform_grid<T, Exec>({-1, -1}, {1, 1}, {101, 75});
  const auto truth = ts::ellipse_phantom(U, ellipses);
  const auto resized = [&](double margin) {
    auto all = ellipses;
    for (auto& e : all) e.half_axes = {e.half_axes[0] + margin, e.half_axes[1] + margin};
    return ts::ellipse_phantom(U, all);
  };
  const auto is_flat = ts::eval(resized(0.08).tensor() == resized(-0.08).tensor());

  std::vector<double> uneven;  // twice as dense in one half, and out of order
  for (const double angle : ts::even_angles(300)) uneven.push_back(half_turn - angle);
  for (const double angle : ts::even_angles(150, half_turn / 2))
    uneven.push_back(angle + half_turn / 600);
  auto short_scan = ts::even_angles(400, 4.6);
  for (double& angle : short_scan) angle += 4;
  const ts::Detector detector{.bins = 361, .bin_width = 0.015, .shift = 0.04};
  for (const auto& beam : {ts::FanBeam{ts::even_angles(301), 0, 0, detector},
                           {ts::even_angles(600, 2 * half_turn), 0, 0, detector},
                           {uneven, 0, 0, detector},
                           {ts::even_angles(601, 2 * half_turn), 3, 1.5, detector},
                           {short_scan, 3, 1.5, detector}}) {
    const auto A = scan_of(U, beam);
    const auto sinogram = A.range().element(analytic_sinogram<T>(ellipses, beam));
    using enum ts::RampWindow;
    for (const auto window : {ram_lak, shepp_logan, cosine, hann}) {
      const auto error = ts::eval(ts::filtered_back_projection(A, sinogram, {window, 0.9}) - truth)
                             .tensor()(is_flat);
      EXPECT_LT(std::abs(ts::mean(error)), 0.002) << beam.angles.size() << " views";
      EXPECT_LT(ts::std(error), 0.02) << beam.angles.size() << " views";
    }
  }
}

TYPED_TEST(Rays, EachViewCountsWithItsShareOfTheTurn) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({1, 1});
  const auto radians = [](std::vector<double> angles) {
    for (double& angle : angles) angle *= half_turn / 180;
    return angles;
  };
  // One bin is filtered to a quarter of itself, so a pixel gets a quarter of the arc that is
  // covered.
  const auto degrees_covered = [&](const std::vector<double>& degrees) {
    const auto A = ts::ray_transform(U, ts::ParallelBeam{radians(degrees), {.bins = 1}});
    return 4 * ts::filtered_back_projection(A, A.range().one()).item() * 180 / half_turn;
  };
  std::vector<double> wedges;
  std::vector<double> refined{40, 70, 100, 130, 160};
  for (int k = 0; k < 30; ++k) {
    wedges.insert(wedges.end(), {k - 10.0, k + 80.0});
    refined.insert(refined.end(), {k / 3.0, (k + 0.5) / 3});
  }
  EXPECT_NEAR(degrees_covered({10}), 180, 1e-3);
  EXPECT_NEAR(degrees_covered({10, 190, 370}), 180, 1e-3);
  EXPECT_NEAR(degrees_covered({358, 0, 2}), 6, 1e-3);
  EXPECT_NEAR(degrees_covered(wedges), 60, 1e-3);
  EXPECT_NEAR(degrees_covered(refined), 180, 1e-3);

  const auto wrapped = ts::ray_transform(U, ts::ParallelBeam{radians({358, 0, 2})});
  EXPECT_NEAR(wrapped.range().weights()(0, 0).item(), half_turn / 90, 1e-8);
  const auto fan = ts::ray_transform(U, ts::FanBeam{radians(wedges), 9});
  EXPECT_ERROR(ts::filtered_back_projection(fan, fan.range().one()), ValueError, "span more than");
}

TYPED_TEST(Rays, FollowAReversedGridAndKeepNaNToItsRay) {
  USING_TYPES;
  const auto x = ts::uniform_grid<T, Exec>({0, 31, 33}).zero();
  const ts::FanBeam beam{ts::even_angles(7, 2 * half_turn), 40, 10};
  EXPECT_EQ(ts::ray_transform(x.space(), beam)(x).size(), 0);

  const auto image = this->random_in(ts::uniform_grid<T, Exec>({31, 33}));
  const auto reversed = image(slice({}, {}, -1));
  EXPECT_TRUE(this->near(ts::ray_transform(reversed.space(), beam)(reversed),
                         values_of(ts::ray_transform(image.space(), beam)(image)), 1024));

  const auto A = ts::ray_transform(image.space(), ts::ParallelBeam{{0}, {.bins = 3}});
  EXPECT_EQ(ts::count_nonzero(ts::isnan(
                A.adjoint()(A.range().element({std::numeric_limits<T>::quiet_NaN(), 1, 1})))),
            33);
}

TYPED_TEST(Rays, WindowsScaleEachFrequency) {
  USING_TYPES;
  // One view of a wave with a quarter of a cycle in each bin comes back as π |f| window(f) times
  // it.
  const auto U = ts::uniform_grid<T, Exec>({1001, 1});
  const auto A = ts::ray_transform(U, ts::ParallelBeam{{0}, {.bins = 1001}});
  const auto wave = A.range().element(ts::cos(half_turn / 2 * ts::arange<T, Exec>(1001)));
  const auto gain = [&](const ts::FbpOptions& options) {
    return ts::filtered_back_projection(A, wave, options).tensor()(500, 0).item() / (half_turn / 4);
  };
  EXPECT_NEAR(gain({}), 1, 0.003);
  EXPECT_NEAR(gain({ts::RampWindow::shepp_logan}), std::sqrt(8) / half_turn, 0.003);
  EXPECT_NEAR(gain({ts::RampWindow::cosine}), std::sqrt(0.5), 0.003);
  EXPECT_NEAR(gain({ts::RampWindow::hann}), 0.5, 0.003);
  EXPECT_NEAR(gain({ts::RampWindow::hann, 0.75}), 0.25, 0.003);
  EXPECT_NEAR(gain({ts::RampWindow::ram_lak, 0.3}), 0, 0.003);
}

TYPED_TEST(Rays, ThePhantomIsUprightAndHasItsPublishedValues) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({200, 200});
  const auto modified = ts::shepp_logan(U).tensor();
  const auto original =
      ts::ellipse_phantom(U, ts::shepp_logan_ellipses(ts::PhantomContrast::original)).tensor();
  const std::vector<Index> rows{0, 10, 65, 100, 140, 160};
  const std::vector<Index> columns{0, 100, 100, 78, 100, 92};
  EXPECT_TRUE(this->near(modified(rows, columns), {0, 1, 0.3L, 0, 0.2L, 0.3L}));
  EXPECT_TRUE(this->near(original(rows, columns), {0, 2, 1.03L, 1, 1.02L, 1.03L}));
}

TYPED_TEST(Rays, RefuseWhatHasNoMeaning) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({6, 8});
  const ts::ParallelBeam beam{{0, 1}};
  EXPECT_ERROR(ts::ray_transform(Space({6, 8}), beam), SpaceError, "grid");
  EXPECT_ERROR(ts::ray_transform(U.zero()(0).space(), beam), ShapeError, "(8,)");
  EXPECT_ERROR(ts::ray_transform(U, ts::ParallelBeam{}), ValueError, "angle");
  EXPECT_ERROR(ts::ray_transform(U, ts::ParallelBeam{{not_a_number}}), ValueError, "angle");
  EXPECT_ERROR(ts::ray_transform(U, ts::ParallelBeam{{0}, {.bins = 0}}), ValueError, "bins");
  EXPECT_ERROR(ts::ray_transform(U, ts::ParallelBeam{{0}, {.bin_width = -1}}), ValueError,
               "bin_width");
  EXPECT_ERROR(ts::ray_transform(U, ts::FanBeam{{0}, 5}), ValueError, "corners", "5");
  const auto half = ts::ray_transform(U, ts::FanBeam{ts::even_angles(40), 9});
  EXPECT_ERROR(ts::filtered_back_projection(half, half.range().one()), ValueError,
               "span more than");
  EXPECT_ERROR(ts::filtered_back_projection(half, half.range().one(), {.cutoff = 0}), ValueError,
               "cutoff");
  EXPECT_ERROR(ts::filtered_back_projection(half, U.one()), SpaceError, "filtered_back_projection");
  EXPECT_ERROR(ts::ellipse_phantom(U, {{1, {0, 0}, {1, 0}}}), ValueError, "half axis");
}

}  // namespace
}  // namespace tests
