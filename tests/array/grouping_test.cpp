// Connected components, counting sort, medians, and looking values up in a table.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Grouping, Doubles);

/// By flooding from each entry in turn.
std::vector<Index> labels_by_flooding(const std::vector<bool>& mask, const ts::Shape& shape,
                                      bool has_corners) {
  std::vector<Index> labels(mask.size(), -1);
  const auto directions = static_cast<int>(std::pow(3, shape.rank()));
  for (Index seed = 0; seed < shape.size(); ++seed) {
    for (std::vector<Index> pending{seed}; !pending.empty();) {
      const Index here = pending.back();
      pending.pop_back();
      if (!mask[here] || labels[here] >= 0) continue;
      labels[here] = seed;
      for (int direction = 0; direction < directions; ++direction) {
        Index there = 0;
        Index stride = shape.size();
        int moves = 0;
        bool is_inside = true;
        for (int axis = 0, rest = direction; axis < shape.rank(); ++axis, rest /= 3) {
          stride /= shape[axis];
          const Index index = here / stride % shape[axis] + rest % 3 - 1;
          is_inside = is_inside && index >= 0 && index < shape[axis];
          moves += rest % 3 != 1 ? 1 : 0;
          there += index * stride;
        }
        if (is_inside && (has_corners || moves == 1)) pending.push_back(there);
      }
    }
  }
  return labels;
}

TYPED_TEST(Grouping, ComponentsAgreeWithFlooding) {
  for (const ts::Shape& shape :
       {ts::Shape(), ts::Shape(0, 3), ts::Shape(33), ts::Shape(1, 31), ts::Shape(31, 2),
        ts::Shape(257, 301), ts::Shape(19, 1, 23), ts::Shape(21, 19, 23), ts::Shape(3, 4, 5, 3)}) {
    for (const double share : {0.1, 0.41, 0.59, 1.0}) {  // the middle two just percolate in a plane
      const auto mask = ts::eval(ts::abs(this->random(shape)) < share).transpose();
      EXPECT_EQ(ts::connected_components(mask).to_vector(),
                labels_by_flooding(mask.to_vector(), mask.shape(), false))
          << shape;
      EXPECT_EQ(ts::connected_components(mask, ts::Connectivity::corners).to_vector(),
                labels_by_flooding(mask.to_vector(), mask.shape(), true))
          << shape;
    }
  }
}

TYPED_TEST(Grouping, ALongWindingPathIsOneComponent) {
  USING_TYPES;
  const auto path = ts::zeros<T, Exec>({1001, 1003});
  path(whole, slice(0, {}, 2)).assign(-1);
  path(-1, slice(1, {}, 4)).assign(2);
  path(0, slice(3, {}, 4)).assign(not_a_number);
  EXPECT_TRUE(ts::array_equal(ts::connected_components(path), ts::where(path != 0, 0, -1)));
}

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
