// Differences with channels, staggered cells and one-sided boundaries, and products from the right.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Channels, ExtremeTypes);

using Place = std::array<Index, 3>;

/// The gradient of a volume by its definition, in shape (3, ...).
Exacts gradient_by_hand(const Exacts& u, const Place& n, const std::array<double, 3>& h,
                        bool is_staggered) {
  Exacts g;
  const auto at = [&](const Place& p) { return u[(p[0] * n[1] + p[1]) * n[2] + p[2]]; };
  for (int t = 0; t < 3; ++t) {
    for (Index flat = 0; flat < std::ssize(u); ++flat) {
      const Place p{flat / n[2] / n[1], flat / n[2] % n[1], flat % n[2]};
      Exact& total = g.emplace_back(0);
      const bool is_last_in_any = p[0] == n[0] - 1 || p[1] == n[1] - 1 || p[2] == n[2] - 1;
      if (is_staggered ? is_last_in_any : p[t] == n[t] - 1) continue;
      for (int corner = 0; corner < (is_staggered ? 8 : 1); ++corner) {
        if ((corner >> t & 1) != 0) continue;
        const Place from{p[0] + (corner & 1), p[1] + (corner >> 1 & 1), p[2] + (corner >> 2)};
        Place to = from;
        ++to[t];
        total += (at(to) - at(from)) / static_cast<long double>(h[t] * (is_staggered ? 4 : 1));
      }
    }
  }
  return g;
}

/// Its Laplacian, without reading beyond the faces.
Exacts laplacian_by_hand(const Exacts& u, const Place& n, const std::array<double, 3>& h,
                         bool is_curvature) {
  Exacts result;
  const Place strides{n[1] * n[2], n[2], 1};
  for (Index flat = 0; flat < std::ssize(u); ++flat) {
    Exact total = 0;
    int inner_axes = 0;
    for (int t = 0; t < 3; ++t) {
      const Index index = flat / strides[t] % n[t];
      if (index == 0 || index == n[t] - 1) continue;
      ++inner_axes;
      total += (u[flat - strides[t]] - 2.0L * u[flat] + u[flat + strides[t]]) /
               static_cast<long double>(h[t] * h[t]);
    }
    result.push_back(is_curvature && inner_axes < 3 ? 0 : total);
  }
  return result;
}

TYPED_TEST(Channels, GradientsMatchTheWorkedAnswers) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({0, 0}, {2, 1.5}, {2, 3});
  const auto u = U.element({1, 2, 4, 3, 7, 5});
  const auto forward = ts::gradient(U, {.pad = Pad::symmetric, .channel_weights = {2}});
  EXPECT_TRUE(equals(forward(u), {4, 10, 2, 0, 0, 0, 4, 8, 0, 16, -8, 0}));
  EXPECT_TRUE(equals(forward.adjoint()(forward(u)), {-24, -36, 28, -56, 116, -28}));
  const auto centred = ts::gradient(U, {ts::Differencing::staggered, Pad::symmetric, 0, {2}});
  const auto g = centred(u);
  EXPECT_TRUE(equals(g, {7, 6, 0, 0, 0, 0, 10, 0, 0, 0, 0, 0}));
  EXPECT_TRUE(equals(centred(U.element({1, -1, 1, -1, 1, -1})), Exacts(12, 0)));

  g.tensor()(whole, 1).assign(not_a_number);  // what the gradient leaves at 0 is never read
  g.tensor()(whole, whole, 2).assign(not_a_number);
  EXPECT_TRUE(equals(centred.adjoint()(g), {-27, 7, -6, -13, 33, 6}));
  const auto divergence = ts::divergence(
      centred.range(), {ts::Differencing::staggered, Pad::symmetric_adjoint, 0, {2}});
  EXPECT_TRUE(equals(divergence(g), {27, -7, 6, 13, -33, -6}));

  const Space cube({2, 2, 2});
  const auto slopes = ts::gradient(cube, {ts::Differencing::staggered, Pad::symmetric})(
      cube.element({0, 1, 4, 9, 16, 25, 36, 49}));
  EXPECT_TRUE(equals(slopes.tensor()(whole, 0, 0, 0), {28, 14, 7}));
}

TYPED_TEST(Channels, LaplaciansMatchTheWorkedAnswers) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T, Exec>({0, 0}, {3, 1.5}, {3, 3});
  const auto u = U.element({1, 2, 4, 3, 7, 5, 0, 6, 9});
  const auto neumann = ts::laplacian(U, {.pad = Pad::symmetric});
  const auto curvature = ts::laplacian(U, {.boundary = ts::LaplacianBoundary::curvature});
  const auto second_order = ts::laplacian(U, {.boundary = ts::LaplacianBoundary::second_order});
  EXPECT_TRUE(equals(neumann(u), {6, 9, -7, 11, -30, 11, 27, -11, -16}));
  EXPECT_TRUE(equals(neumann.adjoint()(u), values_of(neumann(u))));
  EXPECT_TRUE(equals(curvature(u), {0, 0, 0, 0, -30, 0, 0, 0, 0}));
  EXPECT_TRUE(equals(curvature.adjoint()(u), {0, 7, 0, 28, -70, 28, 0, 7, 0}));
  EXPECT_TRUE(equals(second_order(u), {0, 4, 0, -5, -30, 3, 0, -12, 0}));
  EXPECT_TRUE(equals(second_order.adjoint()(u), {11, -9, 13, 22, -70, 18, 27, -41, 29}));
}

TYPED_TEST(Channels, FollowTheDefinitionsWithChannelsLastInMemory) {
  USING_TYPES;
  const std::array h{1.0, 0.5, 2.0};
  const std::vector<double> weights{2, -0.5, 0, 1};
  for (const Place& n : {Place{3, 31, 33}, {33, 1, 4}, {2, 5, 1}}) {
    const auto side = [&](int t) { return h[t] * static_cast<double>(n[t]); };
    const auto C = ts::power_space(
        ts::uniform_grid<T, Exec>({0, 0, 0}, {side(0), side(1), side(2)}, ts::Shape(n)), {2, 2});
    const auto u = C.element(this->random({n[0], n[1], n[2], 2, 2}, 6).transpose({3, 4, 0, 1, 2}));
    for (const bool is_other : {false, true}) {
      const auto method = is_other ? ts::Differencing::staggered : ts::Differencing::forward;
      const auto G = ts::gradient(C, {method, Pad::symmetric, 0, weights});
      const auto g = G(u).tensor();
      const auto boundary =
          is_other ? ts::LaplacianBoundary::curvature : ts::LaplacianBoundary::second_order;
      const auto second = ts::laplacian(C, {.boundary = boundary})(u).tensor();
      for (const int c : {0, 1, 2, 3}) {
        const Exacts channel = values_of(u.tensor()(c / 2, c % 2));
        Exacts expected = gradient_by_hand(channel, n, h, is_other);
        for (Exact& value : expected) value *= weights[c];
        EXPECT_TRUE(equals(g(whole, c / 2, c % 2), expected));
        EXPECT_TRUE(equals(second(c / 2, c % 2), laplacian_by_hand(channel, n, h, is_other)));
      }
      EXPECT_LE(std::pow(ts::operator_norm(G), 2), 4 * 4 * (1 + 4 + 0.25));
    }
  }
}

TYPED_TEST(Channels, AreTheSameInOneBatchAsOneByOne) {
  USING_TYPES;
  const std::vector<double> weights{1, 2, -1, 0.5, 0, 4, 1, 1, -2};
  for (const ts::Shape& shape :
       {ts::Shape(33), ts::Shape(31, 8), ts::Shape(2, 1), ts::Shape(3, 4, 5)}) {
    const Space U(shape);
    const auto C = ts::power_space(U, 9);
    const auto expect_same = [&](const auto& make) {
      const auto all = make(C, weights);
      const auto x = C.element(this->random(C.shape(), 6));
      const auto y = all(x);
      const auto back = all.adjoint()(y);
      for (int c = 0; c < 9; ++c) {
        const auto one = make(U, std::vector{weights[c]});
        EXPECT_TRUE(equals(y.rank() > C.rank() ? y.tensor()(whole, c) : y.tensor()(c),
                           values_of(one(x.part(c)))));
        EXPECT_TRUE(equals(back.part(c), values_of(one.adjoint()(one(x.part(c))))));
      }
    };
    for (const auto method : {ts::Differencing::forward, ts::Differencing::staggered}) {
      expect_same([&](const Space& X, const auto& w) {
        return ts::gradient(X, {method, Pad::symmetric, 0, w});
      });
    }
    using enum ts::LaplacianBoundary;
    for (const auto boundary : {padded, second_order, curvature}) {
      expect_same([&](const Space& X, const auto& /*w*/) {
        return ts::laplacian(X, {.boundary = boundary});
      });
    }
  }
}

TYPED_TEST(Channels, HaveTheNormOfTheHeaviestAndFuse) {
  USING_TYPES;
  const auto C = ts::power_space(Space({2}), 2);
  const auto G = ts::gradient(C, {.pad = Pad::symmetric, .channel_weights = {1, -3}});
  EXPECT_NEAR(G.known_norm().value_or(0), 3 * std::sqrt(2), 1e-12);

  // Each end of a jump moves by the weight of its variation.
  const auto x = C.zero();
  const auto f = 0.5 * ts::l2_squared(C).translated(C.element({0, 1, 0, 1}));
  EXPECT_TRUE(ts::pdhg(x, f, 0.1 * ts::l1(G.range()), G, {.primal_convexity = 0}).fused);
  EXPECT_TRUE(all_close(values_of(x), {0.1, 0.9, 0.3, 0.7}, 1e-5));
  const auto A = ts::identity(C) - ts::laplacian(C);
  EXPECT_TRUE(ts::cg(x, A, C.element({3, -1, 2, 2})).fused);
  EXPECT_TRUE(this->near(x, {1, 0, 1, 1}));
}

TYPED_TEST(Channels, ProductsMatchTheWorkedAnswers) {
  USING_TYPES;
  const Space X({2, 3});
  const auto x = X.element({1, 2, 3, 4, 5, 6});
  const auto A = this->tensor({3, 2}, {1, 0, 2, 1, 0, -1});
  const auto right = ts::right_multiplication(A, X);
  EXPECT_TRUE(equals(right(x), {5, -1, 14, -1}));
  EXPECT_TRUE(equals(right.adjoint()(right(x)), {5, 9, 1, 14, 27, 1}));
  const auto batched = ts::right_multiplication(ts::stack(std::tuple{A, 2 * A}), Space({2, 2, 3}));
  EXPECT_TRUE(equals(
      batched(batched.domain().element(x.tensor()(ts::newaxis) + this->tensor({2, 1, 1}, {0, 0}))),
      {5, -1, 14, -1, 10, -2, 28, -2}));

  const auto B = this->tensor({2, 1, 2}, {1, -1, 2, 3});
  const auto columns = [&](Index last) {
    return ts::Indices(this->template of<Index>({2, 2}, {0, 2, 2, last}));
  };
  const auto indexed = ts::indexed_multiplication(B, columns(1), X);
  EXPECT_TRUE(equals(indexed(x), {2, 2, -12, -27}));
  EXPECT_TRUE(equals(indexed.adjoint()(indexed(x)), {-2, 36, 26, -2, 81, 56}));
  EXPECT_ERROR(ts::indexed_multiplication(B, columns(3), X), IndexError, "0 to 2", "3");
  EXPECT_ERROR(ts::indexed_multiplication(B, columns(-1), X), IndexError, "-1");
  EXPECT_ERROR(ts::right_multiplication(A.transpose(), X), ShapeError, "right_multiplication",
               "(2, 3)");
  EXPECT_ERROR(ts::right_multiplication(this->random({5, 3, 2}), X), ShapeError,
               "right_multiplication");
}

TYPED_TEST(Channels, IndexedProductsFollowTheDefinition) {
  USING_TYPES;
  const Space X({33, 7});
  const auto x = X.element(this->random(X.shape(), 4));
  const auto B = this->random({31, 2, 3}, 4);
  const auto P = ts::Generator(1).integers<Index, Exec>(0, 7, {31, 3});
  const Exacts xs = values_of(x);
  const Exacts bs = values_of(B);
  const auto ps = P.to_vector();
  Exacts expected;
  for (Index k = 0; k < Index{31} * 33 * 2; ++k) {
    const Index j = k / 66;
    Exact& total = expected.emplace_back(0);
    for (Index l = 0; l < 3; ++l)
      total -= bs[(j * 2 + k % 2) * 3 + l] * xs[k / 2 % 33 * 7 + ps[j * 3 + l]];
  }
  EXPECT_TRUE(equals(ts::indexed_multiplication(B, ts::Indices(P), X)(x), expected));
}

TYPED_TEST(Channels, RefuseWhatHasNoMeaning) {
  USING_TYPES;
  const auto C = ts::power_space(Space({4, 4}), 3);
  EXPECT_ERROR(ts::gradient(C, {.channel_weights = {1, 2}}), ShapeError, "2 channel weights",
               "3 channels");
  EXPECT_ERROR(ts::gradient(C, {.channel_weights = {1, 2, infinity}}), ValueError,
               "channel weight");
  EXPECT_ERROR(ts::gradient(C, {ts::Differencing::staggered, Pad::reflect}), ValueError,
               "staggered");
  EXPECT_ERROR(ts::laplacian(C, {Pad::periodic, 0, ts::LaplacianBoundary::curvature}), ValueError,
               "no pad");
  EXPECT_ERROR(ts::partial_derivative(C, 2), IndexError, "2");
  EXPECT_ERROR(ts::gradient(ts::product_space({C, Space({2})})), SpaceError, "gradient");
}

}  // namespace
}  // namespace tests
