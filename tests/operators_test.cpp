#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Operators, AllTypes);

constexpr std::array all_pads{ts::Pad::constant, ts::Pad::symmetric, ts::Pad::periodic};

/// ⟨Ax, y⟩ = ⟨x, A*y⟩, and the accumulating form, which must ignore NaN where beta is 0.
template <class Fixture, class A>
void check_identities(Fixture& test, const A& op) {
  const auto x = op.domain().element(test.random(op.domain().shape()));
  const auto y = op.range().element(test.random(op.range().shape()));
  const auto ax = op.range().empty();
  ax.assign(not_a_number);
  op.apply(x, ax);
  const auto back = op.adjoint()(y);
  const double scale = ts::norm(ax) * ts::norm(y) + ts::norm(x) * ts::norm(back);
  EXPECT_TRUE(
      all_close({exact(ts::inner(ax, y))}, {exact(ts::inner(x, back))}, 8 * test.epsilon, scale))
      << op.domain();

  const auto alpha = test.number(2, -1);
  const auto beta = test.number(-0.5, 3);
  const auto expected = y.copy();
  ts::lincomb(alpha, ax, beta, y, expected);
  op.apply(alpha, x, beta, y);
  EXPECT_LE(ts::dist(y, expected), 16 * test.epsilon * (ts::norm(ax) + ts::norm(expected)))
      << op.domain();
}

template <class Fixture, class A>
void check_operator(Fixture& test, const A& op) {
  check_identities(test, op);
  check_identities(test, op.adjoint());
  check_identities(test, op.adjoint().conj_transpose());
}

TYPED_TEST(Operators, GradientMatchesKnownValues) {
  USING_TYPES;
  const auto f = Space({4}).element({1, 4, 9, 16});
  EXPECT_TRUE(equals(ts::gradient(f.space())(f), {3, 5, 7, -16}));
  EXPECT_TRUE(equals(ts::gradient(f.space(), {.pad = ts::Pad::periodic})(f), {3, 5, 7, -15}));
  EXPECT_TRUE(equals(ts::gradient(f.space(), {.pad = ts::Pad::symmetric})(f), {3, 5, 7, 0}));

  const auto u = ts::uniform_grid<T, Exec>({0, 0}, {2, 1.5}, {2, 3}).element({1, 2, 4, 3, 7, 5});
  const auto gradient = ts::gradient(u.space(), {.pad = ts::Pad::symmetric});
  EXPECT_EQ(gradient.range(), ts::power_space(u.space(), 2));
  EXPECT_TRUE(equals(gradient(u), {2, 5, 1, 0, 0, 0, 2, 4, 0, 8, -4, 0}));
  EXPECT_TRUE(equals(gradient.adjoint()(gradient(u)), {-6, -9, 7, -14, 29, -7}));
}

TYPED_TEST(Operators, GradientOfALinearFunctionIsItsSlopeInAnyRank) {
  USING_TYPES;
  for (const ts::Shape& shape : {ts::Shape(3, 4, 5), ts::Shape(3, 2, 4, 5)}) {
    const auto u = Space(shape).element(ts::arange<T, Exec>(shape.size()).reshape(shape));
    const auto field = ts::gradient(u.space(), {.pad = ts::Pad::symmetric})(u);
    const auto strides = ts::detail::row_major_strides(shape);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      Exacts expected;
      for (Index k = 0; k < shape.size(); ++k) {
        expected.emplace_back(k / strides[axis] % shape[axis] == shape[axis] - 1 ? 0
                                                                                 : strides[axis]);
      }
      EXPECT_TRUE(equals(field.part(axis), expected));
    }
  }
}

TYPED_TEST(Operators, AdjointsFollowTheWeightRule) {
  USING_TYPES;
  const auto m = this->tensor({2, 2}, {1, 2, 3, 4});
  const auto weighted = ts::matrix_operator(m, this->w14(), this->w14());
  const auto y = this->w14().element({0, 1});
  EXPECT_TRUE(equals(weighted.adjoint()(y), {12, 4}));
  EXPECT_TRUE(equals(weighted.conj_transpose()(y), {3, 4}));
  const Space plain({2});
  EXPECT_TRUE(
      equals(ts::matrix_operator(m, plain.with_weight(2), plain).adjoint()(plain.element({0, 1})),
             {1.5, 2}));

  const auto on_boundary =
      ts::gradient(ts::uniform_grid<T, Exec>({0}, {1}, 3, {.nodes_on_boundary = {{true, true}}}));
  EXPECT_TRUE(equals(on_boundary.adjoint()(on_boundary.range().element({1, 0, 0})), {-2, 1, 0}));
  const auto heavy = ts::power_space(Space({3}), 1).with_weight(2);
  EXPECT_TRUE(
      equals(ts::gradient(Space({3}), heavy).adjoint()(heavy.element({1, 0, 0})), {-2, 2, 0}));
}

TYPED_TEST(Operators, GradientsSatisfyTheAdjointIdentity) {
  USING_TYPES;
  for (const ts::Shape& shape :
       {ts::Shape(1), ts::Shape(33), ts::Shape(1, 8), ts::Shape(31, 33), ts::Shape(12, 16),
        ts::Shape(5, 1, 7), ts::Shape(4, 6, 8), ts::Shape(3, 2, 4, 5)}) {
    const std::vector<double> lower(shape.rank(), 0);
    const auto upper = this->random_weights(shape.rank());
    const auto grid = ts::uniform_grid<T, Exec>(lower, upper, shape);
    const auto uneven = grid.with_weights(this->random_weight_tensor(shape));
    const auto on_boundary =
        ts::uniform_grid<T, Exec>(lower, upper, shape, {.nodes_on_boundary = {{true, false}}});
    const auto range = ts::power_space(on_boundary, shape.rank())
                           .with_weights(this->random_weight_tensor(shape.rank()));
    for (const ts::Pad pad : all_pads) {
      check_operator(*this, ts::gradient(grid, {.pad = pad}));
      check_operator(*this, ts::gradient(uneven, range, {.pad = pad}));
    }
  }
}

TYPED_TEST(Operators, MatricesAndUsersOperatorsSatisfyTheAdjointIdentity) {
  USING_TYPES;
  const auto domain = Space({2, 3}).with_weights(this->random_weight_tensor({2, 3}));
  const auto range = Space({150}).with_axis_weights({this->random_weights(150)});
  check_operator(*this, ts::matrix_operator(this->random({150, 6}), domain, range));
  check_operator(*this, ts::matrix_operator(this->random({6, 150}).transpose(), domain, range));

  const auto first_row = ts::linear_operator(
      domain, Space({3}).with_weight(5), [](auto x, auto out) { out.assign(x(0)); },
      [](auto y, auto out) {
        out.assign(0);
        out(0).assign(y);
      });
  check_operator(*this, first_row);
  EXPECT_TRUE(equals(first_row(domain.element({1, 2, 3, 4, 5, 6})), {1, 2, 3}));
}

TYPED_TEST(Operators, MayWriteOverTheirInput) {
  USING_TYPES;
  const auto x = Space({2}).element({1, 1});
  ts::matrix_operator(this->tensor({2, 2}, {1, 2, 3, 4}), x.space(), x.space()).apply(x, x);
  EXPECT_TRUE(equals(x, {3, 7}));
  const auto gradient = ts::gradient(Space({4}));
  const auto field = gradient.range().element({1, 4, 9, 16});
  gradient.apply(field.part(0), field);
  EXPECT_TRUE(equals(field, {3, 5, 7, -16}));
}

TYPED_TEST(Operators, KnowOrEstimateTheirNorm) {
  USING_TYPES;
  const auto of_matrix = [&](std::initializer_list<T> entries) {
    return ts::operator_norm(
        ts::matrix_operator(this->tensor({2, 2}, entries), this->w14(), this->w14()));
  };
  EXPECT_EQ(of_matrix({0, 0, 0, 0}), 0);
  EXPECT_NEAR(of_matrix({0, 0, 1, 0}), 2, 1e-4);

  const auto grid = ts::uniform_grid<T, Exec>({0, 0}, {1, 3}, {2, 3});
  for (const ts::Pad pad : all_pads) {
    const auto gradient = ts::gradient(grid, ts::power_space(grid, 2).with_weight(3), {.pad = pad});
    auto x = grid.element(this->random(grid.shape()));
    for (int round = 0; round < 200; ++round) {
      x = gradient.adjoint()(gradient(x));
      ts::lincomb(1 / ts::norm(x), x, 0, x, x);
    }
    EXPECT_NEAR(ts::operator_norm(gradient), ts::norm(gradient(x)), 1e-4);
    EXPECT_DOUBLE_EQ(ts::operator_norm(gradient.adjoint()), ts::operator_norm(gradient));
  }
}

TYPED_TEST(Operators, RefuseOtherSpaces) {
  USING_TYPES;
  const auto gradient = ts::gradient(Space({2}));
  EXPECT_ERROR(gradient(this->w14().one()), SpaceError, "argument", "array weights");
  EXPECT_ERROR(gradient.apply(Space({2}).one(), Space({1, 2}).one()), SpaceError, "output",
               "power space");
  EXPECT_ERROR(ts::gradient(Space({2}).with_exponent(1)).adjoint(), SpaceError, "exponent 1");
  EXPECT_ERROR(ts::gradient(Space({})), SpaceError, "gradient");
  EXPECT_ERROR(ts::gradient(Space({2}), ts::power_space(Space({2}), 2)), ShapeError, "(1, 2)",
               "(2, 2)");
  EXPECT_ERROR(ts::matrix_operator(this->random({2, 3}), Space({2}), Space({3})), ShapeError,
               "(3, 2)", "(2, 3)");
}

}  // namespace
}  // namespace tests
