#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Labelling, Doubles);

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

TYPED_TEST(Labelling, ComponentsAgreeWithFlooding) {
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

TYPED_TEST(Labelling, ALongWindingPathIsOneComponent) {
  USING_TYPES;
  const auto path = ts::zeros<T, Exec>({1001, 1003});
  path(whole, slice(0, {}, 2)).assign(-1);
  path(-1, slice(1, {}, 4)).assign(2);
  path(0, slice(3, {}, 4)).assign(not_a_number);
  EXPECT_TRUE(ts::array_equal(ts::connected_components(path), ts::where(path != 0, 0, -1)));
}

}  // namespace
}  // namespace tests
