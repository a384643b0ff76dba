#include "slabs.hpp"

namespace tests {
namespace {

using ts::Differencing;
using Dense = ts::Tensor<double>;
using ReadOnly = ts::Tensor<const double>;

TEST(PartitionedOperators, FirstDifferencesWithEveryBoundary) {
  for (const ts::Shape& shape : {ts::Shape(6), ts::Shape(3, 5), ts::Shape(7, 3, 4)}) {
    for (const auto method :
         {Differencing::forward, Differencing::backward, Differencing::central}) {
      for (const Pad pad :
           {Pad::constant, Pad::edge, Pad::symmetric, Pad::reflect, Pad::periodic, Pad::order1,
            Pad::order2, Pad::order0_adjoint, Pad::order1_adjoint, Pad::order2_adjoint}) {
        SCOPED_TRACE(::testing::Message()
                     << "method " << static_cast<int>(method) << ", pad " << static_cast<int>(pad));
        expect_same_when_split(box_grid(shape), [&](const Volume& U, Results& results) {
          add_linear(ts::gradient(U, {method, pad}), results);
          add_linear(ts::divergence(ts::power_space(U, U.rank()), {method, pad}), results);
          add_linear(ts::partial_derivative(U, 0, {method, pad}), results);
        });
      }
    }
  }
}

TEST(PartitionedOperators, LaplaciansChannelsAndPadValues) {
  for (const ts::Shape& shape :
       {ts::Shape(2, 3), ts::Shape(9, 8), ts::Shape(5, 3, 4), ts::Shape(4, 2, 3, 2)}) {
    expect_same_when_split(box_grid(shape), [](const Volume& U, Results& results) {
      const Volume colours = ts::power_space(U, 2);
      for (const Pad pad : {Pad::constant, Pad::symmetric, Pad::reflect, Pad::periodic}) {
        add_linear(ts::laplacian(U, {pad}), results);
        add_linear(ts::gradient(colours, {.pad = pad, .channel_weights = {2, 3}}), results);
      }
      for (const auto rule :
           {ts::LaplacianBoundary::second_order, ts::LaplacianBoundary::curvature}) {
        add_linear(ts::laplacian(colours, {.boundary = rule}), results);
      }
      for (const Pad pad : {Pad::constant, Pad::symmetric, Pad::periodic}) {
        add_linear(ts::gradient(U, {Differencing::staggered, pad}), results);
      }
      const Field x = noise_in(U);
      results.add(ts::gradient(U, {Differencing::central, Pad::constant, 1.5})(x),
                  ts::laplacian(U, {Pad::constant, -2})(x));
      ts::laplacian(U).apply(x, x);
      results.add(x);
    });
  }
}

TEST(PartitionedOperators, ConvolutionsReachAcrossSeveralSlabs) {
  for (const ts::Shape& taps : {ts::Shape(3), ts::Shape(4, 3), ts::Shape(13, 1)}) {
    const auto kernel = ts::Generator(5).normal<double>(taps);
    expect_same_when_split(box_grid({5, 4}), [&](const Volume& U, Results& results) {
      for (const Pad pad :
           {Pad::constant, Pad::edge, Pad::symmetric, Pad::reflect, Pad::periodic}) {
        add_linear(ts::convolution(U, kernel, {pad}), results);
        add_linear(
            ts::convolution(ts::power_space(U, 2), kernel, {pad, ts::ConvolutionMethod::fft}),
            results);
      }
    });
  }
}

TEST(PartitionedOperators, EntrywiseAndPointwiseOnes) {
  expect_same_when_split(
      with_random_weights(Volume({5, 3})), [](const Volume& U, Results& results) {
        const Volume V = ts::power_space(U, 2);
        const Field x = noise_in(U, 3);
        const Field v = noise_in(V, 4);
        const auto by_rows = ts::multiplication(V, ts::arange<double>(1, 6).reshape({5, 1}));
        add_linear(by_rows.inverse(), results);
        add_linear(ts::multiplication(U, x * x), results);
        add_linear(ts::pointwise_inner(v), results);
        add_linear(ts::pointwise_norm(V, {infinity}).derivative(v), results);
        add_linear(ts::entrywise_operator(U, ts::sin).derivative(x), results);
        add_linear(ts::block_column(ts::identity(U), ts::gradient(U)), results);
        results.add(ts::operator_norm(by_rows), ts::operator_norm(ts::gradient(U)),
                    ts::pointwise_norm(V)(v));
        const auto z = noise_in(U.complex_space());
        results.add(ts::modulus(z.space()).derivative(z).adjoint()(x), ts::gradient(z.space())(z));
        EXPECT_TRUE(ts::check_derivative(ts::power_operator(U, 3), x));
      });
}

TEST(PartitionedOperators, RaysGoSliceBySlice) {
  expect_same_when_split(
      ts::uniform_grid<double>({3, 9, 8}), [](const Volume& U, Results& results) {
        const auto A =
            ts::ray_transform(U, ts::FanBeam{ts::even_angles(7, 2 * std::numbers::pi), 20, 10});
        EXPECT_EQ(A.range().local_shape()[0], U.local_shape()[0]);
        add_linear(A, results);
        results.add(ts::filtered_back_projection(A, noise_in(A.range())));
      });
}

TEST(PartitionedCones, ProjectSlabsOntoSharesOfTheViews) {
  expect_same_when_split(
      ts::uniform_grid<double>({7, 9, 8}), [](const Volume& U, Results& results) {
        const auto angles = ts::even_angles(41, 2 * std::numbers::pi);
        const auto A = ts::ray_transform(U, ts::ConeBeam{angles, 20, 10, {.roll = 0.1}});
        add_linear(A, results);
        add_linear(ts::ray_transform(U, ts::ConeBeam{{0, 2, 4}, 20, 10, {.rows = 2}, 9}), results);
        const Field views = noise_in(A.range());
        ts::remove_rings(views);
        results.add(views, ts::filtered_back_projection(A, views));
      });
}

/// Σ_i (i + 1) x[i], into a space that every rank holds whole.
ts::AnyOperator<double> first_moments(const Volume& U) {
  const auto levers = [](const ts::Slab& slab, Index rows) {
    return ts::arange<double>(slab.global_offset() + 1, slab.global_offset() + 1 + rows)
        .reshape({rows, 1});
  };
  return ts::linear_operator(
      U, Volume(U.shape()[1]).with_weight(3),
      [=](auto x, auto out, auto slab) {  // a copy of the slab serves too
        out.assign(ts::sum(levers(slab, x.shape()[0]) * x, 0));
        slab.all_reduce(out);
      },
      [=](const ReadOnly& y, const Dense& out, const ts::Slab& slab) {
        out.assign(levers(slab, out.shape()[0]) * y);
      });
}

TEST(PartitionedOperators, AUsersOwnReducesIntoAWholeSpace) {
  expect_same_when_split(box_grid({5, 2}), [](const Volume& U, Results& results) {
    const auto A = first_moments(U);
    EXPECT_TRUE(equals(A(U.one()), {15, 15}));
    EXPECT_TRUE(ts::check_adjoint(A));
    add_linear(A, results);
    add_linear(ts::block_column(A, ts::gradient(U)), results);
  });
}

TEST(PartitionedOperators, ThoseThatCannotWorkRefuseByName) {
  const Volume U = ts::partitioned(ts::uniform_grid<double>({4, 4}));
  const auto matrix = ts::ones<double>({4, 4});
  const ts::Indices<> positions(ts::zeros<Index>({1, 4}));
  EXPECT_ERROR(ts::matrix_operator(matrix, U, U, {.axis = 0}), SpaceError, "matrix_operator",
               "partitioned");
  EXPECT_ERROR(ts::right_multiplication(matrix, U), SpaceError, "right_multiplication");
  EXPECT_ERROR(ts::indexed_multiplication(matrix.reshape({1, 4, 4}), positions, U), SpaceError,
               "indexed_multiplication");
  EXPECT_ERROR(ts::sampling(U, positions), SpaceError, "sampling");
  EXPECT_ERROR(ts::resizing(U, {5, 5}), SpaceError, "resizing");
  EXPECT_ERROR(ts::discrete_fourier_transform(U), SpaceError, "discrete_fourier_transform");
  EXPECT_ERROR(ts::fourier_transform(U), SpaceError, "fourier_transform");
  EXPECT_ERROR(ts::undecimated_wavelet(U), SpaceError, "wavelet");
  EXPECT_ERROR(ts::ray_transform(U, ts::ParallelBeam{{0}}), SpaceError, "ray_transform", "stack");

  const auto unaware = [](const ReadOnly& /*x*/, const Dense& out) { out.assign(0); };
  const auto forgetful = [](const ReadOnly& /*x*/, const Dense& out, const ts::Slab& /*slab*/) {
    out.assign(0);
  };
  EXPECT_ERROR(ts::linear_operator(U, U, unaware, unaware), SpaceError, "linear_operator", "Slab");
  EXPECT_ERROR(ts::nonlinear_operator(U, Volume({1}), forgetful)(U.one()), ValueError,
               "all_reduce");
}

}  // namespace
}  // namespace tests
