// The values of linear operators, their inverses and norms, and what they refuse.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Operators, WideTypes);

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

  const auto b3 = ts::uniform_grid<T, Exec>({0}, {1}, 3, {.nodes_on_boundary = {{true, true}}});
  EXPECT_TRUE(equals(ts::partial_derivative(b3, 0).adjoint()(b3.element({1, 0, 0})), {-2, 1, 0}));
  EXPECT_TRUE(equals(ts::laplacian(b3).adjoint()(b3.element({1, 0, 0})), {-8, 2, 0}));
  const auto heavy = ts::power_space(Space({3}), 1).with_weight(2);
  EXPECT_TRUE(
      equals(ts::gradient(Space({3}), heavy).adjoint()(heavy.element({1, 0, 0})), {-2, 2, 0}));

  const auto pair = ts::power_space(Space({1}), 2).with_weights(this->reals({2}, {1, 4}));
  EXPECT_TRUE(equals(ts::component_projection(pair, 1).adjoint()(Space({1}).one()), {0, 0.25}));
  EXPECT_TRUE(equals(ts::sampling(this->w14(), {1}).adjoint()(Space({1}).one()), {0, 0.25}));
}

TYPED_TEST(Operators, GiveKnownValues) {
  USING_TYPES;
  const Space X({2, 2});
  const auto x = X.element({1, 2, 3, 4});
  const auto m = this->tensor({1, 2}, {1, 10});
  EXPECT_TRUE(equals(ts::matrix_operator(m, X, Space({1, 2}), {.axis = 0})(x), {31, 42}));
  EXPECT_TRUE(equals(ts::matrix_operator(ts::csr_from_dense(m), X, Space({2, 1}), {.axis = -1})(x),
                     {21, 43}));
  EXPECT_TRUE(equals(ts::sampling(X, {3, 0, -1})(x), {4, 1, 4}));
  EXPECT_TRUE(equals(ts::multiplication(X, m)(x), {1, 20, 3, 40}));
  EXPECT_TRUE(equals(ts::zero_operator(X, Space({1}))(x), {0}));

  const auto V = ts::power_space(Space({2}), 2).with_weights(this->reals({2}, {1, 4}));
  const auto v = V.element({1, 2, 3, 4});
  const auto g = V.element({this->number(1, 1), 0, 2, -1});
  EXPECT_TRUE(equals(ts::pointwise_sum(V)(v), {13, 18}));
  EXPECT_TRUE(equals(ts::pointwise_inner(g)(v), {exact(this->number(25, -1)), -16}));
  EXPECT_TRUE(equals(ts::pointwise_inner(g, {.weights = {2, 2}}).adjoint()(Space({2}).one()),
                     {exact(this->number(2, 2)), 0, 1, -0.5}));

  const auto C = Space({1}).complex_space();
  const auto z = C.element({{3, 4}});
  EXPECT_TRUE(equals(ts::real_part(C)(z), {3}));
  EXPECT_TRUE(equals(ts::imag_part(C)(z), {4}));
  EXPECT_TRUE(equals(ts::real_part(C).adjoint()(C.real_space().one()), {1}));
  EXPECT_TRUE(equals(ts::imag_part(C).adjoint()(C.real_space().one()), {Exact(0, 1)}));
}

TYPED_TEST(Operators, CombineAndInvert) {
  USING_TYPES;
  const auto X = this->w14();
  const auto A = ts::matrix_operator(this->tensor({2, 2}, {1, 2, 3, 4}), X, X);
  const auto v = X.element({2, -1});
  const auto x = X.element({1, 1});
  const auto check = [&](const ts::AnyOperator<T, Exec>& op, const Exacts& expected) {
    const auto y = op(op.domain().one());
    EXPECT_TRUE(equals(y, expected));
    EXPECT_TRUE(this->near(op.inverse()(y), values_of(op.domain().one()), 256));
    EXPECT_TRUE(equals(op.inverse().inverse()(op.domain().one()), expected));
  };
  check(A * A, {17, 37});
  check(3 * A, {9, 21});
  check(A * ts::scaling(X, -2), {-6, -14});
  check(v * A, {6, -7});
  check(A * ts::multiplication(v), {0, 2});
  check(A + v, {5, 6});
  check(A - v, {1, 8});
  check(A.adjoint(), {13, 4.5});
  check(A.conj_transpose(), {4, 6});
  check(ts::block_diagonal(A, ts::scaling(Space({1}), 5)), {3, 7, 5});
  EXPECT_TRUE(equals((A - ts::identity(X))(x), {2, 6}));
  EXPECT_TRUE(equals(ts::block_column(A, -A)(x), {3, 7, -3, -7}));
  const auto both = ts::power_space(X, 2).element({1, 1, 2, -1});
  EXPECT_TRUE(equals(ts::block_row(A, ts::identity(X))(both), {5, 6}));
  EXPECT_TRUE(
      equals(ts::block_operator<T, Exec>({{{}, A}, {A, ts::identity(X)}})(both), {0, 2, 5, 6}));

  (A + v).apply(x, v);
  EXPECT_TRUE(equals(v, {5, 6})) << "the output was the operator's own data";
}

TYPED_TEST(Operators, KnowOrEstimateTheirNorm) {
  USING_TYPES;
  const auto of_matrix = [&](std::initializer_list<T> entries) {
    return ts::operator_norm(
        ts::matrix_operator(this->tensor({2, 2}, entries), this->w14(), this->w14()));
  };
  EXPECT_EQ(of_matrix({0, 0, 0, 0}), 0);
  EXPECT_NEAR(of_matrix({0, 0, 1, 0}), 2, 1e-4);

  const auto lopsided = Space({2}).with_weights(this->reals({2}, {1e-9, 1}));
  const auto hidden = [](const auto& factors) {
    return ts::multiplication(factors) * ts::identity(factors.space());
  };
  EXPECT_NEAR(ts::operator_norm(hidden(lopsided.element({2, 1}))), 2, 1e-4);
  const auto nearly_flat = Space({512, 512}).one();
  nearly_flat(3, 4).assign(1.3);
  EXPECT_NEAR(ts::operator_norm(hidden(nearly_flat)), 1.3, 1e-4);

  const auto check = [](const ts::AnyOperator<T, Exec>& op) {
    const auto unknown = op + ts::zero_operator(op.domain(), op.range());
    EXPECT_FALSE(unknown.known_norm());
    EXPECT_NEAR(op.known_norm().value_or(-1),
                ts::operator_norm(unknown, {.max_applications = 4000, .tolerance = 1e-14}), 1e-6);
  };
  const auto grid = ts::uniform_grid<T, Exec>({0, 0}, {1, 3}, {2, 3});
  const auto fields = ts::power_space(grid, 2).with_weight(3);
  for (const Pad pad : {Pad::constant, Pad::symmetric, Pad::periodic, Pad::order0_adjoint}) {
    check(ts::gradient(grid, fields, {.pad = pad}));
    check(ts::gradient(grid, fields, {.pad = pad}).adjoint());
    check(ts::gradient(grid, fields, {.pad = pad}).conj_transpose());
    check(ts::divergence(fields, {ts::Differencing::backward, pad}));
    check(ts::partial_derivative(grid, 1, {.pad = pad}));
    check(this->number(-2, 1) * ts::laplacian(grid, {pad}));
  }
  check(ts::multiplication(this->w14().element({2, -3})));
}

TYPED_TEST(Operators, WorkOnReversedAndEmptySpaces) {
  USING_TYPES;
  const auto line = ts::uniform_grid<T, Exec>({0}, {3}, {3}).element({1, 3, 5})(slice({}, {}, -1));
  EXPECT_TRUE(equals(ts::gradient(line.space(), {.pad = Pad::order1})(line), {2, 2, 2}));
  EXPECT_TRUE(equals(ts::resizing(line.space(), ts::Shape(5)).range().nodes(0),
                     {3.5, 2.5, 1.5, 0.5, -0.5}));

  const auto G = ts::gradient(Space({0, 2}));
  const auto stacked = ts::block_column(G, ts::identity(G.domain()));
  EXPECT_EQ(stacked.adjoint()(stacked(G.domain().one())).size(), 0);
  EXPECT_EQ(ts::operator_norm(stacked), 0);
  EXPECT_TRUE(ts::check_adjoint(stacked));
}

TYPED_TEST(Operators, UsersCanCheckTheirAdjoints) {
  USING_TYPES;
  const auto X = this->uneven(Space({5000}));
  const auto with_back = [&](double factor) {
    return ts::linear_operator(
        X, X, [](auto x, auto out) { out.assign(ts::flip(x)); },
        [=](auto y, auto out) { out.assign(factor * ts::flip(y)); });
  };
  EXPECT_TRUE(ts::check_adjoint(with_back(1)));
  const auto wrong = ts::check_adjoint(with_back(1.001));
  EXPECT_FALSE(wrong);
  EXPECT_GT(wrong.error, 1e-4);
  EXPECT_FALSE(ts::check_adjoint(with_back(not_a_number)));
}

TYPED_TEST(Operators, RefuseWhatDoesNotFit) {
  USING_TYPES;
  const Space X({2});
  const auto G = ts::gradient(X);
  const auto I = ts::identity(X);
  const auto J = ts::identity(this->w14());
  EXPECT_ERROR(G(this->w14().one()), SpaceError, "argument", "array weights");
  EXPECT_ERROR(G.apply(X.one(), Space({1, 2}).one()), SpaceError, "output", "power space");
  EXPECT_ERROR(I + J, SpaceError, "A + B", "space of shape (2,) versus", "array weights");
  EXPECT_ERROR(G * J, SpaceError, "A * B", "space of shape (2,) versus", "array weights");
  EXPECT_ERROR(J + X.one(), SpaceError, "shifting", "array weights");
  EXPECT_ERROR(ts::block_column(I, J), SpaceError, "a column", "array weights");
  EXPECT_ERROR(ts::block_operator(X, X, {{I, I}}), SpaceError, "product of 2");
  EXPECT_ERROR((ts::block_operator<T, Exec>({{I, I}, {I}})), ShapeError, "(2, 1)");
  EXPECT_ERROR((ts::block_operator<T, Exec>({{I, {}}})), ValueError, "no block");
  EXPECT_ERROR(ts::gradient(X.with_exponent(1)).adjoint(), SpaceError, "exponent 1");
  EXPECT_ERROR((I + X.one()).adjoint(), ValueError, "not linear");
  EXPECT_ERROR((I + I).inverse(), ValueError, "no known inverse");
  EXPECT_ERROR((0 * I).inverse(), ValueError, "factor of 0");
  EXPECT_ERROR(ts::multiplication(X.element({1, 0})).inverse(), ValueError, "factor of 0");
  EXPECT_ERROR(ts::sampling(X, {2}), IndexError, "2");
  EXPECT_ERROR(ts::matrix_operator(this->random({2, 3}), X, Space({3})), ShapeError, "(3, 2)",
               "(2, 3)");
  EXPECT_ERROR(ts::matrix_operator(this->random({3, 2}), X, X, {.axis = 0}), ShapeError, "range");
}

}  // namespace
}  // namespace tests
