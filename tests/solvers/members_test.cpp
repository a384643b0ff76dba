#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Members, Doubles);

TYPED_TEST(Members, CanBeDefaultConstructedAndAssignedLater) {
  USING_TYPES;
  struct Problem {
    ts::TensorSpace<T, Exec> space;
    ts::Element<T, Exec> x;
    ts::Operator<T, Exec> op;
    ts::Functional<T, Exec> f;
    ts::CsrMatrix<T, Exec> matrix;
  } problem;
  EXPECT_EQ(problem.space.shape(), ts::Shape(0));
  EXPECT_EQ(ts::norm(problem.x), 0);
  EXPECT_EQ(problem.matrix.to_dense().shape(), ts::Shape(0, 0));
  EXPECT_TRUE(equals(problem.matrix.row_starts(), {0}));
  EXPECT_EQ(ts::matmul(problem.matrix, problem.x).size(), 0);
  EXPECT_ERROR(problem.op(problem.x), ValueError, "operator", "default-constructed");
  EXPECT_ERROR(problem.op + problem.op, ValueError, "default-constructed");
  EXPECT_ERROR(ts::lbfgs(problem.x, problem.f, {}), ValueError, "functional",
               "default-constructed");

  problem.space = ts::TensorSpace<T, Exec>({2});
  problem.x = problem.space.one();
  problem.op = ts::scaling(problem.space, 3);
  problem.f = ts::l1(problem.space);
  EXPECT_EQ(problem.f(problem.op(problem.x)), 6);
}

}  // namespace
}  // namespace tests
