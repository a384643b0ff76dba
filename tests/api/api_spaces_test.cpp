#include "promise.hpp"

namespace promise {
namespace {

static_assert(std::same_as<Space::element_type, ts::Element<double>>);

TEST(ApiSpaces, Weights) {
  const Space plain({2});
  const ts::AxisWeights weights{1, 4};
  EXPECT_TRUE(!weights.is_uniform() && weights.values() == (Values{1, 4}) && weights[1] == 4);
  const Space X = plain.with_axis_weights({weights});
  EXPECT_TRUE(has(X.weights(), {1, 4}));
  EXPECT_TRUE(has(plain.with_weight(2).weights(), {2, 2}));
  EXPECT_TRUE(has(plain.with_weights(list({5, 6})).weights(), {5, 6}));
  EXPECT_EQ(X.with_exponent(1).exponent(), 1);
  EXPECT_TRUE(X.complex_space().real_space() == X.astype<double>());
  EXPECT_EQ(printed(X), to_string(X));

  const auto x = X.element({3, 2});
  EXPECT_TRUE(X.contains(x) && !plain.contains(x) && x.space() == X);
  EXPECT_EQ(ts::norm(x), 5);
  EXPECT_EQ(ts::dist(x, X.zero()), 5);
  EXPECT_EQ(ts::inner(x, X.one()), 11);
  const auto out = X.empty();
  ts::lincomb(2, x, -1, X.one(), out);
  EXPECT_TRUE(has(out.tensor(), {5, 3}));
  EXPECT_EQ(ts::norm(x(ts::slice(1, 2))), 4);
}

TEST(ApiSpaces, OwnMetrics) {
  const Space X({2});
  EXPECT_EQ(ts::norm(X.with_inner([](auto x, auto y) { return 2 * ts::dot(x, y); }).one()), 2);
  EXPECT_EQ(ts::norm(X.with_norm([](auto x) { return ts::dot(x, x); }).one()), 2);
  const Space Y = X.with_dist([](auto x, auto y) { return ts::dot(x, y); });
  EXPECT_EQ(ts::dist(Y.one(), Y.one()), 2);
}

struct Doubled {
  KOKKOS_FUNCTION double operator()(double x) const { return 2 * x; }
};

TEST(ApiSpaces, Grids) {
  const ts::GridOptions options{
      .nodes_on_boundary = {ts::BoundaryNodes{.lower = true, .upper = true}}};
  const Space U = ts::uniform_grid<double>({0}, {4}, 3, options);
  EXPECT_TRUE(U.is_grid());
  EXPECT_EQ(U.cell_side(0), 2);
  EXPECT_TRUE(has(U.nodes(0), {0, 2, 4}));
  EXPECT_TRUE(has(U.coordinate(0), {0, 2, 4}));
  EXPECT_TRUE(has(ts::sample<1>(U, Doubled{}), {0, 4, 8}));

  const Space pixel = ts::uniform_grid<double>({1, 1});
  const ts::Ellipse disc{.value = 3, .centre = {0, 0}, .half_axes = {2, 2}, .angle = 0};
  EXPECT_TRUE(has(ts::ellipse_phantom(pixel, {disc}, ts::PhantomOptions{.samples = 2}), {3}));
  EXPECT_TRUE(has(ts::shepp_logan(pixel), {0.2}));
  EXPECT_EQ(ts::shepp_logan_ellipses(ts::PhantomContrast::original)[0].value, 2);
  EXPECT_EQ(ts::shepp_logan_ellipses(ts::PhantomContrast::modified)[0].value, 1);
}

TEST(ApiSpaces, Products) {
  const Space X({1});
  const Space P = ts::product_space({X, X, Space({2})});
  EXPECT_TRUE(P.is_product() && !P.is_power());
  EXPECT_EQ(P.part_count(), 3);
  EXPECT_TRUE(P.part(0) == X && P.parts(ts::slice(0, 2)) == ts::power_space(X, 2));
  EXPECT_TRUE(has(P.element({1, 2, 3, 4}).part(2), {3, 4}));
}

TEST(ApiSpaces, OneProcessHoldsAll) {
  const Space X({2});
  EXPECT_FALSE(X.is_partitioned());
  EXPECT_EQ(X.local_shape(), X.shape());
  EXPECT_TRUE(has(X.local_weights(), {1, 1}));
  const auto x = X.from_local(list({1, 2}));
  EXPECT_EQ(x.global_offset(), 0);
  EXPECT_TRUE(has(ts::scatter(X, x.local()), {1, 2}));
  EXPECT_TRUE(has(ts::gather(x).value_or(list({})), {1, 2}));
  EXPECT_TRUE(has(ts::all_gather(x), {1, 2}));
}

#ifdef TENSPACE_HAS_MPI
TEST(ApiSpaces, Ranks) {
  EXPECT_FALSE(ts::is_mpi_job());
  const ts::Communicator ranks = ts::world();
  EXPECT_EQ(ranks.rank(), 0);
  EXPECT_EQ(ranks.size(), 1);
  ranks.together([&] { ranks.require_same("settings"); });
  const Space X = ts::partitioned(Space({4}), MPI_COMM_SELF, ts::PartitionOptions{.rows = {4}});
  EXPECT_EQ(ts::norm(X.one()), 2);
}
#endif

}  // namespace
}  // namespace promise
