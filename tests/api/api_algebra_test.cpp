#include "promise.hpp"

namespace promise {
namespace {

TEST(ApiAlgebra, Products) {
  const auto a = square();
  const auto x = list({3, 4});
  EXPECT_EQ(ts::dot(x, x), 25);
  EXPECT_EQ(ts::vdot(x, x), 25);
  EXPECT_DOUBLE_EQ(ts::nrm2(x), 5);
  EXPECT_TRUE(has(ts::matmul(a, a), {7, 10, 15, 22}));
  EXPECT_TRUE(has(ts::matvec(a, x, ts::Op::conj_transpose), {15, 22}));

  const auto c = a.copy();
  ts::gemm(a, a, c,
           ts::GemmOptions<double>{
               .alpha = 1, .beta = -1, .op_a = ts::Op::transpose, .op_b = ts::Op::none});
  EXPECT_TRUE(has(c, {9, 12, 11, 16}));
  const auto y = x.copy();
  ts::gemv(a, x, y, ts::GemvOptions<double>{.alpha = 2, .beta = 0, .op = ts::Op::none});
  ts::scal(0.5, y);
  ts::axpy(-1, x, y);
  EXPECT_TRUE(has(y, {8, 21}));

  EXPECT_TRUE(has(ts::eval(ts::scale_axis(a, x, 0)), {3, 6, 12, 16}));
  EXPECT_TRUE(has(ts::eval(ts::tril(a)), {1, 0, 3, 4}));
  EXPECT_TRUE(has(ts::eval(ts::triu(a, 1)), {0, 2, 0, 0}));
}

TEST(ApiAlgebra, Factorisations) {
  const auto a = list({5, 4, 4, 5}).reshape({2, 2});
  EXPECT_TRUE(
      has(ts::solve(a, list({9, 9}), ts::SolveOptions{.allow_near_singular = false}), {1, 1}));
  EXPECT_TRUE(has(ts::inv(square()), {-2, 1, 1.5, -0.5}));
  EXPECT_TRUE(has(ts::cholesky(list({4, 2, 2, 2}).reshape({2, 2})), {2, 0, 1, 1}));
  EXPECT_TRUE(has(ts::svdvals(a), {9, 1}));
  EXPECT_TRUE(has(ts::eigvalsh(a), {1, 9}));

  const ts::QrResult<double> qr = ts::qr(a, ts::QrOptions{.complete = true});
  EXPECT_TRUE(has(ts::matmul(qr.q, qr.r), {5, 4, 4, 5}));
  const ts::SvdResult<double> svd = ts::svd(a, ts::SvdOptions{.full_matrices = false});
  EXPECT_TRUE(has(ts::matmul(svd.u * svd.s, svd.vh), {5, 4, 4, 5}));
  const ts::EighResult<double> eigh = ts::eigh(a);
  EXPECT_TRUE(has(ts::matmul(eigh.eigenvectors * eigh.eigenvalues, eigh.eigenvectors.transpose()),
                  {5, 4, 4, 5}));
}

struct PlusRow {
  KOKKOS_FUNCTION double operator()(double value, ts::Index row, ts::Index /*column*/) const {
    return value + static_cast<double>(row);
  }
};

TEST(ApiAlgebra, SparseMatrices) {
  const ts::Indices<> columns{1, 0};
  const ts::CsrMatrix<double> m =
      ts::csr_from_triplets({2, 2}, ts::Indices<>{0, 1}, columns, list({2, 3}));
  EXPECT_EQ(m.nnz(), 2);
  EXPECT_TRUE(has(m.to_dense(), {0, 2, 3, 0}));
  EXPECT_TRUE(has(ts::eval(m.row_indices()), {0, 1}));
  EXPECT_TRUE(has(ts::csr_from_arrays(m.shape(), m.row_starts(), m.column_indices(), m.values())
                      .transpose()
                      .values(),
                  {3, 2}));
  EXPECT_TRUE(
      has(m.with_values(m.at_rows(list({1, 2})) * m.at_columns(list({3, 4}))).values(), {4, 6}));
  EXPECT_TRUE(has(m.map(PlusRow{}).to<ts::Host>().values(), {2, 4}));
  EXPECT_TRUE(has(ts::matmul(ts::csr_from_dense(square()), list({1, 1})), {3, 7}));
}

TEST(ApiAlgebra, Transforms) {
  const auto a = square();
  const ts::FftOptions along{
      .n = 2, .axis = -1, .norm = ts::FftNorm::backward, .overwrite_input = false};
  const ts::FftnOptions over{
      .s = {2, 2}, .axes = ts::Axes{0, 1}, .norm = ts::FftNorm::ortho, .overwrite_input = false};
  EXPECT_TRUE(has(ts::fft(a, along).real(), {3, -1, 7, -1}));
  EXPECT_TRUE(has(ts::fftn(a, over).real(), {5, -1, -2, 0}));
  EXPECT_TRUE(has(ts::rfft(a, {.norm = ts::FftNorm::forward}).real(), {1.5, -0.5, 3.5, -0.5}));
  for (const ts::Tensor<double>& back :
       {ts::ifft(ts::fft(a)).real(), ts::ifft2(ts::fft2(a)).real(), ts::ifftn(ts::fftn(a)).real(),
        ts::irfft(ts::rfft(a)), ts::irfft2(ts::rfft2(a)), ts::irfftn(ts::rfftn(a)),
        ts::ifftshift(ts::fftshift(a))}) {
    EXPECT_TRUE(has(back, {1, 2, 3, 4}));
  }
  EXPECT_TRUE(has(ts::fftfreq<double>(4, 0.25), {0, 1, -2, -1}));
  EXPECT_TRUE(has(ts::rfftfreq<double>(4, 0.25), {0, 1, 2}));
}

}  // namespace
}  // namespace promise
