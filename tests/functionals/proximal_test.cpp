// Every functional and its conjugate, on unevenly weighted spaces. A new one joins by one line.

#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(EveryProximal, ExtremeTypes);

enum class Has { prox, conjugate_value, gradient };

template <class T, class Exec>
double real_inner(const ts::Element<T, Exec>& a, const ts::Element<T, Exec>& b) {
  return static_cast<double>(exact(ts::inner(a, b)).real());
}

/// p is the proximal at x exactly if (x - p) / step is a subgradient at p.
template <class T, class Exec>
void check_prox(const ts::AnyFunctional<T, Exec>& f, Has has, double step, double size) {
  constexpr double rounding = 64 * std::numeric_limits<ts::real_t<T>>::epsilon();
  ts::Generator generator(7);
  const auto random = [&] {
    return f.space().element(generator.normal<T, Exec>(T(0), size, f.space().shape()));
  };
  const auto x = random();
  const auto p = f.prox(step, x);
  const auto slope = f.space().empty();
  ts::lincomb(1 / step, x, -1 / step, p, slope);
  const double value = f(p);
  ASSERT_TRUE(std::isfinite(value));
  const double reach = ts::norm(x) + ts::norm(p) + 1;
  const double tolerance = rounding * (std::abs(value) + reach * reach / step);
  for (int trial = 0; trial < 8; ++trial) {
    const auto near_x = random();
    ts::lincomb(std::ldexp(1, -trial), near_x, 1, x, near_x);
    const auto z = f.prox(step, near_x);
    EXPECT_GE(f(z), value + real_inner(slope, z) - real_inner(slope, p) - 4 * tolerance);
  }

  const auto in_place = x.copy();
  f.prox(step, in_place, in_place);
  EXPECT_TRUE(equals(in_place, values_of(p)));

  const auto dual = f.space().empty();
  ts::lincomb(1 / step, x, 0, x, dual);
  f.conjugate().prox(1 / step, dual, dual);
  EXPECT_LE(ts::dist(dual, slope), rounding * reach / step) << "Moreau's identity";
  if (has >= Has::conjugate_value) {
    EXPECT_NEAR(value + f.conjugate()(dual), real_inner(p, dual), tolerance)
        << "Fenchel's equality";
  }
}

template <class T, class Exec>
void check_functional(const std::string& name, Has has, const ts::AnyFunctional<T, Exec>& f) {
  SCOPED_TRACE(name);
  for (const auto& [step, size] : {std::pair(0.4, 1.0), {3, 0.05}, {0.7, 2.5}}) {
    check_prox(f, has, step, size);
    if (has >= Has::conjugate_value) check_prox(f.conjugate(), has, step, size);
  }
  if (has >= Has::gradient) {
    ts::Generator generator(9);
    const auto x =
        f.prox(0.01, f.space().element(generator.normal<T, Exec>(T(3), 1, f.space().shape())));
    EXPECT_TRUE(ts::check_derivative(f, x));
    const auto in_place = x.copy();
    f.gradient(in_place, in_place);
    EXPECT_TRUE(equals(in_place, values_of(f.gradient(x))));
  }
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are also printed
#define CHECK_FUNCTIONAL(has, ...) \
  check_functional(#__VA_ARGS__, Has::has, ts::AnyFunctional(__VA_ARGS__))

struct HalfSquare {
  template <class T>
  KOKKOS_FUNCTION auto operator()(const T& x) const {
    return ts::detail::math::squared_modulus(x) / 2;
  }
};

struct ShrinkEntry {
  template <class Real, class T>
  KOKKOS_FUNCTION T operator()(Real step, const T& x) const {
    return x / (1 + step);
  }
};

TYPED_TEST(EveryProximal, OfNorms) {
  USING_TYPES;
  const auto X = this->uneven(Space({5}));
  const auto V = this->uneven(ts::power_space(X, 3));
  const auto P = this->uneven(ts::product_space({X, V}));
  CHECK_FUNCTIONAL(gradient, ts::zero_functional(X));
  CHECK_FUNCTIONAL(gradient, ts::l1(P));
  CHECK_FUNCTIONAL(gradient, ts::l2(P));
  CHECK_FUNCTIONAL(gradient, ts::l2_squared(V));
  CHECK_FUNCTIONAL(conjugate_value, ts::linf(V));
  CHECK_FUNCTIONAL(conjugate_value, ts::l1_ball(P, 2));
  CHECK_FUNCTIONAL(conjugate_value, ts::l2_ball(V, 2));
  CHECK_FUNCTIONAL(conjugate_value, ts::linf_ball(V, 0.7));
  CHECK_FUNCTIONAL(gradient, ts::group_l1(V));
  CHECK_FUNCTIONAL(gradient, ts::group_l1(V, {.exponent = 1}));
  CHECK_FUNCTIONAL(gradient, ts::huber(V, 0.5));
  CHECK_FUNCTIONAL(gradient, ts::group_huber(V, 2));
  CHECK_FUNCTIONAL(prox, ts::pointwise_functional(V, HalfSquare{}, ShrinkEntry{}));
  for (const Index rows : {1, 2, 3, 5}) {
    const auto M = this->uneven(ts::power_space(V, rows));
    for (const double q : {1.0, 2.0, infinity})
      CHECK_FUNCTIONAL(conjugate_value, ts::nuclear_norm(M, {q}));
    CHECK_FUNCTIONAL(conjugate_value, ts::frobenius_ball(M, 1.5));
    CHECK_FUNCTIONAL(conjugate_value, ts::spectral_ball(M, 1.5));
    CHECK_FUNCTIONAL(conjugate_value, ts::nuclear_ball(M, 1.5));
  }
}

TYPED_TEST(EveryProximal, OfRealSpaces) {
  USING_TYPES;
  if constexpr (!ts::is_complex<T>) {
    const auto X = this->uneven(ts::power_space(this->uneven(Space({4})), 2));
    const auto g = X.element({1, 0.5, 3, 2, 0.1, 1, 7, 4});
    const auto with_zeros = X.element({1, 0, 3, 2, 0, 1, 7, 4});
    CHECK_FUNCTIONAL(conjugate_value, ts::nonnegativity(X));
    CHECK_FUNCTIONAL(conjugate_value, ts::box(X, -0.5, with_zeros));
    CHECK_FUNCTIONAL(conjugate_value, ts::simplex(X, 2));
    CHECK_FUNCTIONAL(conjugate_value, ts::sum_constraint(X, -2));
    CHECK_FUNCTIONAL(gradient, ts::kullback_leibler(X, with_zeros));
    CHECK_FUNCTIONAL(gradient, ts::kl_cross_entropy(X, g));
    CHECK_FUNCTIONAL(conjugate_value, ts::kl_cross_entropy(X, with_zeros));
    for (const Index d : {1, 2, 3}) {
      const auto V = this->uneven(ts::power_space(this->uneven(Space({33})), d + 1));
      CHECK_FUNCTIONAL(prox, ts::quadratic_epigraph(V, 1.5));
      CHECK_FUNCTIONAL(prox, ts::quadratic_epigraph(V, 3, {.radius = 0.8}));
      CHECK_FUNCTIONAL(
          prox, ts::piecewise_linear_epigraph(V, this->random({9, d}), this->random({33, 9})));
    }
  } else {
    GTEST_SKIP() << "these need an order";
  }
}

TYPED_TEST(EveryProximal, OfOthers) {
  USING_TYPES;
  const auto X = this->uneven(Space({5}));
  const auto V = this->uneven(ts::power_space(X, 3));
  const auto P = this->uneven(ts::product_space({X, V}));
  const ts::AnyFunctional<T, Exec> f = ts::group_huber(V, 0.5);
  const auto M = ts::matrix_operator(this->random({5, 5}), X, X);
  const auto b = this->random_in(V);
  const auto square = ts::l2_squared(V);
  const auto clear_and_shrink = [&](double step, const auto& x, const auto& out) {
    out.assign(0);
    square.prox(step, x, out);
  };
  const ts::FunctionalParts<T, Exec> own{
      .value = square, .prox = clear_and_shrink, .conjugate_value = square.conjugate()};
  CHECK_FUNCTIONAL(gradient, 0.3 * f);
  CHECK_FUNCTIONAL(gradient, f.rescaled(-2));
  CHECK_FUNCTIONAL(gradient, f.translated(b));
  CHECK_FUNCTIONAL(gradient, f.tilted(b) + 3);
  CHECK_FUNCTIONAL(gradient, f.plus_quadratic(0));
  CHECK_FUNCTIONAL(gradient, f.plus_quadratic(0.6));
  CHECK_FUNCTIONAL(gradient, 0.7 * ts::l2_squared(V).translated(b));
  CHECK_FUNCTIONAL(conjugate_value, ts::custom_functional(V, own));
  CHECK_FUNCTIONAL(gradient, ts::separable_sum(P, {ts::l1(X), f}));
  CHECK_FUNCTIONAL(gradient, ts::quadratic_form(0.1 * M.adjoint() * M + ts::identity(X)));
}

}  // namespace
}  // namespace tests
