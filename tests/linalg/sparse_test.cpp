#include "product_oracle.hpp"

namespace tests {
namespace {

TYPED_SUITE(Sparse, AllTypes);

/// [1 0 2; 0 0 0; 0 3 4]
template <class C>
auto worked_csr(const Typed<C>& test) {
  return ts::csr_from_arrays({3, 3}, test.template of<Index>({4}, {0, 2, 2, 4}),
                             test.template of<Index>({4}, {0, 2, 1, 2}),
                             test.tensor({4}, {1, 2, 3, 4}));
}

TYPED_TEST(Sparse, GivesTheWorkedAnswers) {
  USING_TYPES;
  const auto w = worked_csr(*this);
  const auto y = ts::full<T, Exec>(3, not_a_number);
  ts::gemv(w, this->tensor({3}, {1, 2, 3}), y, {.alpha = 2});
  EXPECT_TRUE(equals(y, {14, 0, 36}));
  for (const ts::Order order : {ts::Order::c, ts::Order::fortran}) {
    const auto dense = ts::full<T, Exec>({3, 3}, not_a_number, order);
    w.to_dense(dense);
    EXPECT_TRUE(equals(dense, {1, 0, 2, 0, 0, 0, 0, 3, 4}));
    EXPECT_TRUE(w.to_dense(order).is_contiguous(order));
  }
  EXPECT_TRUE(equals(w.transpose().to_dense(), {1, 0, 0, 0, 0, 3, 2, 0, 4}));
  EXPECT_TRUE(equals(w.template to<Kokkos::DefaultHostExecutionSpace>().to_dense()(2), {0, 3, 4}));
}

TYPED_TEST(Sparse, SortsTripletsAndAddsRepeats) {
  const auto w = ts::csr_from_triplets({4, 3}, this->template of<Index>({6}, {2, 0, 2, 0, 2, 0}),
                                       this->template of<Index>({6}, {1, 2, 0, 0, 1, 2}),
                                       ts::flip(this->tensor({6}, {-2, 5, 4, 3, 2, 1})));
  EXPECT_TRUE(equals(w.row_starts(), {0, 2, 2, 4, 4}));
  EXPECT_TRUE(equals(w.column_indices(), {0, 2, 0, 1}));
  EXPECT_TRUE(equals(w.values(), {4, 0, 3, 6}));
}

TYPED_TEST(Sparse, MultipliesFromEitherSideWithAnyOperation) {
  USING_TYPES;
  for (const auto& [m, k, n] :
       {std::array<Index, 3>{1, 1, 1}, {9, 7, 1}, {1, 5, 4}, {11, 6, 19}, {4, 0, 2}, {0, 3, 2}}) {
    for (const auto& [op_w, op_x] : operation_pairs()) {
      const auto dense = this->random(before(op_w, {m, k}), 1);  // about half are 0
      const auto w = ts::csr_from_dense(dense);
      for (const auto& x : layouts(*this, before(op_x, {k, n}))) {
        ASSERT_TRUE(multiplies_into_any_layout(*this, w, dense, x, x, op_w, op_x));
      }
      for (const auto& x : layouts(*this, before(op_x, {n, m}))) {
        ASSERT_TRUE(multiplies_into_any_layout(*this, x, x, w, dense, op_x, op_w));
      }
    }
  }
}

// On a GPU the width of the band chooses how many lanes take a row, or else the vendor's routine.
TYPED_TEST(Sparse, MultipliesVectorsByBandsOfAnyWidth) {
  USING_TYPES;
  for (const Index width : {1, 2, 3, 7, 9, 17, 30, 33, 64, 65}) {
    const auto dense =
        ts::eval(ts::tril(ts::triu(this->random({131, 140}, 1) + T(2), -3), width - 4));
    const auto w = ts::csr_from_dense(dense);
    for (const ts::Op op : {ts::Op::none, ts::Op::transpose, ts::Op::conj_transpose}) {
      const auto x = this->random(op == ts::Op::none ? 140 : 131, 3);
      for (const T beta : {T(0), T(1), T(-2)}) {
        const auto expected = this->random(271 - x.size(), 3);
        const auto y = expected.copy();
        if (beta == T(0)) y.assign(not_a_number);
        ts::gemv(dense, x, expected, {.alpha = 2, .beta = beta, .op = op});
        ts::gemv(w, x, y, {.alpha = 2, .beta = beta, .op = op});
        ASSERT_TRUE(equals(y, values_of(expected))) << width;
      }
    }
  }
}

TYPED_TEST(Sparse, BroadcastsAsADenseMatrixDoes) {
  const auto dense = this->random({5, 4}, 1);
  const auto w = ts::csr_from_dense(dense);
  for (const ts::Shape& shape : {ts::Shape(4), {3, 4, 2}, {2, 3, 4, 1}, {4, 70000}}) {
    const auto x = this->random(shape, 3);
    EXPECT_TRUE(equals(ts::matmul(w, x), values_of(ts::matmul(dense, x)))) << shape;
  }
  for (const ts::Shape& shape : {ts::Shape(5), {3, 2, 5}, {70000, 5}}) {
    const auto x = this->random(shape, 3);
    EXPECT_TRUE(equals(ts::matmul(x, w), values_of(ts::matmul(x, dense)))) << shape;
    const ts::Op op = ts::Op::conj_transpose;
    EXPECT_TRUE(equals(ts::matvec(w, x, op), values_of(ts::matvec(dense, x, op)))) << shape;
  }
}

TYPED_TEST(Sparse, MayStoreNothing) {
  USING_TYPES;
  const ts::CsrMatrix<T, Exec> nothing({2, 3});
  EXPECT_EQ(nothing.nnz(), 0);
  EXPECT_TRUE(equals(nothing.row_starts(), {0, 0, 0}));
  EXPECT_TRUE(equals(nothing.transpose().to_dense(), Exacts(6)));
  const auto y = this->tensor({2}, {1, 2});
  ts::gemv(nothing, this->random(3), y, {.beta = 3});
  EXPECT_TRUE(equals(y, {3, 6}));
}

TYPED_SUITE(SparseEntries, Doubles);

struct Labelled {
  KOKKOS_FUNCTION double operator()(double value, Index row, Index column) const {
    return 100 * value + static_cast<double>(10 * row + column);
  }
};

TYPED_TEST(SparseEntries, AreMappedInPlaceOrIntoANewMatrix) {
  USING_TYPES;
  const auto w = worked_csr(*this);
  EXPECT_TRUE(equals(w.map(Labelled{}).values(), {100, 202, 321, 422}));

  const auto pre = ts::flip(this->tensor({3}, {3, 2, 1}));
  const auto post = this->tensor({3}, {2, 1, 0.5});
  w.values() += 0.1 * w.at_rows(post) * w.at_columns(pre);
  EXPECT_TRUE(this->near(w.values(), {1.2L, 2.6L, 3.1L, 4.15L}));
  const auto sums = ts::matmul(w, ts::ones<T, Exec>(3));
  EXPECT_TRUE(this->near(sums, {3.8L, 0, 7.25L}));
  w.values() /= w.at_rows(sums);
  EXPECT_TRUE(this->near(ts::matmul(w, ts::ones<T, Exec>(3)), {1, 0, 1}));
}

TYPED_TEST(SparseEntries, MeetComplexVectors) {
  const auto x = this->template of<ts::complex<double>>({3}, {{0, 1}, 2, 3});
  EXPECT_TRUE(equals(ts::matmul(worked_csr(*this), x), {{6, 1}, 0, 18}));
}

TYPED_TEST(SparseEntries, GiveTheSecondDifferenceOfALongVector) {
  USING_TYPES;
  constexpr Index n = 200000;
  std::vector<std::int32_t> rows;
  std::vector<std::int32_t> columns;
  std::vector<T> values;
  for (const int offset : {1, 0, -1, 0}) {
    for (int row = n - 2; row > 0; --row) {
      rows.push_back(row);
      columns.push_back(row + offset);
      values.push_back(offset == 0 ? -1 : 1);
    }
  }
  const ts::Shape count(values.size());
  const auto w = ts::csr_from_triplets({n, n}, ts::tensor<std::int32_t, Exec>(count, rows),
                                       ts::tensor<std::int32_t, Exec>(count, columns),
                                       ts::tensor<T, Exec>(count, values));
  EXPECT_EQ(w.nnz(), 3 * (n - 2));
  const auto x = this->counting(n);
  x *= x;
  Exacts expected(n, 2);
  expected.front() = expected.back() = 0;
  EXPECT_TRUE(equals(ts::matmul(w, x), expected));
  EXPECT_TRUE(equals(ts::matmul(x, w.transpose()), expected));
}

TYPED_TEST(SparseEntries, AreChecked) {
  USING_TYPES;
  const auto values = this->tensor({3}, {1, 2, 3});
  const auto list = [](std::initializer_list<Index> numbers) {
    return ts::tensor<Index, Exec>(numbers.size(), numbers);
  };
  const auto columns = list({0, 1, 0});
  const auto from_starts = [&](std::initializer_list<Index> starts) {
    return ts::csr_from_arrays({3, 2}, list(starts), columns, values);
  };
  EXPECT_TRUE(equals(from_starts({0, 1, 1, 3}).values(), {1, 3, 2}));
  EXPECT_ERROR(from_starts({0, 1, 3}), ShapeError, "3 rows need 4 row starts");
  EXPECT_ERROR(from_starts({1, 1, 2, 3}), ValueError, "from 0 to 3", "from 1 to 3");
  EXPECT_ERROR(from_starts({0, 1, 2, 4}), ValueError, "from 0 to 4");
  EXPECT_ERROR(from_starts({0, 9, 1, 3}), ValueError, "row 1 ends before it starts");
  EXPECT_ERROR(ts::csr_from_arrays({1, 1}, list({0, 3}), columns, values), IndexError, "column 1");
  EXPECT_ERROR(ts::csr_from_triplets({2, 2}, list({0, -1, 0}), columns, values), IndexError,
               "row -1", "(2, 2)");
  EXPECT_ERROR(ts::csr_from_triplets({2, 2}, list({0}), columns, values), ShapeError, "(1,)");
  EXPECT_ERROR(ts::csr_from_dense(values), ShapeError, "(3,)");
  EXPECT_ERROR((ts::CsrMatrix<T, Exec>({1, Index{1} << 31})), ShapeError, "32-bit");

  const auto w = worked_csr(*this);
  EXPECT_ERROR(ts::matmul(w, w.values()), ShapeError, "inner sizes", "(3, 3)", "(4,)");
  EXPECT_ERROR(ts::gemv(w, values, values), ValueError, "shares memory");
  EXPECT_ERROR(ts::gemv(w, values, w.values()(slice(1, {}))), ValueError, "shares memory");
  EXPECT_ERROR(w.at_rows(w.values()), ShapeError, "at_rows", "(3,)", "(4,)");
  EXPECT_ERROR(w.with_values(values), ShapeError, "with_values");
  EXPECT_ERROR(w.to_dense(values), ShapeError, "to_dense");
}

}  // namespace
}  // namespace tests
