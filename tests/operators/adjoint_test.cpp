// Every linear operator, on unevenly weighted spaces. A new one joins by one line.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(EveryLinearOperator, ExtremeTypes);

/// An element of `space` at the start of `buffer`, or in its real parts.
template <class T, class Exec, class Wider>
ts::Element<T, Exec> within(const ts::Tensor<Wider, Exec>& buffer,
                            const ts::TensorSpace<T, Exec>& space) {
  const auto entries = buffer(slice(0, space.size())).reshape(space.shape());
  if constexpr (std::same_as<T, Wider>) {
    return space.element(entries);
  } else {
    return space.element(entries.real());
  }
}

template <class From, class Exec, class To>
void check_one_way(const ts::AnyOperator<From, Exec, To>& op) {
  constexpr double rounding = 32 * std::numeric_limits<ts::real_t<To>>::epsilon();
  ts::Generator generator(5);
  const auto x = ts::detail::random_element(op.domain(), generator);
  const auto y = ts::detail::random_element(op.range(), generator);
  const auto ax = op.range().empty();
  ax.assign(not_a_number);
  op.apply(x, ax);
  const auto back = op.adjoint()(y);
  EXPECT_NEAR(exact(ts::inner(ax, y)).real(), exact(ts::inner(x, back)).real(),
              rounding / 4 * (ts::norm(ax) * ts::norm(y) + ts::norm(x) * ts::norm(back)));

  const To alpha = Typed<Config<To, Exec>>::number(2, -1);
  const To beta = Typed<Config<To, Exec>>::number(-0.5, 3);
  const auto expected = op.range().empty();
  ts::lincomb(alpha, ax, beta, y, expected);
  op.apply(alpha, x, beta, y);
  EXPECT_LE(ts::dist(y, expected), rounding * (ts::norm(ax) + ts::norm(expected)));

  using Wider = std::conditional_t<ts::is_complex<To>, To, From>;
  const auto buffer = ts::empty<Wider, Exec>(2 * std::max(x.size(), y.size()));
  const auto input = within(buffer(slice({}, {}, 2)), op.domain());
  const auto output = within(buffer(slice({}, {}, 2)), op.range());
  input.assign(x);
  op.apply(input, output);
  EXPECT_LE(ts::dist(output, ax), rounding * ts::norm(ax)) << "over its input";

  const auto apart = within(ts::empty<To, Exec>(buffer.shape())(slice({}, {}, 2)), op.range());
  input.assign(x);
  op.apply(input, apart);
  EXPECT_LE(ts::dist(apart, ax), rounding * ts::norm(ax)) << "between strided views";
}

template <class From, class Exec, class To>
void check_linear(const std::string& name, const ts::AnyOperator<From, Exec, To>& op) {
  SCOPED_TRACE(name + " on the " + to_string(op.domain()));
  check_one_way(op);
  check_one_way(op.adjoint());
  check_one_way(op.adjoint().conj_transpose());
  EXPECT_TRUE(ts::check_adjoint(op));
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is also printed
#define CHECK_LINEAR(...) check_linear(#__VA_ARGS__, ts::AnyOperator(__VA_ARGS__))

TYPED_TEST(EveryLinearOperator, OfEntries) {
  USING_TYPES;
  const auto X = this->uneven(Space({2, 3}));
  const auto Y = this->uneven(Space({5}));
  const auto Z = this->uneven(Space({4, 3}));
  const auto V = this->uneven(ts::power_space(X, 3));
  const auto P = this->uneven(ts::product_space({X, Y, V}));
  const auto sparse = [&](const ts::Shape& shape) {
    return ts::csr_from_dense(this->random(shape, 1));
  };
  CHECK_LINEAR(ts::identity(X));
  CHECK_LINEAR(ts::zero_operator(X, Y));
  CHECK_LINEAR(ts::scaling(X, this->number(2, -3)));
  CHECK_LINEAR(ts::multiplication(this->random_in(P)));
  CHECK_LINEAR(ts::multiplication(X, this->random({3})));
  CHECK_LINEAR(ts::matrix_operator(this->random({5, 6}), X, Y));
  CHECK_LINEAR(ts::matrix_operator(this->random({6, 5}).transpose(), X, Y));
  CHECK_LINEAR(ts::matrix_operator(this->random({4, 2}), X, Z, {.axis = 0}));
  CHECK_LINEAR(ts::matrix_operator(sparse({5, 6}), X, Y));
  CHECK_LINEAR(ts::matrix_operator(sparse({4, 2}), X, Z, {.axis = 0}));
  CHECK_LINEAR(ts::right_multiplication(this->random({3, 4}), X));
  CHECK_LINEAR(ts::right_multiplication(this->random({3, 3, 3}), V, V));
  CHECK_LINEAR(ts::indexed_multiplication(
      this->random({3, 5, 2}), ts::Indices(this->template of<Index>({3, 2}, {0, 2, 2, 2, 1, 0})),
      X));
  CHECK_LINEAR(ts::sampling(X, Y, {4, 0, 4, -1, 2}));
  CHECK_LINEAR(ts::component_projection(P, 1));
  CHECK_LINEAR(ts::component_projection(V, -1));
  CHECK_LINEAR(ts::real_part(X.complex_space()));
  CHECK_LINEAR(ts::imag_part(X.complex_space()));
  CHECK_LINEAR(ts::complex_embedding(X));
  CHECK_LINEAR(ts::pointwise_inner(this->random_in(V)));
  CHECK_LINEAR(ts::pointwise_sum(V, {.weights = {1, 2, 3}}));
  CHECK_LINEAR(ts::linear_operator(
      X, this->uneven(Space({3})), [](auto x, auto out) { out.assign(x(0)); },
      [](auto y, auto out) {
        out.assign(0);
        out(0).assign(y);
      }));
}

TYPED_TEST(EveryLinearOperator, OfOthers) {
  USING_TYPES;
  const auto X = this->uneven(Space({2, 3}));
  const auto Y = this->uneven(Space({5}));
  const auto P = this->uneven(ts::product_space({X, Y}));
  const auto matrix = [&](const Space& from, const Space& to) {
    return ts::matrix_operator(this->random({to.size(), from.size()}), from, to);
  };
  const auto A = matrix(X, Y);
  const auto B = matrix(X, Y);
  const auto C = matrix(Y, Y) + ts::scaling(Y, 6);
  const auto D = ts::matrix_operator(this->tensor({2, 2}, {3, 1, -1, 2}), X, X, {.axis = 0});
  const auto re = ts::real_part(X.complex_space());
  CHECK_LINEAR(A + B);
  CHECK_LINEAR(A - B);
  CHECK_LINEAR(C * A);
  CHECK_LINEAR(B.adjoint() * A);
  CHECK_LINEAR(this->number(2, -3) * A);
  CHECK_LINEAR(ts::complex<Real>(2, -3) * (re.conj_transpose() * re));
  CHECK_LINEAR(this->random_in(Y) * A);
  CHECK_LINEAR(A * ts::multiplication(this->random_in(X)));
  CHECK_LINEAR((this->number(2, -3) * D).inverse());
  CHECK_LINEAR(ts::block_column(A, D, B));
  CHECK_LINEAR(ts::block_row(A, C));
  CHECK_LINEAR(ts::block_diagonal(A, C));
  CHECK_LINEAR(ts::block_operator(P, P, {{D, A.adjoint()}, {{}, C}}));
  CHECK_LINEAR(ts::block_operator(P, P, {{{}, {}}, {B, {}}}));
  CHECK_LINEAR(ts::block_operator(X, this->uneven(ts::power_space(Y, 2)), {{A}, {B}}));
}

TYPED_TEST(EveryLinearOperator, OfDifferences) {
  USING_TYPES;
  using enum ts::Differencing;
  for (const ts::Shape& shape :
       {ts::Shape(3), ts::Shape(5, 8), ts::Shape(4, 3, 5), ts::Shape(3, 3, 4, 3)}) {
    const auto U = ts::uniform_grid<T, Exec>(std::vector<double>(shape.rank(), 0),
                                             this->random_weights(shape.rank()), shape,
                                             {.nodes_on_boundary = {{true, false}}});
    const auto V = this->uneven(ts::power_space(this->uneven(U), shape.rank()));
    for (const Pad pad :
         {Pad::constant, Pad::symmetric, Pad::reflect, Pad::periodic, Pad::order0_adjoint,
          Pad::order1, Pad::order1_adjoint, Pad::order2, Pad::order2_adjoint}) {
      for (const auto method : {forward, backward, central}) {
        CHECK_LINEAR(ts::partial_derivative(U, -1, {method, pad}));
        CHECK_LINEAR(ts::gradient(U, V, {method, pad}));
        CHECK_LINEAR(ts::divergence(V, U, {method, pad}));
      }
      if (pad <= Pad::periodic) CHECK_LINEAR(ts::laplacian(U, {pad}));
    }
    const auto C = this->uneven(ts::power_space(U, 2));
    const auto W = ts::power_space(C, shape.rank());
    for (const Pad pad : {Pad::constant, Pad::symmetric, Pad::periodic, Pad::symmetric_adjoint}) {
      for (const auto method : {forward, staggered}) {
        const ts::DifferenceOptions options{method, pad, 0, {2, -0.5}};
        CHECK_LINEAR(ts::partial_derivative(C, 0, options));
        CHECK_LINEAR(ts::gradient(C, options));
        CHECK_LINEAR(ts::divergence(W, options));
      }
    }
    CHECK_LINEAR(ts::laplacian(C, {.boundary = ts::LaplacianBoundary::second_order}));
    CHECK_LINEAR(ts::laplacian(C, {.boundary = ts::LaplacianBoundary::curvature}));
  }
}

TYPED_TEST(EveryLinearOperator, OfTransforms) {
  USING_TYPES;
  const auto U = this->uneven(ts::uniform_grid<T, Exec>({-1, 0.5}, {2, 2}, {4, 5}));
  const auto R = U.real_space();
  const auto plus = ts::FourierSign::plus;
  CHECK_LINEAR(ts::discrete_fourier_transform(U));
  CHECK_LINEAR(ts::centred_fourier_transform(U));
  CHECK_LINEAR(ts::multiplication(U, this->random({3, 1, 5})));
  CHECK_LINEAR(ts::orthogonal_wavelet(U, "sym4"));
  CHECK_LINEAR(ts::discrete_fourier_transform(U, {.axes = 0, .sign = plus}).inverse());
  CHECK_LINEAR(ts::discrete_fourier_transform(R, {.half_complex = true}));
  CHECK_LINEAR(ts::discrete_fourier_transform(R, {.axes = {1, 0}, .half_complex = true}).inverse());
  CHECK_LINEAR(ts::fourier_transform(U));
  CHECK_LINEAR(ts::fourier_transform(U, {.sign = plus, .shifted = {false}}));
  CHECK_LINEAR(ts::fourier_transform(R, {.shifted = {false, true}}).inverse());
  for (const Pad pad : {Pad::constant, Pad::edge, Pad::symmetric, Pad::reflect, Pad::periodic}) {
    CHECK_LINEAR(ts::resizing(U, {23, 2}, {.pad = pad}));
    CHECK_LINEAR(ts::resizing(U, this->uneven(Space({1, 12})), {.pad = pad, .offset = {3, 6}}));
    CHECK_LINEAR(ts::convolution(U, this->random({3, 2}), {.pad = pad}));
    CHECK_LINEAR(ts::convolution(U, this->random({11, 4}), {pad, ts::ConvolutionMethod::fft}));
    CHECK_LINEAR(
        ts::separable_convolution(U, {this->random({2}), this->random({13})}, {.pad = pad}));
  }
}

TYPED_TEST(EveryLinearOperator, OfImages) {
  USING_TYPES;
  const auto U = this->uneven(ts::uniform_grid<T, Exec>({-1, 0.5}, {2, 2}, {7, 13}));
  const auto S = this->uneven(ts::uniform_grid<T, Exec>({0, 0, 0}, {1, 2, 3}, {3, 6, 5}));
  const std::vector<double> angles{0, 0.4, std::numbers::pi / 4, 2, -1.3, 5};
  for (const Space& X : {U, S}) {
    CHECK_LINEAR(ts::ray_transform(X, ts::ParallelBeam{angles}));
    CHECK_LINEAR(ts::ray_transform(
        X, ts::ParallelBeam{angles, {.bins = 4, .bin_width = 0.7, .shift = 0.2}}));
    CHECK_LINEAR(ts::ray_transform(X, ts::FanBeam{angles, 2, 1}));
    CHECK_LINEAR(ts::ray_transform(
        X, ts::FanBeam{angles, 5, 0, {.bins = 33, .bin_width = 0.05, .shift = -0.3}}));
  }
  for (const Space& X : {U, S, this->uneven(ts::power_space(Space({9}), 2))}) {
    for (const ts::WaveletOptions& options : {ts::WaveletOptions{}, {3, 1, false}}) {
      CHECK_LINEAR(ts::undecimated_wavelet(X, options));
      CHECK_LINEAR(ts::wavelet_recomposition(X, options));
    }
  }
}

}  // namespace
}  // namespace tests
