// Counting sort, medians, and looking values up in a table.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Grouping, Doubles);

TYPED_TEST(Grouping, CountingSortIsStable) {
  USING_TYPES;
  const auto few = this->template of<int>({5}, {2, 0, 2, 1, 0});
  const auto [counts, starts, order] = ts::counting_sort(few, 4);
  EXPECT_TRUE(equals(counts, {2, 1, 2, 0}));
  EXPECT_TRUE(equals(starts, {0, 2, 3, 5}));
  EXPECT_TRUE(equals(order, {1, 4, 3, 0, 2}));

  for (const Index buckets : {1, 256, 1001}) {
    const auto keys = ts::Generator(1).integers<Index, Exec>(0, buckets, 40001);
    auto expected = ts::arange<Index, Exec>(keys.size()).to_vector();
    const auto values = keys.to_vector();
    std::ranges::stable_sort(expected, {}, [&](Index k) { return values[k]; });
    EXPECT_EQ(ts::counting_sort(keys, buckets).order.to_vector(), expected);
  }
  EXPECT_TRUE(equals(ts::counting_sort(few(slice(0, 0)), 2).starts, {0, 0}));
  EXPECT_ERROR(ts::counting_sort(few, 2), IndexError, "0 to 1", "2");
}

TYPED_TEST(Grouping, InterpFollowsThePolyline) {
  const auto nodes = this->tensor({4}, {0, 1, 1, 5});
  const auto values = this->tensor({4}, {2, 4, 8, 0});
  const auto x = this->tensor({2, 4}, {-infinity, 0, 0.25, 1, 2, 5, 7, not_a_number});
  EXPECT_TRUE(equals(ts::interp(x, nodes, values), {2, 2, 2.5, 8, 6, 0, 0, not_a_number}));
  EXPECT_TRUE(equals(ts::interp(x(0), nodes(slice(0, 1)), values(slice(0, 1))), {2, 2, 2, 2}));
  EXPECT_ERROR(ts::interp(x, values, nodes), ValueError, "ascending");
  EXPECT_ERROR(ts::interp(x, nodes, values(slice(1, {}))), ShapeError, "(4,)", "(3,)");
}

TYPED_TEST(Grouping, InterpolationIsLinearAlongEachAxis) {
  const auto table = this->tensor({3, 2}, {1, 3, 2, 8, infinity, 0}).transpose();
  const auto rows = this->tensor({6}, {0.5, 0.25, -7, 1, infinity, not_a_number});
  const auto columns = this->tensor({6}, {0.5, 1, 0.5, 1.75, 9, 0});
  EXPECT_TRUE(equals(ts::interpolate(table, rows, columns), {3.5, 3.5, 1.5, 2, 0, not_a_number}));
  EXPECT_TRUE(equals(ts::interpolate(this->template of<int>({1, 2}, {0, 3}), 0, columns),
                     {1.5, 3, 1.5, 3, 3, 0}));
  EXPECT_ERROR(ts::interpolate(table, rows), ShapeError, "interpolate", "(2, 3)");
}

TYPED_TEST(Grouping, AMedianAlongAnAxisCanBeRecorded) {
  USING_TYPES;
  const auto x = ts::tensor<double, Exec>({2, 3}, {5, 1, 3, 2, 8, 4});
  const auto medians = ts::zeros<double, Exec>(2);
  ts::record<Exec>([=] { medians.assign(ts::median(x, 1)); }).replay();
  EXPECT_TRUE(equals(medians, {3, 4}));
}

TYPED_TEST(Grouping, TheMedianIsTheMiddleOrTheMeanOfTwo) {
  const auto a =
      this->tensor({3, 4}, {7, 1, 4, 2, 0, infinity, 9, infinity, 5, not_a_number, 6, 3});
  EXPECT_TRUE(equals(ts::median(a, 0), {5, not_a_number, 6, 3}));
  EXPECT_TRUE(equals(ts::median(a, -1), {3, infinity, not_a_number}));
  EXPECT_EQ(ts::median(this->template of<int>({2, 2}, {4, 1, 9, 3})), 3.5);
  EXPECT_ERROR(ts::median(a(slice(0, 0))), ValueError, "median");
}

}  // namespace
}  // namespace tests
