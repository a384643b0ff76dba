// Index arrays, masks, and the methods of binary functions, through the public spellings.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Indexing, DefaultBackend);

TYPED_TEST(Indexing, ArraysAndMasksGiveCopies) {
  const auto x = this->counting({3, 4});
  const auto rows = TestFixture::template of<int>({2, 1}, {2, -3});
  auto corners = x(rows, std::vector{0, 3});
  EXPECT_EQ(corners.shape(), ts::Shape(2, 2));
  EXPECT_TRUE(equals(corners, {8, 11, 0, 3}));
  corners.assign(0);
  corners += 1;
  EXPECT_TRUE(equals(x(x > 8), {9, 10, 11}));
  EXPECT_TRUE(equals(x(ts::nonzero(x > 6)), {7, 8, 9, 10, 11}));
  EXPECT_TRUE(equals(ts::take(x, ts::Shape{2, 3}), {2, 3}));
  corners = x(0);
  EXPECT_TRUE(equals(corners, {0, 1, 2, 3}));
}

using FloatPicks = ts::Picked<float, Kokkos::DefaultExecutionSpace>;
static_assert(!std::is_assignable_v<FloatPicks, FloatPicks>,
              "a.at(i) = b.at(j) would write nothing");

TYPED_TEST(Indexing, AtWrites) {
  const auto x = this->counting(5);
  x.at(x < 2).assign(-1);
  x.at(std::vector{4, 4, 2}).assign(this->tensor(3, {7, 8, 9}));
  EXPECT_TRUE(equals(x, {-1, -1, 9, 3, 8}));
  x.at(std::vector{0, 0}) += 3;  // once, as in NumPy
  x.at(std::vector{3, 2, 1}).assign(x(slice(1, 4)));
  EXPECT_TRUE(equals(x, {2, 3, 9, -1, 8}));
}

TYPED_TEST(Indexing, AnIndexOutOfRangeThrowsAndWritesNothing) {
  const auto x = this->counting(3);
  const auto wrong = TestFixture::template of<int>(3, {0, 3, 1});
  EXPECT_ERROR(x(wrong), IndexError, "index 3", "(3,)");
  EXPECT_ERROR(x.at(-wrong - 1).assign(9), IndexError, "index -4");
  EXPECT_ERROR(ts::add.at(x, wrong, 9), IndexError, "index 3");
  EXPECT_ERROR(x(TestFixture::template of<std::uint64_t>(1, {~std::uint64_t{0}})), IndexError,
               "out of range");
  EXPECT_ERROR(x(this->counting(2) > 0), IndexError, "mask of shape (2,)", "(3,)");
  EXPECT_ERROR(x.at(x > 0).assign(this->counting(3)), ShapeError, "(2,)", "(3,)");
  EXPECT_TRUE(equals(x, {0, 1, 2}));
}

TYPED_TEST(Indexing, IndicesAreACopyThatServesAnyExtent) {
  const auto given = TestFixture::template of<Index>(2, {-1, 2});
  const ts::Indices indices(given);
  given.assign(100);
  EXPECT_TRUE(equals(this->counting(3)(indices), {2, 2}));
  EXPECT_TRUE(equals(ts::take(this->counting({1, 5}), indices, 1), {4, 2}));
  EXPECT_ERROR(this->counting(2)(indices), IndexError, "index 2");
  EXPECT_TRUE(equals(this->counting(3)(ts::Indices<>{1, 0}), {1, 0}));
}

TYPED_TEST(Indexing, MethodsGiveTheirTextbookValues) {
  const auto x = this->tensor(4, {1, 2, 3, 4});
  EXPECT_EQ(ts::subtract.reduce(x(slice(0, 3))).item(), -4);
  EXPECT_TRUE(equals(ts::subtract.accumulate(x(slice(0, 3))), {1, -1, -4}));
  EXPECT_TRUE(equals(ts::multiply.outer(x(slice(0, 2)), x(slice(2, 4))), {3, 4, 6, 8}));
  EXPECT_TRUE(equals(ts::add.reduceat(x, {0, 2, 1}), {3, 3, 9}));
  EXPECT_ERROR(ts::add.reduceat(x, std::vector{0, -1}), IndexError, "index -1");

  const auto counts = ts::zeros_like(this->counting({2, 3}));
  ts::add.at(counts(0), {0, 0, 2}, 1);
  ts::add.at(counts.at(std::vector{1, 1}, std::vector{1, 1}), 2);
  EXPECT_TRUE(equals(counts, {2, 0, 1, 0, 4, 0}));
}

TYPED_TEST(Indexing, ACountingSortComposes) {
  const auto keys = TestFixture::template of<int>(5, {2, 0, 2, 1, 0});
  const auto counts = ts::bincount(keys, 4);
  EXPECT_TRUE(equals(counts, {2, 1, 2, 0}));
  EXPECT_TRUE(equals(ts::cumsum(counts, 0, ts::Scan::exclusive), {0, 2, 3, 5}));
  EXPECT_TRUE(equals(ts::argsort(keys), {1, 4, 3, 0, 2}));
  const auto [in_bins, edges] = ts::histogram(keys, 2, {{1, 3}});
  EXPECT_TRUE(equals(in_bins, {1, 2}));
  EXPECT_TRUE(equals(edges, {1, 2, 3}));
}

}  // namespace
}  // namespace tests
