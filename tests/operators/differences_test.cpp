#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(FiniteDifferences, AllTypes);

using enum ts::Differencing;

struct DifferenceRow {
  Pad pad;
  Exacts forward;
  Exacts backward;
  Exacts central;
  Exacts laplacian;
};

TYPED_TEST(FiniteDifferences, MatchTheTableForEveryMethodAndPadMode) {
  USING_TYPES;
  const std::vector<DifferenceRow> rows{
      {Pad::constant, {3, 5, 7, -16}, {1, 3, 5, 7}, {2, 4, 6, -4.5}, {2, 2, 2, -23}},
      {Pad::periodic, {3, 5, 7, -15}, {-15, 3, 5, 7}, {-6, 4, 6, -4}, {18, 2, 2, -22}},
      {Pad::symmetric, {3, 5, 7, 0}, {0, 3, 5, 7}, {1.5, 4, 6, 3.5}, {3, 2, 2, -7}},
      {Pad::order0, {3, 5, 7, 0}, {0, 3, 5, 7}, {1.5, 4, 6, 3.5}, {3, 2, 2, -7}},
      {Pad::reflect, {3, 5, 7, -7}, {-3, 3, 5, 7}, {0, 4, 6, 0}, {6, 2, 2, -14}},
      {Pad::order1, {3, 5, 7, 7}, {3, 3, 5, 7}, {3, 4, 6, 7}, {}},
      {Pad::order2, {2, 5, 7, 8}, {2, 3, 5, 8}, {2, 4, 6, 8}, {}},
      {Pad::symmetric_adjoint, {4, 5, 7, -16}, {1, 3, 5, -9}, {2.5, 4, 6, -12.5}, {3, 2, 2, -7}},
      {Pad::order1_adjoint, {5, 4, 7, -16}, {1, 3, 21, -25}, {3, 3.5, 14, -20.5}, {}},
      {Pad::order2_adjoint,
       {5.5, -5, 23.5, -24},
       {1.5, -6, 37.5, -33},
       {3.5, -5.5, 30.5, -28.5},
       {}}};
  const Space X({4});
  const auto f = X.element({1, 4, 9, 16});
  for (const DifferenceRow& row : rows) {
    EXPECT_TRUE(equals(ts::partial_derivative(X, 0, {forward, row.pad})(f), row.forward));
    EXPECT_TRUE(equals(ts::partial_derivative(X, 0, {backward, row.pad})(f), row.backward));
    EXPECT_TRUE(equals(ts::gradient(X, {central, row.pad})(f), row.central));
    if (row.laplacian.empty()) {
      EXPECT_ERROR(ts::laplacian(X, {row.pad}), ValueError, "order 1 or 2");
    } else {
      EXPECT_TRUE(equals(ts::laplacian(X, {row.pad})(f), row.laplacian));
    }
  }
}

TYPED_TEST(FiniteDifferences, DivideByTheSpacingOfEachAxis) {
  USING_TYPES;
  const auto u = ts::uniform_grid<T, Exec>({0, 0}, {2, 1.5}, {2, 3}).element({1, 2, 4, 3, 7, 5});
  const auto G = ts::gradient(u.space(), {.pad = Pad::symmetric});
  EXPECT_EQ(G.range(), ts::power_space(u.space(), 2));
  EXPECT_TRUE(equals(G(u), {2, 5, 1, 0, 0, 0, 2, 4, 0, 8, -4, 0}));
  EXPECT_TRUE(equals(G.adjoint()(G(u)), {-6, -9, 7, -14, 29, -7}));
  EXPECT_TRUE(equals(ts::divergence(G.range(), {backward, Pad::symmetric_adjoint})(G(u)),
                     {6, 9, -7, 14, -29, 7}));
  EXPECT_TRUE(equals(ts::laplacian(u.space(), {Pad::symmetric})(u), {6, 9, -7, 14, -29, 7}));
}

/// The operator on one axis, which the table has checked, applied to each line along `axis` by
/// hand.
template <class T, class Exec, class OnLine>
Exacts along_lines(const ts::Tensor<T, Exec>& x, int axis, const OnLine& on_line) {
  const Index extent = x.shape()[axis];
  const Index stride = ts::detail::row_major_strides(x.shape())[axis];
  const ts::TensorSpace<T, Exec> line({extent});
  const Exacts values = values_of(x);
  Exacts result(values.size());
  for (Index column = 0; column < extent; ++column) {
    const auto unit = line.zero();
    unit(column).assign(1);
    const Exacts weights = values_of(on_line(line)(unit));
    for (Index k = 0; k < x.size(); ++k) {
      const Index row = k / stride % extent;
      result[k] += weights[row] * values[k + (column - row) * stride];
    }
  }
  return result;
}

TYPED_TEST(FiniteDifferences, ActLineByLineInAnyRank) {
  USING_TYPES;
  for (const ts::Shape& shape : {ts::Shape(7, 8), ts::Shape(31, 33), ts::Shape(9, 3, 12),
                                 ts::Shape(4, 5, 3), ts::Shape(3, 4, 3, 4), ts::Shape(1, 2, 1)}) {
    const Space X(shape);
    const auto V = ts::power_space(X, shape.rank());
    const auto v = V.element(this->random(V.shape(), 8));
    const auto u = v.part(0);
    for (const Pad pad : {Pad::constant, Pad::symmetric, Pad::periodic, Pad::order2_adjoint}) {
      if (pad == Pad::order2_adjoint && shape[0] == 1) continue;
      for (const auto method : {forward, backward, central}) {
        const auto first = [&](const Space& line) {
          return ts::partial_derivative(line, 0, {method, pad});
        };
        const auto field = ts::gradient(X, {method, pad})(u);
        Exacts divergence(X.size());
        for (int axis = 0; axis < shape.rank(); ++axis) {
          const Exacts slope = along_lines(u.tensor(), axis, first);
          EXPECT_TRUE(equals(field.part(axis), slope)) << shape;
          EXPECT_TRUE(equals(ts::partial_derivative(X, axis, {method, pad})(u), slope)) << shape;
          std::ranges::transform(divergence, along_lines(v.tensor()(axis), axis, first),
                                 divergence.begin(), std::plus());
        }
        EXPECT_TRUE(equals(ts::divergence(V, {method, pad})(v), divergence)) << shape;
      }
      if (pad == Pad::order2_adjoint) continue;
      const auto second = [&](const Space& line) { return ts::laplacian(line, {pad}); };
      Exacts laplacian(X.size());
      for (int axis = 0; axis < shape.rank(); ++axis) {
        std::ranges::transform(laplacian, along_lines(u.tensor(), axis, second), laplacian.begin(),
                               std::plus());
      }
      EXPECT_TRUE(equals(ts::laplacian(X, {pad})(u), laplacian)) << shape;
    }
  }
}

TYPED_TEST(FiniteDifferences, AreAffineWithAPadValue) {
  USING_TYPES;
  const Space X({3});
  const auto L = ts::laplacian(X, {.pad_value = 1});
  EXPECT_TRUE(equals(L(X.zero()), {1, 0, 1}));
  EXPECT_FALSE(L.is_linear());
  EXPECT_ERROR(L.adjoint(), ValueError, "not linear");
  EXPECT_TRUE(equals(L.derivative(X.one())(X.one()), {-1, 0, -1}));
  EXPECT_TRUE(
      equals(ts::gradient(Space({2, 2}), {.method = central, .pad_value = 4})(Space({2, 2}).zero()),
             {-2, -2, 2, 2, -2, 2, -2, 2}));
}

TYPED_TEST(FiniteDifferences, ReadOnlyTheEntriesInTheirFormula) {
  USING_TYPES;
  const auto f = Space({5}).element({1, 2, this->number(not_a_number), 4, 8});
  EXPECT_TRUE(equals(ts::partial_derivative(f.space(), 0)(f)(slice(3, {})), {4, -8}));
  EXPECT_TRUE(equals(ts::partial_derivative(f.space(), 0, {central})(f)(2), {1}));
}

TYPED_TEST(FiniteDifferences, RefuseBadSpacesAndOptions) {
  USING_TYPES;
  EXPECT_ERROR(ts::gradient(Space({})), SpaceError, "gradient");
  EXPECT_ERROR(ts::gradient(Space({2}), ts::power_space(Space({2}), 2)), ShapeError, "(1, 2)",
               "(2, 2)");
  EXPECT_ERROR(ts::divergence(Space({2})), SpaceError, "needs a power space");
  EXPECT_ERROR(ts::partial_derivative(Space({2}), 1), IndexError, "1");
  EXPECT_ERROR(ts::gradient(Space({2}), {.pad = Pad::order2}), ShapeError, "3 nodes");
  EXPECT_ERROR(ts::gradient(Space({1}), {.pad = Pad::order1_adjoint}), ShapeError, "2 nodes");
  EXPECT_ERROR(ts::laplacian(Space({2}), {Pad::periodic, 1}), ValueError, "Pad::constant");
  EXPECT_ERROR(ts::pad(this->random({2}), 1, Pad::order1), ValueError, "finite differences");
}

}  // namespace
}  // namespace tests
