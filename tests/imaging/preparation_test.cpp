#include <numbers>

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Preparing, RealTypes);

TYPED_TEST(Preparing, TakesTheLogarithmOfTheShareThatPassed) {
  USING_TYPES;
  const auto counts = this->template of<std::uint16_t>({1, 1, 3}, {110, 60, 420});
  const auto flats = this->template of<std::uint16_t>({2, 1, 3}, {100, 100, 200, 120, 120, 240});
  const auto integrals = ts::attenuation(counts, flats, this->tensor({1, 3}, {10, 10, 20}));
  static_assert(std::same_as<decltype(integrals), const ts::Tensor<float, Exec>>);
  EXPECT_TRUE(rounds_to(integrals, {0, std::log(2), -std::log(2)}));
  EXPECT_ERROR(ts::attenuation(counts, this->random({3, 1})), ShapeError, "flats", "(3, 1)",
               "(1, 1, 3)");
}

TYPED_TEST(Preparing, InterpolatesWhatWasNotMeasuredInAnyUnits) {
  USING_TYPES;
  const auto truth = ts::eval(this->counting({1, 3, 8}) / 10);
  for (const T unit : {T(1e-20), T(1), T(1e20)}) {
    const auto flat = ts::full<T, Exec>({3, 8}, unit);
    const auto counts = ts::eval(unit * ts::exp(-truth));
    flat(0, 2).assign(unit / 1000);
    flat(0, 5).assign(infinity);
    flat(1).assign(0);
    counts(0, 2, slice(1, 5))
        .assign(this->tensor({4}, {0, -unit, std::numeric_limits<T>::quiet_NaN(), 0}));
    EXPECT_TRUE(this->near(ts::attenuation(counts, flat)(0, slice(0, 3, 2)),
                           values_of(truth(0, slice(0, 3, 2)))));
    EXPECT_TRUE(this->near(ts::attenuation(counts, flat)(0, 1, slice(6, 8)),
                           values_of(truth(0, 1, slice(6, 8)))));
    EXPECT_TRUE(ts::all(ts::isfinite(ts::attenuation(0 * counts, flat))));
  }
}

TYPED_TEST(Preparing, RemovesStripesAndKeepsSlopesAndEdges) {
  USING_TYPES;
  const auto bins = ts::arange<T, Exec>(40);
  const auto truth = ts::eval(this->random({9, 2, 1}) + bins / 4 + (bins > 20) * T(3));
  const auto views = truth.copy();
  views(whole, 0, 8) += T(0.1);
  views(whole, 1, slice(30, 32)) -= T(0.05);
  ts::remove_rings(views);
  EXPECT_TRUE(this->near(views, values_of(truth), 256));
  EXPECT_ERROR(ts::remove_rings(views, {17}), ValueError, "width");
}

/// Exact and noisy views of discs up to `radius` from the axis. A `distance` makes them a fan's.
template <class T, class Exec>
ts::Tensor<T, Exec> views_of_discs(const std::vector<double>& angles, double centre, double radius,
                                   std::optional<double> distance, std::mt19937& random) {
  constexpr int bins = 200;
  std::uniform_real_distribution<double> uniform;
  std::vector<std::array<double, 3>> discs{{0.8 * radius, 0.15 * radius, 1}};
  for (int k = 0; k < 8; ++k)
    discs.push_back(
        {radius / 5 * uniform(random), 0.7 * radius * uniform(random), 7 * uniform(random)});
  std::vector<T> values;
  for (const double angle : angles) {
    const double flicker = uniform(random) / 20;
    for (int bin = 0; bin < bins; ++bin) {
      const double fan = distance ? std::atan((bin - centre) / *distance) : 0;
      const double place = distance ? *distance * std::sin(fan) : bin - centre;
      double total = flicker + uniform(random) / 20;
      for (const auto& [size, away, phase] : discs)
        total +=
            2 *
            std::sqrt(std::max(
                size * size - std::pow(place - away * std::cos(angle - fan - phase), 2), 0.0)) /
            radius;
      values.push_back(static_cast<T>(total));
    }
  }
  return ts::tensor<T, Exec>({std::ssize(angles), bins}, values);
}

TYPED_TEST(Preparing, FindsTheCentreToAQuarterOfABin) {
  USING_TYPES;
  using std::numbers::pi;
  struct Case {
    Index views;
    double span;
    double centre;
    double radius;
    std::optional<double> distance = {};
  };
  std::mt19937 random(4);
  for (const auto& [count, span, centre, radius, distance] : {Case{180, pi, 99.5, 80},
                                                              {90, -pi, 113.2, 80},
                                                              {181, pi * 181 / 180, 87.7, 80},
                                                              {240, pi, 108.4, 160},
                                                              {201, 2 * pi, 90.1, 80},
                                                              {300, 2 * pi, 183.6, 150},
                                                              {300, 2 * pi, 21.3, 140, 400},
                                                              {200, 1.3 * pi, 105.9, 80, 300}}) {
    auto angles = ts::even_angles(count, span);
    std::ranges::shuffle(angles, random);
    const auto views = views_of_discs<T, Exec>(angles, centre, radius, distance, random);
    EXPECT_NEAR(ts::find_centre(views, angles, {distance}).bin, centre, 0.25)
        << count << " views over " << span;
  }

  for (const T blank : {0, 12}) {
    const auto views = views_of_discs<T, Exec>(ts::even_angles(360), 104.3, 80, {}, random);
    views(blank > 0 ? 0 : -1).assign(blank + this->random(200) * (blank + T(0.1)) / 4);
    EXPECT_NEAR(ts::find_centre(views, ts::even_angles(360)).bin, 104.3, 0.25);
  }

  const auto angles = ts::even_angles(50);
  EXPECT_ERROR(ts::find_centre(ts::ones<T, Exec>({50, 40}), angles), ValueError, "no axis");
  EXPECT_ERROR(ts::find_centre(this->random({50, 40}), ts::even_angles(50, 2)), ValueError,
               "half a turn");
  EXPECT_ERROR(ts::find_centre(this->random({49, 40}), angles), ShapeError, "50 angles");
}

}  // namespace
}  // namespace tests
