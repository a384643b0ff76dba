#include "promise.hpp"

namespace promise {
namespace {

static_assert(ts::Expression<ts::Tensor<const float>> && !ts::Writable<ts::Tensor<const float>> &&
              ts::ExpressionOrScalar<double>);
static_assert(std::same_as<ts::execution_space_t<ts::Tensor<float>>, ts::Device>);
static_assert(std::same_as<ts::Tensor<const float>::element_type, const float> &&
              std::same_as<ts::Tensor<const float>::value_type, float>);

TEST(ApiArrays, Factories) {
  EXPECT_TRUE(has(ts::zeros<double>(2), {0, 0}));
  EXPECT_TRUE(has(ts::full<double>(2, 7), {7, 7}));
  EXPECT_TRUE(has(ts::eye<double>(2), {1, 0, 0, 1}));
  EXPECT_TRUE(has(ts::arange<double>(1, 6, 2), {1, 3, 5}));
  EXPECT_TRUE(has(ts::linspace<double>(0, 1, 3), {0, 0.5, 1}));
  const auto x = list({5});
  EXPECT_EQ(ts::empty_like(x).shape(), x.shape());
  EXPECT_TRUE(
      has(ts::concatenate({ts::zeros_like(x), ts::ones_like(x), ts::full_like(x, 2)}), {0, 1, 2}));
  EXPECT_TRUE(
      ts::empty<double>({2, 3}, ts::Order::fortran).transpose().is_contiguous(ts::Order::c));
}

TEST(ApiArrays, Views) {
  const auto a = square();
  EXPECT_EQ(a.stride(0), 2);
  EXPECT_EQ(a(1, -1).item(), 4);
  EXPECT_TRUE(has(a(ts::whole, ts::slice(1, {})), {2, 4}));
  EXPECT_TRUE(has(a(0, ts::Slice{.start = {}, .stop = {}, .step = -1}), {2, 1}));
  EXPECT_EQ(a(ts::ellipsis, ts::newaxis).shape(), a(ts::Ellipsis{}, ts::NewAxis{}).shape());
  EXPECT_EQ(ts::squeeze(ts::expand_dims(a, 0)).shape(), a.shape());
  for (const auto& view :
       {a.transpose(ts::Axes{1, 0}), ts::moveaxis(a, 0, 1), ts::swapaxes(a, 0, 1)}) {
    EXPECT_TRUE(has(view, {1, 3, 2, 4}));
  }
  EXPECT_TRUE(has(ts::flip(a, ts::all_axes), {4, 3, 2, 1}));
  EXPECT_TRUE(has(ts::flip(a, ts::Axes::All{}), {4, 3, 2, 1}));
  EXPECT_TRUE(has(ts::broadcast_to(a(0), {2, 2}), {1, 2, 1, 2}));
  EXPECT_TRUE(has(ts::diagonal(a), {1, 4}));
  EXPECT_TRUE(ts::shares_memory(ts::ravel(a), a));
  EXPECT_FALSE(ts::shares_memory(a.flatten(), a));
  const auto z = ts::tensor<Complex>(1, {{1, 2}});
  EXPECT_TRUE(has(z.real(), {1}));
  EXPECT_TRUE(has(z.imag(), {2}));
  EXPECT_EQ(ts::to_string(a(0).astype<int>()), "[1 2]");
}

TEST(ApiArrays, Arranging) {
  const auto x = list({1, 2, 3});
  EXPECT_EQ(ts::stack({x, x}, 1).shape(), ts::Shape(3, 2));
  EXPECT_TRUE(has(ts::tile(x, 2), {1, 2, 3, 1, 2, 3}));
  EXPECT_TRUE(has(ts::roll(x, 1), {3, 1, 2}));
  const auto next = [&](ts::Pad pad) {
    return ts::pad(x, {ts::PadWidth{.before = 0, .after = 2}}, pad)(ts::slice(3, {}));
  };
  EXPECT_TRUE(has(next(ts::Pad::constant), {0, 0}));
  EXPECT_TRUE(has(next(ts::Pad::edge), {3, 3}));
  EXPECT_TRUE(has(next(ts::Pad::symmetric), {3, 2}));
  EXPECT_TRUE(has(next(ts::Pad::reflect), {2, 1}));
  EXPECT_TRUE(has(next(ts::Pad::periodic), {1, 2}));
  EXPECT_TRUE(
      has(std::get<0>(ts::meshgrid(ts::Indexing::xy, x, list({0, 0}))), {1, 2, 3, 1, 2, 3}));
  EXPECT_TRUE(
      has(std::get<0>(ts::meshgrid(ts::Indexing::ij, x, list({0, 0}))), {1, 1, 2, 2, 3, 3}));
}

TEST(ApiArrays, Indexing) {
  const auto x = list({5, 0, 7});
  const ts::Indices<> ends{2, 0};
  EXPECT_TRUE(has(ends.tensor(), {2, 0}));
  const ts::Copied copied = x(ends);
  EXPECT_TRUE(has(copied, {7, 5}));
  copied.assign(0);
  EXPECT_TRUE(has(ts::take(x, ends), {7, 5}));
  EXPECT_TRUE(has(ts::compress(x, x, 0), {5, 7}));
  EXPECT_TRUE(has(ts::flatnonzero(x), {0, 2}));
  EXPECT_TRUE(has(ts::nonzero(x)[0], {0, 2}));
  const ts::Picked picked = x.at(ends);
  picked.assign(list({1, 2}));
  EXPECT_TRUE(has(x, {2, 0, 1}));
}

// The comparison with NumPy checks their values.
template <class Result, class... X>
constexpr bool all_give(const X&... /*expressions*/) {
  return (std::same_as<ts::value_t<X>, Result> && ...);
}

TEST(ApiArrays, EntrywiseFunctions) {
  const auto x = ts::ones<float>(1);
  const auto n = ts::ones<int>(1);
  const auto unary = [&](const auto&... f) { return all_give<float>(f(x)...); };
  const auto binary = [&](const auto&... f) { return all_give<float>(f(x, 2.0)...); };
  EXPECT_TRUE(unary(ts::positive, ts::negative, ts::reciprocal, ts::square, ts::absolute, ts::abs,
                    ts::sign, ts::real, ts::imag, ts::conj, ts::angle, ts::floor, ts::ceil,
                    ts::trunc, ts::rint, ts::sqrt, ts::exp, ts::exp2, ts::expm1, ts::log, ts::log2,
                    ts::log10, ts::log1p, ts::sin, ts::cos, ts::tan, ts::arcsin, ts::arccos,
                    ts::arctan, ts::sinh, ts::cosh, ts::tanh, ts::arcsinh, ts::arccosh, ts::arctanh,
                    ts::deg2rad, ts::rad2deg));
  EXPECT_TRUE(binary(ts::add, ts::subtract, ts::multiply, ts::divide, ts::true_divide,
                     ts::floor_divide, ts::remainder, ts::mod, ts::fmod, ts::power, ts::copysign,
                     ts::nextafter, ts::maximum, ts::minimum, ts::fmax, ts::fmin, ts::arctan2,
                     ts::hypot, ts::logaddexp, ts::logaddexp2));
  EXPECT_TRUE(all_give<float>(ts::clip(x, 0, 1), ts::where(n, x, 0), ts::astype<float>(n), +x, -x,
                              x + 1, x - 1, x * 2, x / 2, x % 2));
  EXPECT_TRUE((all_give<ts::Vector<float, 2>>(ts::modf(x))));
  EXPECT_TRUE(all_give<int>(ts::invert(n), ts::bitwise_and(n, 1), ts::bitwise_or(n, 1),
                            ts::bitwise_xor(n, 1), ts::left_shift(n, 1), ts::right_shift(n, 1), ~n,
                            n & 1, n | 1, n ^ 1, n << 1, n >> 1));
  EXPECT_TRUE(all_give<bool>(ts::isfinite(x), ts::isinf(x), ts::isnan(x), ts::signbit(x),
                             ts::equal(x, n), ts::not_equal(x, n), ts::less(x, n),
                             ts::less_equal(x, n), ts::greater(x, n), ts::greater_equal(x, n),
                             ts::logical_not(x), ts::logical_and(x, n), ts::logical_or(x, n),
                             ts::logical_xor(x, n), ts::isclose(x, n), x == n, x != n,
                             x<n, x <= n, x> n, x >= n, !x, x && n, x || n));
}

TEST(ApiArrays, Assignment) {
  const auto a = list({6});
  const auto b = list({2});
  const ts::Formula lazy = a + b;
  EXPECT_EQ(lazy.shape(), a.shape());
  a -= b;
  a *= b;
  a /= 4;
  EXPECT_TRUE(has(ts::eval(lazy), {4}));
  const ts::Tied both = ts::tie(a, b);
  both.assign(lazy, 0);
  EXPECT_TRUE(ts::array_equal(a, list({4})));
  EXPECT_TRUE(ts::allclose(b, 0.1, ts::Tolerance{.rtol = 0, .atol = 0.2, .equal_nan = false}));
}

TEST(ApiArrays, Methods) {
  const auto x = list({1, 2, 3});
  const ts::EntrywiseFunction plus = ts::add;
  EXPECT_TRUE(has(plus.reduce(x), {6}));
  EXPECT_TRUE(has(plus.accumulate(x), {1, 3, 6}));
  EXPECT_EQ(plus.outer(x, x).shape(), ts::Shape(3, 3));
  EXPECT_TRUE(has(plus.reduceat(x, {0, 2}), {3, 3}));
  plus.at(x, {0, 0}, 1.0);
  EXPECT_TRUE(has(x, {3, 2, 3}));
}

TEST(ApiArrays, Reductions) {
  const auto x = list({1, 0, 5});
  const ts::Reduction total = ts::sum;
  EXPECT_EQ(total(x), 6);
  EXPECT_EQ(ts::sum(x, 0, ts::keepdims).shape(),
            ts::sum(x, 0, ts::KeepDims{.is_set = true}).shape());
  EXPECT_EQ(ts::prod(x), 0);
  EXPECT_TRUE(ts::any(x) && !ts::all(x));
  EXPECT_EQ(ts::count_nonzero(x), 2);
  EXPECT_EQ(ts::min(x), 0);
  EXPECT_EQ(ts::max(x), 5);
  EXPECT_EQ(ts::argmin(x), 1);
  EXPECT_EQ(ts::argmax(x), 2);
  EXPECT_EQ(ts::mean(x), 2);
  EXPECT_EQ(ts::median(x), 1);
  EXPECT_EQ(ts::var.with_ddof(1)(x), 7);
  EXPECT_DOUBLE_EQ(ts::std(x), std::sqrt(14.0 / 3));
  EXPECT_DOUBLE_EQ(ts::logsumexp(list({0, 0})), std::log(2));
  EXPECT_TRUE(has(ts::softmax(list({3, 3})), {0.5, 0.5}));
  EXPECT_TRUE(has(ts::cumsum(x, 0, ts::Scan::exclusive), {0, 1, 1}));
  EXPECT_TRUE(has(ts::cumprod(x, 0, ts::Scan::inclusive), {1, 0, 0}));
}

TEST(ApiArrays, Ordering) {
  const auto x = list({3, 1, 1});
  EXPECT_TRUE(has(ts::sort(x), {1, 1, 3}));
  EXPECT_TRUE(has(ts::argsort(x), {1, 2, 0}));
  EXPECT_TRUE(has(ts::searchsorted(ts::sort(x), 1, ts::Side::left), {0}));
  EXPECT_TRUE(has(ts::searchsorted(ts::sort(x), 1, ts::Side::right), {2}));
  const ts::Indices<> keys{1, 0, 1};
  const ts::Buckets<> buckets = ts::counting_sort(keys, 2);
  EXPECT_TRUE(has(buckets.counts, {1, 2}));
  EXPECT_TRUE(has(buckets.starts, {0, 1}));
  EXPECT_TRUE(has(buckets.order, {1, 0, 2}));
  EXPECT_TRUE(has(ts::bincount(keys), {1, 2}));
  const ts::Histogram histogram = ts::histogram(x, 2, ts::Interval{.low = 0, .high = 4});
  EXPECT_TRUE(has(histogram.counts, {2, 1}));
  EXPECT_TRUE(has(histogram.edges, {0, 2, 4}));
  EXPECT_TRUE(has(ts::histogram_bin_edges(x, 2), {1, 2, 3}));
}

TEST(ApiArrays, Images) {
  EXPECT_TRUE(has(ts::eval(ts::interp(list({1}), list({0, 2}), list({4, 8}))), {6}));
  EXPECT_TRUE(has(ts::eval(ts::interpolate(square(), list({0.5}), 1)), {3}));
  EXPECT_TRUE(
      has(ts::connected_components(ts::eye<double>(2), ts::Connectivity::faces), {0, -1, -1, 3}));
  EXPECT_TRUE(
      has(ts::connected_components(ts::eye<double>(2), ts::Connectivity::corners), {0, -1, -1, 0}));
}

TEST(ApiArrays, RandomNumbers) {
  ts::Generator generator(1);
  const auto first = generator.uniform<double>(2);
  EXPECT_EQ(generator.position(), 2);
  generator.seek(1);
  EXPECT_EQ(generator.uniform<double>(0, 1, 1).item(), first(1).item());
  EXPECT_TRUE(has(generator.normal<double>(3, 0, 1), {3}));
  EXPECT_TRUE(has(generator.integers(4, 5, 1), {4}));
  EXPECT_TRUE(has(generator.poisson(0, 1), {0}));
}

struct Summing {
  using value_type = double;
  KOKKOS_FUNCTION static double identity() { return 0; }
  KOKKOS_FUNCTION static double lift(double x) { return x; }
  KOKKOS_FUNCTION static double join(double a, double b) { return a + b; }
  KOKKOS_FUNCTION double operator()(double a, double b) const { return a + b; }
};
static_assert(ts::Reducer<Summing>);

struct AtPoints {
  KOKKOS_FUNCTION double operator()(const ts::Neighbours<double, 2>& u,
                                    const ts::Vector<ts::Index, 2>& here) const {
    return u(0, 1) + static_cast<double>(here.entries[0]);
  }
  KOKKOS_FUNCTION ts::Vector<double, 2> operator()(const ts::Matrix<double, 2, 2>& m) const {
    return 2 * m[0] + m[1] - m[0];
  }
  KOKKOS_FUNCTION void operator()(const ts::Adder<double, 1>& add, double x) const {
    add(x, static_cast<int>(x));
  }
};

TEST(ApiArrays, OwnKernels) {
  const auto a = square();
  EXPECT_EQ(ts::reduce(Summing{}, a), 10);
  EXPECT_TRUE(has(ts::scan(Summing{}, a, 1), {1, 3, 3, 7}));
  const ts::Associative promise = ts::associative;
  EXPECT_TRUE(has(ts::entrywise(Summing{}, promise).reduce(a), {4, 6}));
  EXPECT_TRUE(
      has(ts::eval(ts::map(AtPoints{}, ts::neighbours<2>(a), ts::coordinates<2>(a.shape()))),
          {2, 0, 5, 1}));

  const auto out = ts::zeros<double>(2);
  EXPECT_THROW(ts::scatter_add<1>(out, ts::OutOfRange::error, AtPoints{}, a), ts::IndexError);
  ts::scatter_add<1>(out, ts::OutOfRange::skip, AtPoints{}, a);
  EXPECT_TRUE(has(out, {0, 1}));
  const ts::Blocks pairs = ts::blocks<2>(out);
  pairs.assign(ts::map(AtPoints{}, ts::blocks<2, 2>(a)));
  EXPECT_TRUE(has(out, {4, 6}));

  const ts::SharedView shared = ts::shared_view<2>(a);
  EXPECT_EQ(ts::wrap(shared).data(), a.view<2>().data());
}

}  // namespace
}  // namespace promise
