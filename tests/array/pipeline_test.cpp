#include <numbers>

#include "support.hpp"

namespace tests {
namespace {

using Wave = ts::complex<double>;

template <class T>
ts::Tensor<T, Host> host_tensor(const ts::Shape& shape, bool is_pinned) {
  return is_pinned ? ts::empty_pinned<T>(shape) : ts::empty<T, Host>(shape);
}

TYPED_SUITE(Transfers, Doubles);

TYPED_TEST(Transfers, TakeAnyLayoutAtEitherEnd) {
  USING_TYPES;
  using View = std::function<ts::Tensor<T, Host>(const ts::Tensor<T, Host>&)>;
  const std::array<View, 5> views{[](const auto& a) { return a; },
                                  [](const auto& a) { return a.transpose(); },
                                  [](const auto& a) { return a(whole, slice(3, -2)); },
                                  [](const auto& a) { return a(slice({}, {}, -1), 4); },
                                  [](const auto& a) { return a(slice(0, 0)); }};
  // The second is larger than the block that pageable memory passes through.
  for (const ts::Shape& shape : {ts::Shape(7, 30), {1100, 1000}}) {
    for (const bool is_pinned : {false, true}) {
      for (const View& view : views) {
        const auto host = host_tensor<T>(shape, is_pinned);
        host.assign(ts::arange<T, Host>(shape.size()).reshape(shape));
        const auto expected = view(host).to_vector();
        const auto device = ts::empty<T, Exec>(view(host).shape(), ts::Order::fortran);
        ts::upload(view(host), device);
        host.assign(0);  // must wait for the upload
        ASSERT_EQ(device.to_vector(), expected);
        ts::download(device, view(host));
        ASSERT_EQ(view(host).to_vector(), expected);
        view(host).assign(0);
        ASSERT_EQ(host.to_vector(), std::vector<T>(shape.size()));
      }
    }
  }
}

TYPED_TEST(Transfers, KeepBothEndsAlive) {
  USING_TYPES;
  constexpr Index size = 1 << 21;
  const ts::QueueScope scope((ts::Queue<Exec>()));
  const auto results = ts::empty_pinned<T>({8, size});
  for (int round = 0; round < 8; ++round) {
    const auto host = host_tensor<T>(size, round < 4);
    host.assign(round);
    const auto device = ts::empty<T, Exec>(size);
    ts::upload(host, device);
    ts::download(device, results(round));
  }
  for (int round = 0; round < 8; ++round) {
    EXPECT_EQ(results(round).to_vector(), std::vector<T>(size, round));
  }
  EXPECT_ERROR(ts::upload(results, this->random(3)), ShapeError, "upload", "(3,)");
}

TYPED_TEST(Transfers, LetGoOnceTheyAreDone) {
  USING_TYPES;
  ts::release_cached_memory<Exec>();
  const std::size_t before = ts::pinned_memory_usage().current_bytes;
  const auto device = ts::empty<T, Exec>(1024);
  {
    const auto host = ts::empty_pinned<T>(1024);
    EXPECT_EQ(ts::pinned_memory_usage().current_bytes, before + 8192);
    ts::download(device, host);
  }
  ts::Queue<Exec>::current().mark().wait();
  ts::release_cached_memory<Exec>();
  EXPECT_EQ(ts::pinned_memory_usage().current_bytes, before);
  EXPECT_EQ(ts::pinned_memory_usage().cached_bytes, 0U);
}

TYPED_SUITE(Pipelines, Doubles);

TYPED_TEST(Pipelines, RunAxpyAndTransformsOnUnevenChunks) {
  USING_TYPES;
  constexpr Index n = 1003;
  constexpr Index size = 126;  // eight chunks
  const ts::Pipeline<Exec> pipeline(8);
  for (const bool is_pinned : {false, true}) {
    const auto x = host_tensor<T>(n, is_pinned);
    const auto y = host_tensor<T>(n, is_pinned);
    x.assign(ts::arange<T, Host>(n));
    y.assign(1);
    pipeline.run(
        {size}, [](const ts::Chunk&, const auto& xs, const auto& ys) { ts::axpy(2, xs, ys); },
        ts::input(x), ts::in_out(y));
    EXPECT_TRUE(equals(y, values_of(ts::arange<T, Host>(1, 2 * n, 2))));

    const auto spectra = host_tensor<Wave>(n, is_pinned);
    pipeline.run(
        {size}, [](const ts::Chunk&, const auto& xs, const auto& out) { ts::fft(xs, out); },
        ts::input(x), ts::output(spectra));
    Exacts expected;  // of the ramps start, start + 1, ...
    for (Index start = 0; start < n; start += size) {
      const long double m = std::min(size, n - start);
      expected.emplace_back(m * start + m * (m - 1) / 2);
      for (int k = 1; k < m; ++k) {
        expected.push_back(m /
                           (std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / m) - 1.0L));
      }
    }
    EXPECT_TRUE(all_close(values_of(spectra), expected, 16 * this->epsilon, n * size));
  }
}

TYPED_TEST(Pipelines, TransformACubeThatStaysOnTheHost) {
  USING_TYPES;
  const ts::Pipeline<Exec> pipeline;
  const auto inverse = [&](const ts::Tensor<Wave, Host>& cube, Index thickness) {
    pipeline.run(
        {.size = thickness, .axis = 2},
        [](const ts::Chunk&, const auto& slab) { ts::ifft(slab, slab, {.axis = 0}); },
        ts::in_out(cube));
    pipeline.run(
        {.size = thickness, .axis = 0},
        [](const ts::Chunk&, const auto& slab) { ts::ifft2(slab, slab); }, ts::in_out(cube));
    return cube;
  };
  const Exacts powers_of_i{1, {0, 1}, -1, {0, -1}};
  Exacts wave;
  for (int at = 0; at < 64; ++at) wave.push_back(powers_of_i[(at / 16 + at) % 4]);
  const ts::Shape shape{6, 5, 7};
  const Exacts in_core = values_of(ts::ifftn(ts::Generator(5).normal<Wave, Exec>(shape)));

  for (const Index thickness : {1, 3, 4, 9}) {
    const auto spike = ts::zeros<Wave, Host>({4, 4, 4});
    spike(1, 0, 1).assign(64);
    EXPECT_TRUE(this->near(inverse(spike, thickness), wave));

    const auto noise = ts::empty_pinned<Wave>(shape);
    const auto draw = [&](const ts::Chunk& chunk, const auto& slab) {
      ts::Generator generator(5);
      generator.seek(chunk.start * shape[1] * shape[2]);
      slab.assign(generator.normal<Wave, Exec>(slab.shape()));
    };
    pipeline.run({thickness}, draw, ts::output(noise));
    EXPECT_TRUE(this->near(inverse(noise, thickness), in_core));
  }
}

/// What one antenna, with a beam of 2 × 2 samples, receives from one direction.
struct Voltage {
  const double* beams;
  double frequency;

  KOKKOS_FUNCTION Wave operator()(Index antenna, double x, double y, double z, double intensity,
                                  double path) const {
    const double* const beam = beams + 4 * antenna;
    const double row = (y + 1) / 2;
    const double column = (x + 1) / 2;
    const double gain = (1 - row) * ((1 - column) * beam[0] + column * beam[1]) +
                        row * ((1 - column) * beam[2] + column * beam[3]);
    const double size = z > 0 ? gain * std::sqrt(intensity) : 0;
    return {size * std::cos(frequency * path), size * std::sin(frequency * path)};
  }
};

TYPED_TEST(Pipelines, AddUpVisibilitiesForAnyChunksAndLanes) {
  USING_TYPES;
  const auto directions = ts::tensor<T, Host>({3, 3}, {0, 0.6, 0, 0, 0, 0, 1, 0.8, -1});
  const auto intensities = ts::tensor<T, Host>({1, 3}, {1, 4, 9});
  const auto positions = this->tensor({2, 3}, {0, 0, 0, 1, 0, 0});
  const ts::Tensor<const T, Exec> beams = this->tensor({2, 2, 2}, {1, 1, 1, 1, 0, 1, 0, 1});
  const auto antennas = ts::arange<Index, Exec>(2).reshape({2, 1});
  const auto rotation = ts::eye<T, Exec>(3);
  for (const int lanes : {1, 2, 4}) {
    for (const Index size : {1, 2, 3}) {
      const auto partial = ts::zeros<Wave, Exec>({lanes, 2, 2});
      const auto add_chunk = [&](const ts::Chunk& chunk, const auto& s, const auto& intensity) {
        const auto turned = ts::matmul(rotation, s);
        const auto v =
            ts::eval(ts::map(Voltage{beams.data(), std::numbers::pi / 1.2}, antennas, turned(0),
                             turned(1), turned(2), intensity, ts::matmul(positions, turned)));
        ts::gemm(v, v, partial(chunk.lane), {.beta = 1, .op_b = ts::Op::conj_transpose});
      };
      ts::Pipeline<Exec>(lanes).run({.size = size, .axis = 1}, add_chunk, ts::input(directions),
                                    ts::input(intensities));
      EXPECT_TRUE(this->near(ts::sum(partial, 0), {5, {0.5L, -3.2L}, {0.5L, 3.2L}, 2.81L}));
    }
  }
}

TYPED_TEST(Pipelines, HoldOnlyAFewChunksAtATime) {
  USING_TYPES;
  constexpr Index size = 1 << 14;
  const auto y = ts::ones<T, Host>(100 * size + 1);
  ts::release_cached_memory<Exec>();
  ts::set_memory_limit<Exec>(ts::memory_usage<Exec>().current_bytes + 4 * size * sizeof(T));
  EXPECT_NO_THROW(ts::Pipeline<Exec>(3).run(
      {size}, [](const ts::Chunk&, const auto& part) { ts::scal(3, part); }, ts::in_out(y)));
  ts::set_memory_limit<Exec>(std::nullopt);
  EXPECT_EQ(y.to_vector(), std::vector<T>(y.size(), 3));
}

TYPED_TEST(Pipelines, RefuseWhatDoesNotFit) {
  USING_TYPES;
  const ts::Pipeline<Exec> pipeline;
  const auto x = ts::ones<T, Host>(6);
  const auto nothing = [](const auto&... /*arguments*/) {};
  EXPECT_ERROR(ts::Pipeline<Exec>(0), ValueError, "lanes");
  EXPECT_ERROR(pipeline.run({0}, nothing, ts::input(x)), ValueError, "size of a chunk");
  EXPECT_ERROR(pipeline.run({.size = 2, .axis = 1}, nothing, ts::input(x)), IndexError, "axis 1");
  EXPECT_ERROR(pipeline.run({2}, nothing, ts::input(x), ts::input(x(slice(1, {})))), ShapeError,
               "(6,)", "(5,)");
  EXPECT_ERROR(pipeline.run({2}, nothing, ts::input(ts::flip(x)), ts::output(x)), ValueError,
               "shares memory");
  const auto fail_at_four = [](const ts::Chunk& chunk, const auto& part) {
    if (chunk.start == 4) throw ts::ValueError("mine");
    ts::scal(2, part);
  };
  EXPECT_ERROR(pipeline.run({2}, fail_at_four, ts::in_out(x)), ValueError, "mine");
  EXPECT_TRUE(equals(x, {2, 2, 2, 2, 1, 1}));
}

}  // namespace
}  // namespace tests
