#include "streams/frame_ring.hpp"
#include "streams/initial_conditions.hpp"
#include "streams/queued_axpy.hpp"
#include "streams/visibilities.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(StreamExamples, Doubles);

using HostComplex = ts::complex<double>;

TYPED_TEST(StreamExamples, VisibilitiesMatchTheWorkedAnswer) {
  USING_TYPES;
  const examples::Telescope<T, Exec> telescope{
      this->tensor({2, 3}, {0, 0, 0, 1, 0, 0}), this->tensor({2, 2, 2}, {1, 1, 1, 1, 0, 1, 0, 1}),
      ts::eye<T, Exec>(3)(ts::newaxis), std::numbers::pi / 1.2};
  const auto directions = ts::tensor<T, Host>({3, 3}, {0, 0.6, 0, 0, 0, 0, 1, 0.8, -1});
  for (const Index chunk : {1, 2, 3}) {
    const auto V = examples::visibilities(
        telescope, directions, ts::tensor<T, Host>({3}, {1, 4, 9}), ts::Pipeline<Exec>(2), chunk);
    EXPECT_TRUE(rounds_to(V, {5, {0.5, -3.2}, {0.5, 3.2}, 2.81}));
  }
}

TYPED_TEST(StreamExamples, VisibilitiesFollowTheDefinitionInAnyChunks) {
  USING_TYPES;
  // Bilinear interpolation is exact for the beam (a + 1) (2 + x) (3 + y).
  constexpr Index count = 5;
  constexpr Index pixels = 1003;
  const auto line = ts::linspace<T, Exec>(-1, 1, 7);
  const auto beams = ts::eval(ts::arange<T, Exec>(1, count + 1)(whole, ts::newaxis, ts::newaxis) *
                              (2 + line) * (3 + line(whole, ts::newaxis)));
  const examples::Telescope<T, Exec> telescope{this->random({count, 3}), beams,
                                               ts::qr(this->random({2, 3, 3})).q, 3};
  const auto directions = ts::Generator(1).normal<T, Host>({3, pixels});
  directions /= ts::sqrt(ts::sum(directions * directions, 0));
  const auto intensities = ts::Generator(2).uniform<T, Host>(pixels);

  const auto a = telescope.antennas.to_vector();
  const auto R = telescope.rotations.to_vector();
  const auto s = directions.to_vector();
  const auto I = intensities.to_vector();
  Exacts expected(2 * count * count);
  for (Index k = 0; k < 2 * pixels; ++k) {
    const Index time = k / pixels;
    const Index p = k % pixels;
    std::array<double, 3> local{};
    for (int i = 0; i < 9; ++i) local[i / 3] += R[9 * time + i] * s[i % 3 * pixels + p];
    const auto v = [&](Index i) {
      const double gain =
          local[2] > 0 ? static_cast<double>(i + 1) * (2 + local[0]) * (3 + local[1]) : 0;
      return std::polar(gain * std::sqrt(I[p]), 3 * (a[3 * i] * local[0] + a[3 * i + 1] * local[1] +
                                                     a[3 * i + 2] * local[2]));
    };
    for (Index i = 0; i < count * count; ++i)
      expected[time * count * count + i] += v(i / count) * std::conj(v(i % count));
  }
  for (const auto& [lanes, chunk] : {std::pair(1, 2000), {3, 97}, {4, 500}}) {
    const auto V = examples::visibilities(telescope, directions, intensities,
                                          ts::Pipeline<Exec>(lanes), chunk);
    EXPECT_TRUE(all_close(values_of(V), expected, 1e-13, 1e4));
  }
}

TYPED_TEST(StreamExamples, OutOfCoreFftEqualsTheOneInCore) {
  USING_TYPES;
  const ts::Pipeline<Exec> pipeline;
  const auto spike = ts::zeros<HostComplex, Host>({4, 4, 4});
  spike(1, 0, 1).assign(64);
  examples::out_of_core_fft(spike, examples::Transform::inverse, pipeline, 3);
  Exacts powers;
  for (int k = 0; k < 64; ++k) powers.push_back(std::pow(Exact(0, 1), k / 16 + k % 4));
  EXPECT_TRUE(this->near(spike, powers));

  const auto start = ts::Generator(1).normal<HostComplex, Host>({9, 31, 33});
  for (const Index thickness : {1, 4, 40}) {
    const auto cube = start.copy();
    examples::out_of_core_fft(cube, examples::Transform::forward, pipeline, thickness);
    EXPECT_TRUE(all_close(values_of(cube), values_of(ts::fftn(start)), 1e-14, 100));
  }
}

TYPED_TEST(StreamExamples, InitialConditionsHaveTheirPowerInAnySlabs) {
  USING_TYPES;
  constexpr Index n = 33;
  const examples::Universe<T, Exec> universe{
      n, 50, this->tensor({2}, {0, 4}), this->tensor({2}, {1, 9}), 0.5, 7};
  const ts::Pipeline<Exec> pipeline;
  const auto field = [&](std::optional<int> axis, Index stride, Index thickness) {
    return examples::initial_field(universe, axis, stride, pipeline, thickness);
  };
  const auto density = field({}, 1, 5);
  const auto every_third = slice(0, {}, 3);
  EXPECT_TRUE(
      this->near(field({}, 3, n), values_of(density(every_third, every_third, every_third))));

  // ⟨|δ(k)|²⟩ / volume = P(k), and minus the divergence of the velocity is the density.
  const auto line = ts::fftfreq<T, Host>(n, 50.0 / n / (2 * std::numbers::pi));
  const std::array k{line(whole, ts::newaxis, ts::newaxis), line(whole, ts::newaxis), line};
  const auto length = ts::eval(ts::sqrt(k[0] * k[0] + k[1] * k[1] + k[2] * k[2]));
  const auto modes = ts::fftn(density, {.norm = ts::FftNorm::forward});
  const auto ratios =
      ts::square(ts::abs(modes)) * 125000 / ((1 + 2 * length) * ts::exp(-0.25 * length * length));
  EXPECT_NEAR(ts::mean(ratios), 1, 4 / std::sqrt(n * n * n / 2));
  for (const int axis : {0, 1, 2})
    modes +=
        HostComplex(0, 1) * k[axis] * ts::fftn(field(axis, 1, 7), {.norm = ts::FftNorm::forward});
  EXPECT_LT(ts::max(ts::abs(modes)), 1e-15);
}

TYPED_TEST(StreamExamples, VelocitiesFollowTheDensityOnAnEvenGrid) {
  USING_TYPES;
  const examples::Universe<T, Exec> universe{6, 2 * std::numbers::pi, this->tensor({1}, {0}),
                                             this->tensor({1}, {1})};
  const ts::Pipeline<Exec> pipeline;
  const auto modes = [&](std::optional<int> axis) {
    return ts::fftn(examples::initial_field(universe, axis, 1, pipeline, 4))(whole, 1, 0);
  };
  const auto factors = ts::tensor<T, Host>({6}, {0, 0.5, 0.4, 0, -0.4, -0.5});  // k / (k² + 1)
  EXPECT_TRUE(this->near(modes(0), values_of(HostComplex(0, 1) * factors * modes({})), 256));
}

TYPED_TEST(StreamExamples, QueuedAxpyAndFftCoverUnevenChunks) {
  USING_TYPES;
  const ts::Pipeline<Exec> pipeline(8);
  const auto y = ts::empty_pinned<T>(1003);
  y.assign(1);
  examples::queued_axpy<T>(2, ts::arange<T, Host>(1003), y, pipeline);
  EXPECT_TRUE(equals(y, values_of(ts::arange<T, Host>(1, 2007, 2))));

  // Pinned, so that each lane runs its plan the moment it is made.
  const auto z = ts::empty_pinned<HostComplex>(1003);
  z.assign(1);
  examples::queued_fft(z, pipeline);
  Exacts lengths(1003);
  for (Index start = 0; start < 1003; start += 126)
    lengths[start] = std::min<Index>(126, 1003 - start);
  EXPECT_TRUE(all_close(values_of(z), lengths, 1e-13));
}

TYPED_TEST(StreamExamples, TheRingKeepsTheNewestFrameFirst) {
  USING_TYPES;
  examples::FrameRing<T, Exec> ring(this->tensor({2, 3}, {1, 2, 3, 4, 5, 6}));
  const auto frame = ts::empty_pinned<T>(2);
  const auto push = [&](T first) {
    frame.assign(ts::tensor<T, Host>({2}, {first, first + 1}));  // waits for the last upload
    ring.push(frame);
  };
  push(7);
  push(9);
  EXPECT_TRUE(equals(ring.frames(), {9, 7, 1, 10, 8, 4}));
  EXPECT_ERROR(ring.push(ts::zeros<T, Host>(3)), ShapeError, "(3,)");
  push(11);
  push(13);
  EXPECT_TRUE(equals(ring.frames(), {13, 11, 9, 14, 12, 10}));
}

}  // namespace
}  // namespace tests
