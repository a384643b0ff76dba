#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(ProductSpaces, Doubles);

TYPED_TEST(ProductSpaces, HoldTheirPartsInOneBuffer) {
  USING_TYPES;
  const Space matrices({2, 2});
  const auto product = ts::product_space({this->w14(), matrices});
  const auto x = product.element({1, 2, 3, 4, 5, 6});
  EXPECT_EQ(product.shape(), ts::Shape(6));
  EXPECT_EQ(product.part_count(), 2);
  EXPECT_EQ(x.part(-1).space(), matrices);
  EXPECT_EQ(x(0).space(), this->w14());
  x.part(1)(0, 1).assign(-4);
  EXPECT_TRUE(equals(x, {1, 2, 3, -4, 5, 6}));
  EXPECT_EQ(ts::product_space({matrices, matrices}), ts::power_space(matrices, 2));
  EXPECT_NE(product, ts::product_space({Space({2}), matrices}));
  EXPECT_NE(product, product.with_weight(2));
  EXPECT_NE(product, Space({6}));
}

TYPED_TEST(ProductSpaces, WeighAtEveryLevel) {
  USING_TYPES;
  const auto inner = ts::product_space({this->w14(), Space({1}).with_weight(3)})
                         .with_weights(this->reals({2}, {2, 5}));
  EXPECT_TRUE(this->near(inner.weights(), {2, 8, 15}));
  const auto nested = ts::product_space({Space({1}), ts::power_space(inner, 2).with_weight(2)});
  EXPECT_TRUE(this->near(nested.weights(), {1, 4, 16, 30, 4, 16, 30}));
  const auto x = nested.element({1, 1, -1, 2, 0, 1, 0});
  EXPECT_TRUE(this->near(ts::inner(x, nested.one()), 65));
  EXPECT_TRUE(this->near(ts::norm(x), std::sqrt(157.0L)));
  EXPECT_TRUE(equals(x.part(1).part(0).part(1), {2}));
}

TYPED_TEST(ProductSpaces, LetEachPartKeepItsOwnNorm) {
  USING_TYPES;
  const auto plane = Space({2}).with_exponent(1);
  EXPECT_TRUE(this->near(ts::norm(ts::product_space({plane, plane}).one()), std::sqrt(8.0L)));
  const auto mixed = ts::product_space({plane, this->w14()});
  const auto x = mixed.element({1, -2, 3, -1});
  EXPECT_TRUE(this->near(ts::norm(x), std::sqrt(22.0L)));
  EXPECT_TRUE(this->near(ts::norm(x + x), std::sqrt(88.0L)));
  EXPECT_TRUE(this->near(ts::dist(x, mixed.zero()), std::sqrt(22.0L)));
  EXPECT_TRUE(
      this->near(ts::norm(mixed.with_exponent(1).element(x.tensor())), 3 + std::sqrt(13.0L)));
  EXPECT_ERROR(ts::inner(x, x), SpaceError, "exponent 1");

  const auto weights = this->reals({2}, {1, 4});
  for (const Space& second : {Space({1}), Space({})}) {
    const auto pair = ts::product_space({Space({1}), second}).with_weights(weights);
    EXPECT_EQ(ts::norm(pair.with_exponent(infinity).element({3, 1})), 3);
  }
  const auto own = ts::product_space(
      {Space({1}).with_inner([](auto a, auto b) { return 9 * a.item() * b.item(); }), this->w14()});
  EXPECT_TRUE(this->near(ts::inner(own.one(), own.one()), 14));
  EXPECT_TRUE(this->near(ts::norm(own.one()), std::sqrt(14.0L)));
}

TYPED_TEST(ProductSpaces, KeepWeightsAndExponentWhenSlicedOrConverted) {
  USING_TYPES;
  const auto product = ts::product_space({Space({1}), this->w14(), Space({3})})
                           .with_weights(this->reals({3}, {2, 3, 5}))
                           .with_exponent(1);
  const auto tail = ts::product_space({this->w14(), Space({3})})
                        .with_weights(this->reals({2}, {3, 5}))
                        .with_exponent(1);
  const auto x = product.element({1, 2, 3, 4, 5, 6});
  EXPECT_EQ(product.parts(slice(1, {})), tail);
  EXPECT_EQ(x(slice(1, {})).space(), tail);
  EXPECT_TRUE(equals(x(slice(1, {})), {2, 3, 4, 5, 6}));
  EXPECT_EQ(x(slice(1, 2)).shape(), ts::Shape(1, 2));
  EXPECT_EQ(product.complex_space().real_space(), product);
  EXPECT_EQ(product.template astype<float>().template astype<double>(), product);

  EXPECT_ERROR(x(slice({}, {}, 2)), ValueError, "neighbouring parts");
  EXPECT_ERROR(x.part(3), IndexError, "3");
  EXPECT_ERROR(ts::power_space(product, 2).one()(whole, 1), SpaceError, "unequal parts");
  EXPECT_ERROR(product.with_weights(this->reals({2}, {1, 1})), ShapeError, "(3,)");
  EXPECT_ERROR(ts::product_space(std::vector<Space>{}), ValueError, "at least one");
}

struct Saddle {
  KOKKOS_FUNCTION double operator()(double x, double y) const { return x * x - y; }
};

TYPED_TEST(ProductSpaces, GridsSampleFunctionsAtTheirNodes) {
  USING_TYPES;
  const auto grid = ts::uniform_grid<T, Exec>(
      {0, 0}, {1, 4}, {3, 2}, {.nodes_on_boundary = {{true, true}, {false, false}}});
  EXPECT_TRUE(equals(ts::sample<2>(grid, Saddle{}), {-1, -3, -0.75, -2.75, 0, -2}));
  EXPECT_TRUE(equals(grid.element(grid.coordinate(0)), {0, 0, 0.5, 0.5, 1, 1}));
  EXPECT_ERROR(ts::sample<2>(Space({3, 2}), Saddle{}), SpaceError, "needs a grid");
}

}  // namespace
}  // namespace tests
