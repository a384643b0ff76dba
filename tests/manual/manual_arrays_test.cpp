// The snippets of arrays.md, algebra.md, kernels.md and queues.md. See snippets.py.

#include "folder.hpp"
#include "support.hpp"

namespace tests {
namespace {

using Manual = Typed<Config<double, ts::Device>>;

TEST_F(Manual, Arrays) {
  int argc = 0;
  char** argv = nullptr;
  ts::Runtime runtime(argc, argv);

  auto a = ts::tensor<double>({2, 3}, {1, 2, 3, 4, 5, 6});
  auto b = ts::zeros<double>({2, 3});
  b.assign(2.0 * ts::sin(a) + a * a);
  b(ts::whole, ts::slice(1, {})) += 1.0;
  double corner = b(0, -1).item();
  auto c = ts::eval(a.transpose() / 2.0);
  double total = ts::sum(a * b);
  auto columns = ts::sum(a, ts::Axes{0});
  auto gram = ts::matmul(a, a.transpose());
  std::vector<double> values = gram.to_vector();

  EXPECT_TRUE(near(corner, 2 * std::sin(3.0) + 10));
  EXPECT_TRUE(equals(c, {0.5, 2, 1, 2.5, 1.5, 3}));
  double expected = 2 + 3 + 5 + 6;
  for (int k = 1; k <= 6; ++k) expected += k * (2 * std::sin(k) + k * k);
  EXPECT_TRUE(near(total, expected));
  EXPECT_TRUE(equals(columns, {5, 7, 9}));
  EXPECT_EQ(values, (std::vector<double>{14, 32, 32, 77}));

  const auto x = tensor({1}, {5});
  const auto y = tensor({1}, {3});
  ts::tie(x, y).assign(x + y, x - y);
  EXPECT_TRUE(equals(x, {8}));
  EXPECT_TRUE(equals(y, {2}));
}

template <ts::Expression X>
auto logistic(const X& x) {
  return 1.0 / (1.0 + ts::exp(-x));
}

TEST_F(Manual, AFunctionTakesAnyExpression) {
  const auto a = tensor({3}, {1, 2, 3});
  double total = ts::sum(logistic(a - 2.0));
  EXPECT_NEAR(total, 1.5, 1e-14);  // the values at x and -x add up to 1
  EXPECT_NEAR(ts::max(logistic(a)), 1 / (1 + std::exp(-3.0)), 1e-14);
}

TEST_F(Manual, RandomNumbers) {
  const Space space({3});
  ts::Generator rng(2026);
  auto noise = rng.normal<float>(0, 0.1, {512, 512});
  auto x = rng.uniform(space);
  rng.seek(1000);

  EXPECT_NEAR(std::sqrt(ts::mean(noise * noise)), 0.1, 1e-3);
  EXPECT_EQ(x.space(), space);
  EXPECT_FLOAT_EQ(rng.normal<float>(0, 0.1, {1}).item(), noise(1, 1000 - 512).item());
}

TEST_F(Manual, Backends) {
  const std::string name(ts::Backend<ts::Device>::name());
  ::testing::internal::CaptureStdout();
  ts::with_backend(name, []<class Exec>(ts::Backend<Exec>) { auto x = ts::ones<float, Exec>(9); });
  ts::for_each_backend([](auto backend) { std::cout << backend.name() << '\n'; });
  EXPECT_NE(::testing::internal::GetCapturedStdout().find(name + '\n'), std::string::npos);
}

TEST_F(Manual, Products) {
  const auto a = tensor({2, 2}, {1, 2, 3, 4});
  const auto b = tensor({2, 2}, {0, 1, 1, 0});
  const auto x = tensor({2}, {1, 1});
  const auto y = tensor({2}, {10, 20});
  const auto stack = a(ts::newaxis);
  const auto vectors = x(ts::newaxis);

  auto c = ts::matmul(a, b);
  ts::matmul(a.transpose(), b, c);
  ts::gemm(a, b, c, {.alpha = 2, .beta = 1, .op_b = ts::Op::conj_transpose});
  ts::gemv(a, x, y, {.beta = 1, .op = ts::Op::transpose});
  auto z = ts::matvec(stack, vectors);

  EXPECT_TRUE(equals(c, {7, 3, 12, 8}));
  EXPECT_TRUE(equals(y, {14, 26}));
  EXPECT_TRUE(equals(z, {3, 7}));
}

TEST_F(Manual, Factorisations) {
  const auto a = tensor({2, 2}, {4, 0, 0, 9});
  const auto b = tensor({2}, {8, 9});

  auto x = ts::solve(a, b);
  auto inverse = ts::inv(a);
  auto l = ts::cholesky(a);
  auto [q, r] = ts::qr(a, {.complete = true});
  auto [u, s, vh] = ts::svd(a, {.full_matrices = false});
  auto [values, vectors] = ts::eigh(a);

  EXPECT_TRUE(near(x, {2, 1}));
  EXPECT_TRUE(near(inverse, {0.25, 0, 0, 1 / 9.0}));
  EXPECT_TRUE(near(l, {2, 0, 0, 3}));
  EXPECT_TRUE(near(ts::matmul(q, r), values_of(a)));
  EXPECT_TRUE(near(s, {9, 4}));
  EXPECT_TRUE(near(values, {4, 9}));
}

TEST_F(Manual, SparseMatrices) {
  const WorkingFolder folder;
  const auto rows = of<Index>({2}, {0, 2});
  const auto row_starts = of<Index>({4}, {0, 1, 1, 2});
  const auto columns = of<Index>({2}, {1, 0});
  const auto values = tensor({2}, {5, 7});
  const auto a = tensor({3, 3}, {0, 5, 0, 0, 0, 0, 7, 0, 0});
  ts::save_matrix_market("w.mtx", ts::csr_from_dense(a));

  auto w = ts::csr_from_triplets({3, 3}, rows, columns, values);
  w = ts::csr_from_arrays({3, 3}, row_starts, columns, values);
  w = ts::csr_from_dense(a);
  w = ts::load_matrix_market<double>("w.mtx");

  const auto x = tensor({3}, {1, 2, 3});
  const auto b = ts::eye<double>(3);
  const auto c = ts::zeros<double>({3, 3});
  const auto post = tensor({3}, {10, 0, 20});
  const auto& pre = x;

  auto y = ts::matmul(w, x);
  ts::gemm(b, w, c, {.op_b = ts::Op::transpose});
  w.values() += 0.1 * w.at_rows(post) * w.at_columns(pre);

  EXPECT_TRUE(equals(y, {10, 0, 7}));
  EXPECT_TRUE(equals(c, values_of(a.transpose())));
  EXPECT_TRUE(near(w.values(), {7, 9}));
}

TEST_F(Manual, Transforms) {
  const auto image = random({480, 641});
  const auto z = ts::ones<ts::complex<double>>({4, 1, 1});

  auto spectrum = ts::rfft2(image);
  auto back = ts::irfft2(spectrum, {.s = {480, 641}});
  ts::fft(z, z, {.axis = 0, .norm = ts::FftNorm::ortho});
  auto padded = ts::fftn(z, {.s = {64, 64}, .axes = ts::Axes{0, 2}});

  EXPECT_TRUE(near(back, values_of(image), 64));
  EXPECT_TRUE(near(z, {2, 0, 0, 0}));
  EXPECT_TRUE(near(padded, Exacts(Index{64} * 64, 2)));
}

struct Polar {
  KOKKOS_FUNCTION ts::Vector<double, 2> operator()(double x, double y) const {
    return {{std::hypot(x, y), std::atan2(y, x)}};
  }
};

struct Blur {
  int step;

  KOKKOS_FUNCTION float operator()(const ts::Neighbours<float, 2>& u) const {
    return (u(0, -step) + 2 * u(0, 0) + u(0, step)) / 4;
  }
};

struct Cross {
  using Triple = ts::Vector<double, 3>;

  KOKKOS_FUNCTION Triple operator()(Triple a, Triple b) const {
    return {{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
  }
};

TEST_F(Manual, Maps) {
  const auto x = tensor({1}, {0});
  const auto y = tensor({1}, {2});
  const auto radius = ts::empty_like(x);
  const auto angle = ts::empty_like(x);
  ts::tie(radius, angle).assign(ts::map(Polar{}, x, y));
  EXPECT_TRUE(near(radius, Exacts{2}));
  EXPECT_TRUE(near(angle, Exacts{std::numbers::pi / 2}));

  const auto image = of<float>({1, 5}, {4, 0, 0, 0, 0});
  const auto a = tensor({1, 3}, {1, 0, 0});
  const auto b = tensor({1, 3}, {0, 1, 0});
  const auto out = ts::empty_like(a);
  image.assign(ts::map(Blur{4}, ts::neighbours<2>(image, ts::Pad::reflect)));
  ts::blocks<3>(out).assign(ts::map(Cross{}, ts::blocks<3>(a), ts::blocks<3>(b)));
  EXPECT_TRUE(equals(image, {2, 0, 0, 0, 2}));
  EXPECT_TRUE(equals(out, {0, 0, 1}));
}

struct Range {
  using value_type = ts::Vector<double, 2>;

  KOKKOS_FUNCTION value_type identity() const { return {{HUGE_VAL, -HUGE_VAL}}; }
  KOKKOS_FUNCTION value_type lift(double x) const { return {{x, x}}; }
  KOKKOS_FUNCTION value_type join(value_type a, value_type b) const {
    return {{std::fmin(a[0], b[0]), std::fmax(a[1], b[1])}};
  }
  KOKKOS_FUNCTION double finish(value_type ends) const { return ends[1] - ends[0]; }
};

TEST_F(Manual, Reducers) {
  const auto a = tensor({2, 2}, {1, 3, 9, 4});
  const double b = 2;

  double range = ts::reduce(Range{}, a * b);
  auto of_rows = ts::reduce(Range{}, a, 1);
  auto so_far = ts::scan(Range{}, a, 1);

  EXPECT_EQ(range, 16);
  EXPECT_TRUE(equals(of_rows, {2, 5}));
  EXPECT_TRUE(equals(so_far, {0, 2, 0, 5}));
}

struct Splat {
  KOKKOS_FUNCTION void operator()(const ts::Adder<double, 1>& add, double position,
                                  double value) const {
    const double left = std::floor(position);
    add((left + 1 - position) * value, ts::Index(left));
    add((position - left) * value, ts::Index(left) + 1);
  }
};

TEST_F(Manual, ScatterAdd) {
  const auto out = ts::zeros<double>(2);
  const auto positions = tensor({1}, {0.25});
  const auto values = tensor({1}, {4});
  ts::scatter_add<1>(out, Splat{}, positions, values);
  ts::scatter_add<1>(out, ts::OutOfRange::skip, Splat{}, positions, values);
  EXPECT_TRUE(equals(out, {6, 2}));
}

TEST_F(Manual, QueuesAndEvents) {
  int argc = 0;
  char** argv = nullptr;
  const int gpu = ts::Backend<ts::Device>::device();
  ts::Runtime runtime(argc, argv, {.device = gpu});

  const ts::Device instance;
  ts::Queue<> queue;
  ts::Queue<> mine{instance};
  ts::QueueScope scope(queue);
  queue.exec();
  queue.fence();
  EXPECT_TRUE(ts::Queue<>::current() == queue);

  const ts::Queue<>& other = mine;
  auto start = queue.mark();
  auto end = queue.mark();
  other.start_after(end);
  double seconds = end.seconds_since(start);
  EXPECT_GE(seconds, 0);
  EXPECT_TRUE(end.is_done());
}

TEST_F(Manual, TransfersAndPipelines) {
  const auto device = ts::empty<float>({1024, 1024});
  auto host = ts::empty_pinned<float>({1024, 1024});
  host.assign(1);
  ts::upload(host, device);
  ts::download(device, host);
  EXPECT_EQ(ts::sum(device), 1 << 20);

  const auto& host_x = host;
  const auto host_y = host.copy();
  ts::Pipeline<> pipeline(3);
  pipeline.run(
      {.size = 1 << 22, .axis = 0}, [](const ts::Chunk&, auto x, auto y) { ts::axpy(2, x, y); },
      ts::input(host_x), ts::in_out(host_y));
  EXPECT_EQ(ts::sum(host_y), 3 << 20);
}

TEST_F(Manual, Graphs) {
  const auto a = tensor({2, 2}, {2, 1, 1, 2});
  const auto x = tensor({2}, {1, 0});
  const auto y = ts::empty_like(x);

  auto graph = ts::record([=] {
    ts::matmul(a, x, y);
    x.assign(y / ts::sqrt(ts::sum(y * y, ts::all_axes)));
  });
  for (int step = 0; step < 1000; ++step) graph.replay();

  EXPECT_TRUE(near(x, Exacts(2, std::sqrt(0.5))));
}

}  // namespace
}  // namespace tests
