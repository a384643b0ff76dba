#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Matmul, AllTypes);

TYPED_TEST(Matmul, TreatsVectorsAsNumPyDoes) {
  const auto a = this->tensor({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_TRUE(equals(ts::matmul(a, a.transpose()), {14, 32, 32, 77}));
  EXPECT_TRUE(equals(ts::matmul(a, a(0)), {14, 32}));
  EXPECT_TRUE(equals(ts::matmul(a(whole, 0), a), {17, 22, 27}));
  EXPECT_TRUE(equals(ts::matmul(a(0), a(1)), {32}));
  EXPECT_EQ(ts::matmul(a, a(0)).shape(), ts::Shape(2));
  EXPECT_EQ(ts::matmul(a(0), a(1)).shape(), ts::Shape{});
}

TYPED_TEST(Matmul, TakesAnyLayout) {
  const auto layouts = [&](Index rows, Index columns) {
    return std::array{this->random({rows, columns}), this->random({columns, rows}).transpose(),
                      this->random({rows + 1, columns + 3})(slice(1, {}), slice(1, -2)),
                      this->random({rows, 2 * columns})(slice({}, {}, -1), slice({}, {}, 2))};
  };
  for (const auto& [m, k, n] :
       {std::array<Index, 3>{1, 1, 1}, {5, 1, 3}, {3, 7, 1}, {33, 17, 31}, {4, 0, 2}, {0, 3, 2}}) {
    for (const auto& a : layouts(m, k)) {
      for (const auto& b : layouts(k, n)) {
        const Exacts left = values_of(a);
        const Exacts right = values_of(b);
        Exacts expected(m * n);
        for (Index at = 0; at < m * n; ++at) {
          for (Index j = 0; j < k; ++j)
            expected[at] += left[at / n * k + j] * right[j * n + at % n];
        }
        for (const auto& out : layouts(m, n)) {
          out.assign(not_a_number);
          ts::matmul(a, b, out);
          ASSERT_TRUE(this->near(out, expected)) << a.shape() << " by " << b.shape();
        }
      }
    }
  }
}

TYPED_TEST(Matmul, CopiesNoTransposedOrSlicedOperand) {
  USING_TYPES;
  const auto a = this->random({40, 50});
  const auto out = ts::empty<T, Exec>({45, 40});
  ts::reset_peak_memory<Exec>();
  ts::matmul(a(whole, slice(5, {})).transpose(), a(whole, slice({}, 40)), out);
  EXPECT_EQ(ts::memory_usage<Exec>().peak_bytes, ts::memory_usage<Exec>().current_bytes);
}

TYPED_TEST(Matmul, RefusesWhatDoesNotFit) {
  const auto a = this->random({2, 3});
  const auto square = this->random({3, 3});
  EXPECT_ERROR(ts::matmul(a, a), ShapeError, "inner sizes", "(2, 3)");
  EXPECT_ERROR(ts::matmul(a(0, 0), a), ShapeError, "()");
  EXPECT_ERROR(ts::matmul(a, square, square), ShapeError, "(2, 3)", "(3, 3)");
  EXPECT_ERROR(ts::matmul(a, square, a), ValueError, "shares memory");
}

}  // namespace
}  // namespace tests
