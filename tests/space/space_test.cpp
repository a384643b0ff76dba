#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Spaces, AllTypes);
TYPED_SUITE(Elements, ExtremeTypes);

TYPED_TEST(Spaces, CompareByValue) {
  USING_TYPES;
  const Space plain({2});
  EXPECT_EQ(plain, plain.with_weight(1));
  EXPECT_EQ(this->w14(), this->w14());
  EXPECT_EQ(plain.with_axis_weights({{2, 2}}), plain.with_axis_weights({ts::AxisWeights(2.0)}));
  EXPECT_NE(plain, Space({3}));
  EXPECT_NE(plain, plain.with_weight(2));
  EXPECT_NE(plain, plain.with_exponent(1));
  EXPECT_NE(this->w14(), plain.with_weights(this->reals({2}, {4, 1})));
  EXPECT_NE(this->w14(), plain.with_axis_weights({{1, 4}}));
  EXPECT_NE(plain, plain.with_weights(this->reals({2}, {1, 1})));
  EXPECT_NE(plain, (ts::uniform_grid<T, Exec>(2)));
  EXPECT_NE(plain, ts::power_space(Space({}), 2));
  EXPECT_EQ((ts::uniform_grid<T, Exec>(2)), (ts::uniform_grid<T, Exec>({0}, {2}, 2)));
  EXPECT_NE((ts::uniform_grid<T, Exec>(2)), (ts::uniform_grid<T, Exec>({1}, {3}, 2)));
}

TYPED_TEST(Spaces, CheckAndCopyTheirWeights) {
  USING_TYPES;
  const Space plain({2});
  for (const double bad : {0.0, -1.0, infinity, not_a_number}) {
    EXPECT_ERROR(plain.with_weight(bad), ValueError, "finite and positive");
    EXPECT_ERROR(plain.with_weights(this->reals({2}, {1, static_cast<Real>(bad)})), ValueError,
                 "positive");
    EXPECT_ERROR(plain.with_axis_weights({{1, bad}}), ValueError, "positive");
  }
  EXPECT_ERROR(plain.with_weights(this->reals({3}, {1, 1, 1})), ShapeError, "(2,)", "(3,)");
  EXPECT_ERROR(plain.with_axis_weights({{1, 2, 3}}), ShapeError, "axis 0", "3 weights");
  EXPECT_ERROR(plain.with_axis_weights({}), ShapeError, "got 0");
  EXPECT_ERROR(plain.with_exponent(0), ValueError, "exponent");
  EXPECT_ERROR(plain.with_exponent(not_a_number), ValueError, "exponent");

  const auto weights = this->reals({2}, {1, 4});
  const auto space = plain.with_weights(weights);
  weights.assign(9);
  EXPECT_TRUE(equals(space.weights(), {1, 4}));
}

TYPED_TEST(Spaces, KeepWeightsUnderIndexing) {
  USING_TYPES;
  const auto x = this->w14().element({3, -1});
  EXPECT_TRUE(this->near(ts::norm(x(slice(1, {}))), 2));
  EXPECT_TRUE(this->near(ts::norm(x(slice({}, {}, -1))), std::sqrt(13.0L)));
  EXPECT_TRUE(equals(x(1).space().weights(), {4}));
  EXPECT_EQ(x(whole).space(), x.space());

  const Space plain({2, 3});
  EXPECT_EQ(plain.with_weight(5).with_exponent(3).one()(0, 0).space(),
            Space({}).with_weight(5).with_exponent(3));
  const auto y = plain.with_axis_weights({{2, 3}, {1, 5, 7}}).one();
  EXPECT_TRUE(equals(y.space().weights(), {2, 10, 14, 3, 15, 21}));
  EXPECT_TRUE(equals(y(1).space().weights(), {1, 5, 7}));
  EXPECT_TRUE(equals(y(whole, slice({}, {}, -2)).space().weights(), {14, 2, 21, 3}));
}

TYPED_TEST(Spaces, GridsHaveNodesAndCellVolumes) {
  USING_TYPES;
  const auto unit_interval = [](bool lower, bool upper, Index n = 3) {
    return ts::uniform_grid<T, Exec>({0}, {1}, n, {.nodes_on_boundary = {{lower, upper}}});
  };
  EXPECT_TRUE(this->near(unit_interval(false, false).nodes(0), {1 / 6.0L, 0.5, 5 / 6.0L}));
  EXPECT_TRUE(this->near(unit_interval(true, false).nodes(0), {0, 0.4L, 0.8L}));
  EXPECT_TRUE(this->near(unit_interval(false, true).nodes(0), {0.2L, 0.6L, 1}));
  EXPECT_TRUE(equals(unit_interval(true, true).nodes(0), {0, 0.5, 1}));
  EXPECT_TRUE(equals(unit_interval(true, true).weights(), {0.25, 0.5, 0.25}));
  EXPECT_TRUE(equals(unit_interval(true, true, 1).weights(), {1}));
  EXPECT_TRUE(equals(unit_interval(true, true).with_weight(6).weights(), {3, 6, 3}));
  EXPECT_TRUE(equals(unit_interval(true, true, 2).with_weights(this->reals({2}, {2, 8})).weights(),
                     {1, 4}));
  EXPECT_TRUE(
      equals(unit_interval(true, false).with_axis_weights({{2, 4, 8}}).weights(), {1, 4, 8}));

  const ts::GridOptions on_boundary{.nodes_on_boundary = {{true, true}}};
  const auto unit_cells = ts::uniform_grid<T, Exec>({0}, {2}, 3, on_boundary).one();
  EXPECT_TRUE(this->near(ts::inner(unit_cells, unit_cells), 2));
  const auto box = ts::uniform_grid<T, Exec>({0, -1, 2}, {2, 2, 7}, {4, 5, 6}, on_boundary).one();
  EXPECT_TRUE(this->near(ts::inner(box, box), 30));

  const auto square = ts::uniform_grid<T, Exec>({0, 0}, {1, 1}, {2, 4}).one();
  EXPECT_EQ(square(0).space(), (ts::uniform_grid<T, Exec>({0}, {1}, 4)));
  EXPECT_TRUE(equals(square(0, slice(1, {}, 2)).space().nodes(0), {0.375, 0.875}));
  EXPECT_EQ(square.space().cell_side(-1), 0.25);
  EXPECT_EQ(exact(ts::sum(square(0))), Exact(4));

  EXPECT_ERROR((ts::uniform_grid<T, Exec>({0}, {0}, 3)), ValueError, "axis 0");
  EXPECT_ERROR((ts::uniform_grid<T, Exec>({0}, {1}, {3, 3})), ShapeError, "(3, 3)");
  EXPECT_ERROR(Space({2}).nodes(0), SpaceError, "needs a grid");
}

TYPED_TEST(Spaces, PowersListComponentsFirst) {
  USING_TYPES;
  EXPECT_EQ(ts::power_space(Space({2}), {3, 4}).shape(), ts::Shape(3, 4, 2));
  EXPECT_EQ(ts::power_space(Space({2}), {3, 4}),
            ts::power_space(ts::power_space(Space({2}), 4), 3));

  const auto space = ts::power_space(this->w14(), 3).with_weights(this->reals({3}, {1, 2, 5}));
  EXPECT_TRUE(equals(space.weights(), {1, 4, 2, 8, 5, 20}));
  const auto v = space.zero();
  v.part(-1).assign(1);
  EXPECT_TRUE(equals(v, {0, 0, 0, 0, 1, 1}));
  EXPECT_EQ(v.part(1).space(), this->w14());
  EXPECT_TRUE(equals(v(slice(1, {}), 1).space().weights(), {8, 20}));
  EXPECT_EQ(space.with_exponent(1).one()(slice(1, {})).space().exponent(), 1);
  EXPECT_ERROR(v.part(3), IndexError, "index 3");
  EXPECT_ERROR(v.part(0).part(0), SpaceError, "needs a product or a power space");
}

TYPED_TEST(Spaces, LincombAllowsEveryAliasing) {
  USING_TYPES;
  const Space space({37});
  const std::array coefficients{T(0), T(1), this->number(-2, 0.5)};
  for (int pattern = 0; pattern < 27; ++pattern) {
    for (const T& a : coefficients) {
      for (const T& b : coefficients) {
        const std::array all{space.element(this->random(37)), space.element(this->random(37)),
                             space.element(this->random(37))};
        const auto& x = all[pattern % 3];
        const auto& y = all[pattern / 3 % 3];
        Exacts expected = values_of(x);
        const Exacts of_y = values_of(y);
        for (int k = 0; k < 37; ++k) expected[k] = exact(a) * expected[k] + exact(b) * of_y[k];
        ts::lincomb(a, x, b, y, all[pattern / 9]);
        ASSERT_TRUE(this->near(all[pattern / 9], expected, 4)) << "pattern " << pattern;
      }
    }
  }
  const auto x = Space({4}).element({1, 2, 3, 4});
  ts::lincomb(1, x(slice(1, {})), 1, x(slice({}, -1)), x(slice(1, {})));
  EXPECT_TRUE(equals(x, {1, 3, 5, 7}));
}

TYPED_TEST(Spaces, LincombDoesNotReadZeroTerms) {
  USING_TYPES;
  const Space space({200});
  const auto poisoned = [&] {
    return space.element(ts::full<T, Exec>(200, this->number(not_a_number)));
  };
  const auto one = space.one();
  auto out = poisoned();
  ts::lincomb(0, out, 1, one, out);
  EXPECT_TRUE(equals(out, Exacts(200, 1)));
  ts::lincomb(3, one, 0, poisoned(), out);
  EXPECT_TRUE(equals(out, Exacts(200, 3)));
  out = poisoned();
  ts::lincomb(0, out, 0, out, out);
  EXPECT_TRUE(equals(out, Exacts(200, 0)));

  out.assign(1e10);
  ts::lincomb(1, out, std::numeric_limits<Real>::min(), one, out);
  EXPECT_TRUE(equals(out, Exacts(200, 1e10)));
  out.assign(infinity);
  ts::lincomb(2, out, 1, one, out);
  EXPECT_TRUE(equals(out, Exacts(200, infinity)));
}

TYPED_TEST(Elements, ExpressionsKeepTheirSpace) {
  USING_TYPES;
  const auto x = this->w14().element({3, -1});
  const ts::Element<T, Exec> y = ts::eval(2 * x + this->tensor({2}, {1, 1}));
  EXPECT_EQ(y.space(), x.space());
  EXPECT_TRUE(equals(y, {7, -1}));
  const ts::Element<Real, Exec> sizes = ts::eval(ts::abs(x));
  EXPECT_TRUE(equals(sizes.space().weights(), {1, 4}));
  EXPECT_TRUE(this->near(ts::norm(x + y), std::sqrt(116.0L)));
  EXPECT_TRUE(this->near(ts::inner(x + y, x), 38));
  EXPECT_EQ(exact(ts::sum(x * y)), Exact(22));
}

TYPED_TEST(Elements, ShareTensorsAndRefuseOtherSpaces) {
  USING_TYPES;
  const auto values = this->tensor({2}, {3, -1});
  const auto x = this->w14().element(values);
  EXPECT_TRUE(ts::shares_memory(x.tensor(), values));
  const auto other = Space({2}).with_weight(2).one();
  EXPECT_ERROR(x + other, SpaceError, "add", "array weights", "weight 2");
  EXPECT_ERROR(x.assign(other), SpaceError, "assign");
  EXPECT_ERROR(ts::lincomb(1, x, 0, other, x), SpaceError, "lincomb");
  EXPECT_ERROR(ts::inner(x, other), SpaceError, "inner");
  EXPECT_ERROR(ts::dist(x, other), SpaceError, "dist");
  EXPECT_ERROR(x.space().element(other), SpaceError, "element");
  EXPECT_ERROR(x + this->random({3, 2}), ShapeError, "(3, 2)");
  EXPECT_ERROR(x.space().element(this->random(3)), ShapeError, "(2,)", "(3,)");
  EXPECT_TRUE(equals(x, {3, -1}));
}

}  // namespace
}  // namespace tests
