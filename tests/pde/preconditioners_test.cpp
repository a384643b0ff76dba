#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Preconditioner, AllTypes);

/// The dense matrix of any linear operator, column by column.
template <class T, class Exec>
ts::Tensor<T, Exec> columns_of(const ts::Operator<T, Exec>& op) {
  const auto matrix = ts::empty<T, Exec>({op.range().size(), op.domain().size()});
  for (Index k = 0; k < op.domain().size(); ++k) {
    const auto unit = op.domain().zero();
    unit.tensor().reshape(-1)(k).assign(1);
    matrix(whole, k).assign(op(unit).tensor().reshape(-1));
  }
  return matrix;
}

TYPED_TEST(Preconditioner, FindsTheEntriesOfAnyLocalOperator) {
  USING_TYPES;
  const auto U = this->uneven(ts::uniform_grid<T, Exec>({5, 7}));
  const auto G = ts::gradient(U, {.pad = Pad::periodic});
  const auto E = ts::symmetrized_gradient(G.range(), {.pad = Pad::order2});
  const auto tgv = ts::block_operator<T, Exec>({{G, -ts::identity(G.range())}, {{}, E}});
  const auto wide = ts::stencil_operator(
      U, {{{-3, 2}, this->random({5, 7})}, {{0, 8}, this->number(1, 2)}, {{0, 0}, 4.0}},
      {Pad::reflect});
  const auto tiny = ts::uniform_grid<T, Exec>({2, 1, 4});
  const auto other = ts::uniform_grid<T, Exec>({7});
  int index = 0;
  for (const auto& op :
       {G, E, tgv, tgv.adjoint() * tgv, wide, G.adjoint() * G * wide,
        ts::laplacian(tiny, ts::periodic()), ts::laplacian(ts::power_space(other, 3), ts::robin(2)),
        ts::block_diagonal(wide, ts::laplacian(other))}) {
    SCOPED_TRACE(index++);
    const auto dense = columns_of(op);
    const auto sparse = ts::csr_from_operator(op);
    EXPECT_TRUE(this->near(sparse.to_dense(), values_of(dense), 64));
    EXPECT_EQ(sparse.nnz(), ts::count_nonzero(dense));
    if (op.domain() != op.range()) continue;
    EXPECT_TRUE(this->near(ts::jacobi(op).inverse()(op.domain().one()),
                           values_of(ts::diagonal(dense)), 64));
  }
  EXPECT_TRUE(
      equals(ts::csr_from_operator(ts::scaling(tiny, 2) + tiny.one()).values(), Exacts(8, 2)));
  EXPECT_ERROR(ts::jacobi(as_call(wide)), ValueError, "jacobi", "not local");
  EXPECT_ERROR(ts::jacobi(G), ShapeError, "jacobi");
  EXPECT_ERROR(ts::ilu0(G), ShapeError, "square");
  if constexpr (ts::is_complex<T>) {
    EXPECT_ERROR(ts::csr_from_operator(ts::real_part(U).adjoint() * ts::real_part(U)), ValueError,
                 "real numbers");
  }
}

TYPED_TEST(Preconditioner, IsWhatItsDefinitionSays) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({4, 5});
  const auto A = ts::csr_from_operator(ts::stencil_operator(U, {{{0, 0}, this->random({4, 5}) + 7},
                                                                {{0, 1}, this->random({4, 5})},
                                                                {{0, -1}, 0.5},
                                                                {{1, 0}, -1.0},
                                                                {{-1, 0}, this->random({4, 5})},
                                                                {{-1, 1}, 0.25}}));
  const auto dense = A.to_dense();

  // L U equals A wherever that has an entry.
  const auto product = ts::inv(columns_of(ts::ilu0(A)));
  EXPECT_TRUE(this->near(ts::where(dense != 0, product, 0), values_of(dense), 64));
  EXPECT_GT(ts::max(ts::abs(product - dense)), 0.01);

  const auto sweeps = ts::matmul(ts::tril(dense) / ts::diagonal(dense), ts::triu(dense));
  EXPECT_TRUE(
      this->near(ts::inv(columns_of(ts::symmetric_gauss_seidel(A))), values_of(sweeps), 64));

  const std::array all{ts::jacobi(A), ts::ilu0(A), ts::symmetric_gauss_seidel(A)};
  for (const auto& M : all) EXPECT_TRUE(ts::check_adjoint(M));
  EXPECT_TRUE(equals(A.to_dense(), values_of(dense)));
  const auto before = columns_of(all[0] + all[1] + all[2]);
  A.values().assign(1);
  EXPECT_TRUE(equals(columns_of(all[0] + all[1] + all[2]), values_of(before)));
}

TYPED_TEST(Preconditioner, NamesAZeroPivot) {
  USING_TYPES;
  const auto sparse = [&](std::initializer_list<T> values) {
    return ts::csr_from_dense(this->tensor({2, 2}, values));
  };
  const auto saddle = sparse({1, 1, 1, 0});
  EXPECT_ERROR(ts::jacobi(saddle), LinAlgError, "jacobi", "zero pivot", "row 1");
  EXPECT_ERROR(ts::symmetric_gauss_seidel(saddle), LinAlgError, "zero pivot", "row 1");
  EXPECT_TRUE(equals(columns_of(ts::ilu0(saddle)), {0, 1, 1, -1}));
  EXPECT_ERROR(ts::ilu0(sparse({0, 1, 1, 0})), LinAlgError, "ilu0", "zero pivot", "row 0");
  EXPECT_ERROR(ts::ilu0(sparse({3, 1, 1, this->number(1.0 / 3)})), LinAlgError, "zero pivot",
               "row 1");
  EXPECT_ERROR(ts::ilu0(sparse({1, not_a_number, 1, 1})), LinAlgError, "NaN", "row 1");
  EXPECT_ERROR(ts::jacobi(ts::partial_derivative(Space({5}), 0, {ts::Differencing::central})),
               LinAlgError, "zero pivot");
  EXPECT_EQ(ts::ilu0(ts::CsrMatrix<T, Exec>())(Space({0}).zero()).size(), 0);
}

}  // namespace
}  // namespace tests
