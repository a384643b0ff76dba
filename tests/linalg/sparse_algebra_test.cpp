#include <random>

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(SparseAlgebra, AllTypes);

/// About a `share` of the entries are not 0, and their sums and products are exact.
template <class C>
auto scattered(Typed<C>& test, const ts::Shape& shape, double share) {
  std::vector<typename C::T> values = test.random(shape, 4).to_vector();
  const std::vector<double> draws = test.random_weights(shape.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (draws[k] > 0.25 + 3.75 * share) values[k] = 0;
  }
  return ts::tensor<typename C::T, typename C::Exec>(shape, values);
}

template <class Matrix>
bool has_sorted_rows(const Matrix& matrix) {
  const auto starts = matrix.row_starts().to_vector();
  const auto columns = matrix.column_indices().to_vector();
  for (std::size_t row = 0; row + 1 < starts.size(); ++row) {
    for (auto k = starts[row] + 1; k < starts[row + 1]; ++k) {
      if (columns[k - 1] >= columns[k]) return false;
    }
  }
  return true;
}

TYPED_TEST(SparseAlgebra, AgreesWithDenseMatrices) {
  USING_TYPES;
  for (const auto& [n, share] : {std::pair<Index, double>(0, 1),
                                 {1, 1},
                                 {3, 0},
                                 {5, 0.1},
                                 {9, 0.4},
                                 {70, 0.05},
                                 {90, 0.9}}) {
    SCOPED_TRACE(n);
    const auto a = scattered(*this, {n, n + 2}, share);
    const auto b = scattered(*this, {n, n + 2}, 0.3);
    const auto c = scattered(*this, {n + 2, 2 * n}, share);
    const auto A = ts::csr_from_dense(a);
    const auto B = ts::csr_from_dense(b);
    const auto check = [](const ts::CsrMatrix<T, Exec>& sparse, const ts::Tensor<T, Exec>& dense) {
      EXPECT_EQ(sparse.shape(), dense.shape());
      EXPECT_TRUE(equals(sparse.to_dense(), values_of(dense)));
      EXPECT_TRUE(has_sorted_rows(sparse));
    };
    check(A + B, ts::eval(a + b));
    check(A - B, ts::eval(a - b));
    check(B - A, ts::eval(b - a));
    check(-A + A * 2.0 - A / 2, ts::eval(a / 2));
    check(ts::matmul(A, ts::csr_from_dense(c)), ts::matmul(a, c));
    for (const ts::Slice which : {slice(1, 4), slice({}, {}, -2), slice(2, 2), whole})
      check(A.rows(which), a(which));
    for (const Index offset : {0, 2, -1, 500})
      EXPECT_TRUE(equals(A.diagonal(offset), values_of(ts::diagonal(a, offset))));
  }
  const auto row = ts::csr_from_dense(this->tensor({1, 2}, {1, 0}));
  EXPECT_EQ(ts::matmul(row, ts::csr_from_dense(this->tensor({2, 1}, {0, 1}))).nnz(), 0);
  EXPECT_ERROR(ts::matmul(row, row), ShapeError, "matmul");
  EXPECT_ERROR(row + row.transpose(), ShapeError, "A + B", "(2, 1)");
}

// A GPU fills hash tables, whose size and place depend on the lengths of the rows.
TYPED_TEST(SparseAlgebra, MultipliesLargeMatricesWithUnevenRows) {
  USING_TYPES;
  for (const auto& [n, usual] : {std::pair(30000, 5), {3000, 40}}) {
    std::mt19937 random(1);
    std::vector<int> rows;
    std::vector<int> columns;
    for (int row = 0; row < n; ++row) {
      for (int k = row % 1000 == 7 ? n / 10 : usual; k > 0; --k) {
        rows.push_back(row);
        columns.push_back(static_cast<int>((row + random() % (k < 20 ? 50 : n)) % n));
      }
    }
    const auto A =
        ts::csr_from_triplets<Exec>({n, n}, rows, columns, std::vector<T>(rows.size(), 1));
    const auto x = this->random(n, 4);
    const auto square = ts::matmul(A, A);
    EXPECT_TRUE(has_sorted_rows(square));
    EXPECT_TRUE(equals(ts::matmul(square, x), values_of(ts::matmul(A, ts::matmul(A, x)))));
  }
}

TYPED_TEST(SparseAlgebra, StartsFromHostVectors) {
  USING_TYPES;
  const std::vector<T> values{1, 2, 4};
  const auto A = ts::csr_from_triplets<Exec>({2, 2}, std::vector{1, 0, 1},
                                             std::vector<std::size_t>{0, 1, 0}, values);
  EXPECT_TRUE(equals(A.to_dense(), {0, 2, 5, 0}));
  EXPECT_TRUE(
      equals(ts::csr_from_arrays<Exec>({2, 2}, std::vector{0, 1, 3}, std::vector{1, 0, 1}, values)
                 .to_dense(),
             {0, 1, 2, 4}));
  EXPECT_TRUE(equals((A + ts::csr_from_diagonal(this->template of<float>({2}, {7, 8}))).to_dense(),
                     {7, 2, 5, 8}));
  EXPECT_ERROR(
      ts::csr_from_triplets<Exec>({2, 2}, std::vector{0, 0, 2}, std::vector{0, 0, 0}, values),
      IndexError, "row 2");
}

TYPED_TEST(SparseAlgebra, SolvesWithEitherTriangle) {
  USING_TYPES;
  const Index n = 40;
  const auto a = ts::eval(scattered(*this, {n, n}, 0.1) / 4);
  ts::diagonal(a).assign(this->random(n) + 3);
  const auto A = ts::csr_from_dense(a);
  for (const auto& b : {this->random(n), this->random({3, n}).transpose()}) {
    for (const ts::Op op : {ts::Op::none, ts::Op::transpose, ts::Op::conj_transpose}) {
      for (const int kind : {0, 1, 2, 3}) {
        const ts::TriangularOptions options{kind / 2 == 1, kind % 2 == 1, op};
        EXPECT_TRUE(this->near(ts::solve_triangular(A, b, options),
                               values_of(ts::solve_triangular(a, b, options))));
      }
    }
  }
  const auto hollow = ts::csr_from_dense(this->tensor({2, 2}, {1, 3, 0, 0}));
  const auto b = this->tensor({2}, {7, 2});
  EXPECT_TRUE(equals(ts::solve_triangular(hollow, b, {.unit_diagonal = true}), {1, 2}));
  EXPECT_ERROR(ts::solve_triangular(hollow, b), LinAlgError, "zero pivot", "row 1");
  EXPECT_ERROR(ts::solve_triangular(A, b), ShapeError, "(40, 40)");
}

}  // namespace
}  // namespace tests
