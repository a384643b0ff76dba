// Projections on balls of matrices and on epigraphs.

#include <numeric>

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Projections, Doubles);

TYPED_TEST(Projections, OnBallsMatchTheWorkedAnswers) {
  USING_TYPES;
  const auto matrices = [](Index rows, Index columns) {
    return ts::power_space(Space({1}), {rows, columns});
  };
  const auto M = matrices(2, 2);
  const auto m = M.element({3, 0, 4, 5});
  EXPECT_TRUE(rounds_to(ts::frobenius_ball(M, 3).prox(1, m), {1.272792, 0, 1.697056, 2.121320}));
  EXPECT_TRUE(
      rounds_to(ts::spectral_ball(M, 3).prox(1, m), {2.170820, -0.829180, 1.512461, 2.512461}));
  EXPECT_TRUE(
      rounds_to(ts::nuclear_ball(M, 6).prox(1, m), {1.683282, 0.658359, 3.341641, 3.683282}));
  EXPECT_TRUE(rounds_to(ts::nuclear_norm(M).prox(3, m), {0.829180, 0.829180, 2.487539, 2.487539}));

  const auto wide = matrices(2, 3);
  const auto tall = matrices(3, 2);
  const long double third = 1.0L / 3;
  EXPECT_TRUE(this->near(ts::spectral_ball(wide, 2).prox(1, wide.element({1, 2, 2, 1, 0.5, -1})),
                         {2 * third, 4 * third, 4 * third, 1, 0.5, -1}));
  EXPECT_TRUE(this->near(ts::spectral_ball(tall, 2).prox(1, tall.element({1, 1, 2, 0.5, 2, -1})),
                         {2 * third, 1, 4 * third, 0.5, 4 * third, -1}));
  EXPECT_TRUE(this->near(ts::spectral_ball(M, 1).prox(1, M.element({3, -4, 4, 3})),
                         {0.6L, -0.8L, 0.8L, 0.6L}));
  EXPECT_TRUE(this->near(ts::nuclear_ball(M, 2).prox(1, M.element({3, -4, 4, 3})),
                         {0.6L, -0.8L, 0.8L, 0.6L}));

  // Of rank 0 or 1, a matrix has the same norm in all three.
  for (const Space& S : {M, matrices(1, 4), matrices(4, 1)}) {
    for (const auto& ball :
         {ts::frobenius_ball(S, 1), ts::spectral_ball(S, 1), ts::nuclear_ball(S, 1)}) {
      EXPECT_TRUE(equals(ball.prox(1, S.zero()), {0, 0, 0, 0}));
      EXPECT_TRUE(this->near(ball.prox(1, S.element({1, 2, 2, 4})), {0.2L, 0.4L, 0.4L, 0.8L}));
    }
  }
  EXPECT_ERROR(ts::nuclear_ball(M, 0), ValueError, "nuclear_ball", "radius");
}

TYPED_TEST(Projections, OnAParabolaMatchTheWorkedAnswers) {
  USING_TYPES;
  const auto V = ts::power_space(Space({1}), 3);
  const auto W = ts::power_space(Space({1}), 2);
  const auto bowl = ts::quadratic_epigraph(V, 2);
  const auto cup = ts::quadratic_epigraph(V, 2, {.radius = 0.5});
  EXPECT_TRUE(rounds_to(bowl.prox(1, V.element({1.8, 2.4, 0})), {0.6, 0.8, 1}));
  EXPECT_TRUE(
      rounds_to(ts::quadratic_epigraph(W, 2).prox(1, W.element({3, 4})), {2.056545, 4.229379}));
  EXPECT_TRUE(rounds_to(cup.prox(1, V.element({1.8, 2.4, 0})), {0.3, 0.4, 0.25}));
  EXPECT_TRUE(rounds_to(cup.prox(1, V.element({1.8, 2.4, 1})), {0.3, 0.4, 1}));
  EXPECT_TRUE(rounds_to(bowl.translated(V.element({1, 1, -1})).prox(1, V.element({2.8, 3.4, -1})),
                        {1.6, 1.8, 0}));
  EXPECT_TRUE(equals(bowl.prox(1, V.element({0, 0, -2})), {0, 0, 0}));
  EXPECT_TRUE(equals(bowl.prox(1, V.element({0, 0, 2})), {0, 0, 2}));
  EXPECT_EQ(cup(V.element({0.3, 0.5, 9})), infinity);
  EXPECT_EQ(bowl(V.element({1, 0, 0.9})), infinity);
  EXPECT_TRUE(std::isnan(bowl(V.element({1, not_a_number, 0.9}))));

  // A step along the normal (2s, -1) at (s, s²) leads back to it, at any scale.
  for (const double s : {1e-40, 1e-3, 7.0, 1e40}) {
    for (const double away : {1e-9, 1.0, 1e9}) {
      const auto p =
          ts::quadratic_epigraph(W, 2).prox(1, W.element({s + away * 2 * s, s * s - away}));
      EXPECT_TRUE(all_close(values_of(p), {s, s * s}, 1e-14, 0)) << s << ' ' << away;
    }
  }
  EXPECT_ERROR(ts::quadratic_epigraph(V, 0), ValueError, "curvature");
  EXPECT_ERROR(ts::quadratic_epigraph(V, 1, {.radius = not_a_number}), ValueError, "radius");
  EXPECT_ERROR(ts::quadratic_epigraph(Space({3}), 1), SpaceError, "power");
}

TYPED_TEST(Projections, OnPiecesMatchTheWorkedAnswers) {
  USING_TYPES;
  const auto V = ts::power_space(Space({4}), 2);
  const auto slopes = this->tensor({3, 1}, {-1, 0, 2});
  const auto offsets = this->tensor({3}, {0, 0, 2});
  const auto z = V.element({3, 1.5, -2, 0, 0, -1, 0, 1});
  const auto above = ts::piecewise_linear_epigraph(V, slopes, offsets);
  EXPECT_TRUE(this->near(above.prox(1, z), {1.4L, 1, -1, 0, 0.8L, 0, 1, 1}));
  EXPECT_EQ(above(z), infinity);
  EXPECT_TRUE(equals(ts::piecewise_linear_epigraph(V, slopes, offsets + infinity).prox(1, z),
                     values_of(z)));
  const auto W = ts::power_space(Space({1}), 3);
  const auto corner = ts::piecewise_linear_epigraph(W, this->tensor({3, 2}, {0, 0, 1, 0, 0, 1}),
                                                    ts::zeros<T, Exec>(3));
  EXPECT_TRUE(this->near(corner.prox(1, W.element({2, 2, -1})), {1, 1, 1}));

  const auto out = V.zero();
  EXPECT_ERROR(ts::piecewise_linear_epigraph(V, slopes, offsets, {.max_steps = 1}).prox(1, z, out),
               ValueError, "max_steps");
  EXPECT_TRUE(equals(out, Exacts(8, 0)));
  EXPECT_ERROR(
      ts::piecewise_linear_epigraph(V, slopes, offsets, {.pieces = ts::Indices<Exec>{0, 3}}),
      IndexError, "3");
  EXPECT_ERROR(ts::piecewise_linear_epigraph(V, slopes, offsets - infinity), ValueError, "offsets");
  EXPECT_ERROR(ts::piecewise_linear_epigraph(W, slopes, offsets), ShapeError, "(3, 2)", "(3, 1)");
  EXPECT_ERROR(ts::piecewise_linear_epigraph(V, slopes, this->random({3, 3})), ShapeError,
               "offsets");
  EXPECT_ERROR(ts::piecewise_linear_epigraph(ts::power_space(Space({1}), 5), slopes, offsets),
               ValueError, "components");
}

/// A normal, and then the bound on its product with a point.
using Constraint = std::vector<long double>;

long double overshoot(const Constraint& side, const std::vector<long double>& p) {
  return std::inner_product(p.begin(), p.end(), side.begin(), -side.back());
}

/// The nearest of the feasible projections on every set of borders.
Exacts nearest_by_trying(const std::vector<Constraint>& sides, const std::vector<long double>& z) {
  Exacts best;
  long double least = HUGE_VALL;
  for (unsigned set = 0; set < 1U << sides.size(); ++set) {
    std::vector<Constraint> orthogonal;
    auto p = z;
    for (std::size_t k = 0; k < sides.size(); ++k) {
      if ((set >> k & 1) == 0) continue;
      Constraint side = sides[k];
      const auto overlap = [&](const Constraint& other) {
        return std::inner_product(side.begin(), side.end() - 1, other.begin(), 0.0L);
      };
      for (const Constraint& earlier : orthogonal) {
        const long double share = overlap(earlier);
        for (std::size_t j = 0; j < side.size(); ++j) side[j] -= share * earlier[j];
      }
      const long double length = std::sqrt(overlap(side));
      if (length < 1e-9) continue;
      for (long double& entry : side) entry /= length;
      const long double gap = overshoot(side, p);
      for (std::size_t j = 0; j < p.size(); ++j) p[j] -= gap * side[j];
      orthogonal.push_back(side);
    }
    long double distance = 0;
    for (std::size_t j = 0; j < p.size(); ++j) distance = std::hypot(distance, p[j] - z[j]);
    if (distance < least &&
        std::ranges::all_of(
            sides, [&](const Constraint& side) { return overshoot(side, p) < 1e-15; })) {
      least = distance;
      best.assign(p.begin(), p.end());
    }
  }
  return best;
}

TYPED_TEST(Projections, OnPiecesAgreeWithTryingEveryActiveSet) {
  USING_TYPES;
  constexpr Index pieces = 11;
  constexpr Index listed = 7;
  constexpr Index lists = 5;
  constexpr Index tables = 33;
  for (const Index d : {1, 2, 3}) {
    for (const int bits : {1, 20}) {  // few bits repeat pieces, and make many meet in one corner
      const auto V = ts::power_space(Space({lists, tables}), d + 1);
      const auto slopes = ts::eval(4 * this->random({pieces, d}, bits));
      const auto offsets = ts::eval(ts::where(this->random({tables, pieces}) > -0.7,
                                              this->random({tables, pieces}, bits), infinity));
      const auto chosen = ts::Generator(d).integers<Index, Exec>(0, pieces, {lists, 1, listed});
      const auto z = V.element(3 * this->random(V.shape(), bits + 1));
      z.part(d) -= 2;
      const auto f =
          ts::piecewise_linear_epigraph(V, slopes, offsets, {.pieces = ts::Indices(chosen)});
      const auto p = f.prox(1, z);
      EXPECT_EQ(f(p), 0);

      const auto v = slopes.to_vector();
      const auto b = offsets.to_vector();
      const auto list = chosen.to_vector();
      const auto points = ts::moveaxis(z.tensor(), 0, -1).to_vector();
      Exacts expected;
      for (Index point = 0; point < lists * tables; ++point) {
        std::vector<Constraint> sides;
        for (Index s = 0; s < listed; ++s) {
          const Index k = list[point / tables * listed + s];
          const double bound = b[point % tables * pieces + k];
          if (bound == infinity) continue;
          Constraint& side = sides.emplace_back(&v[k * d], &v[k * d] + d);
          side.insert(side.end(), {-1, bound});
        }
        const double* const own = &points[point * (d + 1)];
        for (const Exact& entry : nearest_by_trying(sides, {own, own + d + 1}))
          expected.push_back(entry);
      }
      EXPECT_TRUE(all_close(values_of(ts::moveaxis(p.tensor(), 0, -1)), expected, 1e-11))
          << d << ' ' << bits;
    }
  }
}

}  // namespace
}  // namespace tests
