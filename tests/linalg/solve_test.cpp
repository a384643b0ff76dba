// The comparison with NumPy covers layouts, batches and empty sizes.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Solve, AllTypes);

TYPED_TEST(Solve, PivotsAndInverts) {
  const auto a = this->tensor({2, 2}, {0, 2, 4, 1});
  EXPECT_TRUE(this->near(ts::solve(a, this->tensor({2}, {6, 7})), {1, 3}));
  EXPECT_TRUE(this->near(ts::inv(a), {-0.125, 0.25, 0.5, 0}));
  EXPECT_TRUE(equals(a, {0, 2, 4, 1}));
}

TYPED_TEST(Solve, TakesMoreSystemsThanALaunchGridHasLayers) {
  USING_TYPES;
  constexpr Index count = 100000;
  const auto a = this->random({count, 3, 3}, 3);
  ts::axpy(8, ts::broadcast_to(ts::eye<T, Exec>(3), a.shape()), a);
  const auto x = this->random({count, 3, 2}, 3);
  EXPECT_TRUE(this->near(ts::solve(a, ts::matmul(a, x)), values_of(x)));

  const auto square = ts::empty_like(a);
  ts::gemm(a, a, square, {.op_b = ts::Op::conj_transpose});
  const auto l = ts::cholesky(square);
  ts::gemm(l, l, a, {.op_b = ts::Op::conj_transpose});
  EXPECT_TRUE(all_close(values_of(a), values_of(square), 16 * this->epsilon, 64));
}

TYPED_TEST(Solve, NamesTheSingularMatrix) {
  USING_TYPES;
  const auto singular = this->tensor({3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  EXPECT_ERROR(ts::inv(singular), LinAlgError, "inv", "singular", "column 2");
  EXPECT_ERROR(ts::solve(ts::zeros<T, Exec>({2, 2}), this->random(2)), LinAlgError, "column 0");
  const auto batch = ts::broadcast_to(ts::eye<T, Exec>(3), {2, 4, 3, 3}).copy();
  batch(1, 2, 1, 1).assign(0);
  EXPECT_ERROR(ts::inv(batch), LinAlgError, "matrix (1, 2)", "column 1");
  EXPECT_ERROR(ts::cholesky(batch), LinAlgError, "matrix (1, 2)", "not positive definite");
}

TYPED_TEST(Solve, TakesBadlyScaledMatrices) {
  USING_TYPES;
  const Real tiny = 0x1p-60;
  const auto a = this->tensor({2, 2}, {1, 1, tiny, -tiny});
  EXPECT_TRUE(this->near(ts::solve(a, this->tensor({2}, {3, tiny})), {2, 1}));
}

TYPED_TEST(Solve, TakesNearlySingularMatricesIfAsked) {
  USING_TYPES;
  const Real step = std::numeric_limits<Real>::epsilon();
  const auto a = this->tensor({2, 2}, {1, 1, 1, 1 + step});
  const auto b = this->tensor({2}, {0, step});
  EXPECT_ERROR(ts::solve(a, b), LinAlgError, "within rounding");
  EXPECT_TRUE(this->near(ts::solve(a, b, {.allow_near_singular = true}), {-1, 1}));
  EXPECT_ERROR(ts::inv(ts::ones_like(a), {.allow_near_singular = true}), LinAlgError, "singular");
}

TYPED_TEST(Solve, RefusesWhatDoesNotFit) {
  const auto wide = this->random({2, 3});
  EXPECT_ERROR(ts::inv(wide), ShapeError, "square", "(2, 3)");
  EXPECT_ERROR(ts::eigh(wide), ShapeError, "square");
  EXPECT_ERROR(ts::qr(wide(0)), ShapeError, "needs matrices", "(3,)");
  EXPECT_ERROR(ts::solve(this->random({3, 3}), wide), ShapeError, "inner sizes");
  EXPECT_ERROR(ts::inv(ts::broadcast_to(wide(0, 0), {50000, 50000})), ShapeError, "LAPACK takes");
  wide(1, 0).assign(not_a_number);
  EXPECT_ERROR(ts::svd(wide), LinAlgError, "NaN");
  EXPECT_ERROR(ts::eigvalsh(wide(whole, slice({}, 2))), LinAlgError, "NaN");
}

TYPED_SUITE(Factorizations, AllTypes);

/// Whether `op(a) b` is `expected`, to within the rounding of a stable factorisation.
template <class T, class Exec>
::testing::AssertionResult product_is(const ts::Tensor<T, Exec>& a, ts::Op op,
                                      const ts::Tensor<T, Exec>& b,
                                      const ts::Tensor<T, Exec>& expected) {
  const auto product = ts::empty_like(expected);
  ts::gemm(a, b, product, {.op_a = op});
  const double tolerance = 8.0 * static_cast<double>(a.shape()[0] + a.shape()[1]) *
                           std::numeric_limits<ts::real_t<T>>::epsilon();
  return all_close(values_of(product), values_of(expected), tolerance);
}

template <class T, class Exec>
::testing::AssertionResult is_orthonormal(const ts::Tensor<T, Exec>& q) {
  return product_is(q, ts::Op::conj_transpose, q, ts::eye<T, Exec>(q.shape()[1]));
}

template <class T, class Exec>
ts::Tensor<T, Exec> with_diagonal(const ts::Shape& shape,
                                  const ts::Tensor<ts::real_t<T>, Exec>& values) {
  const auto matrix = ts::zeros<T, Exec>(shape);
  ts::diagonal(matrix).real().assign(values);
  return matrix;
}

TYPED_TEST(Factorizations, MultiplyBackToTheMatrix) {
  USING_TYPES;
  for (const ts::Shape& shape : {ts::Shape(1, 1), {7, 3}, {3, 7}, {60, 60}, {3, 0}, {0, 3}}) {
    for (const bool is_full : {false, true}) {
      SCOPED_TRACE(to_string(shape));
      const auto a = this->random(shape);
      const auto [q, r] = ts::qr(a, {.complete = is_full});
      EXPECT_EQ(q.shape()[1], is_full ? shape[0] : std::min(shape[0], shape[1]));
      EXPECT_TRUE(is_orthonormal(q));
      EXPECT_TRUE(product_is(q, ts::Op::none, r, a));

      const auto [u, s, vh] = ts::svd(a, {.full_matrices = is_full});
      EXPECT_EQ(u.shape(), q.shape());
      EXPECT_TRUE(is_orthonormal(u));
      EXPECT_TRUE(is_orthonormal(vh.transpose()));
      const auto middle = with_diagonal<T>({u.shape()[1], vh.shape()[0]}, s);
      EXPECT_TRUE(product_is(ts::matmul(u, middle), ts::Op::none, vh, a));
    }
  }
}

TYPED_TEST(Factorizations, FindEigenvectorsFromTheLowerTriangle) {
  USING_TYPES;
  const auto lower = this->tensor({2, 2}, {2, not_a_number, 1, 2});
  EXPECT_TRUE(this->near(ts::eigvalsh(lower), {1, 3}));
  EXPECT_TRUE(
      this->near(ts::cholesky(lower), {std::sqrt(2.0L), 0, std::sqrt(0.5L), std::sqrt(1.5L)}));

  const auto root = this->random({40, 40});
  const auto a = ts::empty_like(root);
  ts::gemm(root, root, a, {.alpha = 0.025, .op_a = ts::Op::conj_transpose});
  const auto [values, vectors] = ts::eigh(a);
  EXPECT_TRUE(is_orthonormal(vectors));
  EXPECT_TRUE(product_is(a, ts::Op::none, vectors,
                         ts::matmul(vectors, with_diagonal<T>(a.shape(), values))));
}

TYPED_SUITE(ThinPlateSpline, Doubles);

TYPED_TEST(ThinPlateSpline, IsFittedForABatchOfBendingCosts) {
  USING_TYPES;
  const auto x = this->tensor({3, 1}, {0, 1, 3});
  const auto kernel = this->tensor({3, 3}, {0, -1, -3, -1, 0, -2, -3, -2, 0});
  const auto affine = ts::concatenate({ts::ones<T, Exec>({3, 1}), x}, 1);
  const auto q = ts::concatenate({affine, kernel}, 1);
  const auto f = this->tensor({5, 1}, {0, 0.1, 0, 0, 0});
  const auto weights = slice(2, {});

  const auto h = ts::zeros<T, Exec>({2, 5, 5});
  h(whole, 1, 1).assign(0.1);
  h(whole, weights, weights).assign(this->tensor({2, 1, 1}, {0.1, 1}) * kernel);
  h += ts::matmul(q.transpose(), q);

  const auto basis = ts::eye<T, Exec>(5)(whole, slice({}, 3));
  basis(weights, weights).assign(ts::qr(affine, {.complete = true}).q(whole, weights));
  const auto mixed = ts::matmul(basis, this->tensor({3, 3}, {2, 1, 0, 0, 1, 3, 1, 0, 1}));
  for (const auto& n : {basis, mixed}) {
    const auto reduced = ts::matmul(n.transpose(), ts::matmul(h, n));
    const auto z = ts::matmul(n, ts::solve(reduced, n.transpose()));
    const auto fit = [&](const auto& targets) {
      return values_of(ts::matmul(ts::matmul(z, q.transpose()), targets) + ts::matmul(z, f));
    };
    EXPECT_TRUE(all_close(fit(x), {0, 1, 0, 0, 0, 0, 1, 0, 0, 0}, 1e-12));
    EXPECT_TRUE(all_close(fit(this->tensor({3, 1}, {0, 2, 3})),
                          {0.044536, 0.992699, -0.447798, 0.671696, -0.223899,  //
                           0.229611, 0.962359, -0.230866, 0.346299, -0.115433},
                          5e-7));
  }
}

}  // namespace
}  // namespace tests
