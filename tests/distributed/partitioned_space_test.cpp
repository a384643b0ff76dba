#include "array/exchange.hpp"
#include "slabs.hpp"

namespace tests {
namespace {

TEST(PartitionedSpace, GivesTheFirstRanksOneRowMore) {
  const Index ranks = ts::world().size();
  const Volume U = ts::partitioned(Volume({2 * ranks + 1, 3}));
  const Index extra = my_rank() == 0 ? 1 : 0;
  EXPECT_EQ(U.shape(), ts::Shape(2 * ranks + 1, 3));
  EXPECT_EQ(U.local_shape(), ts::Shape(2 + extra, 3));
  EXPECT_EQ(U.zero().global_offset(), 2 * my_rank() + 1 - extra);
  EXPECT_EQ(ts::power_space(U, 4).local_shape(), ts::Shape(4, 2 + extra, 3));
  EXPECT_EQ(ts::power_space(U, 4),
            ts::partitioned(ts::power_space(Volume(U.shape()), 4), MPI_COMM_WORLD));
  EXPECT_NE(U, Volume(U.shape()));
}

TEST(PartitionedSpace, SumsHaveTheirClosedFormsOnEveryRank) {
  for_each_split(7, [](const Spread& spread) {
    const Field x =
        spread(Volume({7, 3}).with_weight(0.5)).element(ts::arange<double>(21).reshape({7, 3}));
    EXPECT_EQ(ts::sum(x), 210);
    EXPECT_EQ(ts::inner(x, x), 0.5 * 20 * 21 * 41 / 6);
    EXPECT_EQ(ts::argmax(x), 20);
    EXPECT_EQ(ts::max(-x - 1), -1);
    EXPECT_EQ(ts::count_nonzero(x), 20);
  });
}

TEST(PartitionedSpace, AllRanksGetTheSameBits) {
  const Field x = noise_in(ts::partitioned(box_grid({101, 37})));
  const std::array own{ts::norm(x), ts::sum(x), ts::var(x)};
  auto first = own;
  MPI_Bcast(first.data(), 3, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  EXPECT_EQ(own, first);
}

TEST(PartitionedSpace, MeasuresUnderEveryWeighting) {
  const Volume plain({5, 4, 3});
  const Volume grid = box_grid(plain.shape());
  for (const Volume& space :
       {plain, grid, with_random_weights(grid), plain.with_exponent(1), grid.with_exponent(3),
        grid.with_exponent(infinity), plain.with_axis_weights({{1, 2, 3, 4, 5}, 0.5, {3, 1, 2}}),
        ts::power_space(grid, 2).with_weights(ts::tensor<double>(2, {1, 3})),
        ts::power_space(grid.with_exponent(1), {2, 3}).with_exponent(4)}) {
    expect_same_when_split(space, [](const Volume& U, Results& results) {
      const Field x = noise_in(U);
      const Field y = noise_in(U, 2);
      const Field huge = U.empty();
      ts::lincomb(1e200, x, -2e200, y, huge);
      results.add(x, huge, ts::norm(x), ts::norm(huge), ts::dist(x, y), ts::norm(x - y),
                  U.from_local(U.local_weights()));
      if (structure_of(U)->has_inner_product()) results.add(ts::inner(x, y));
    });
  }
}

TEST(PartitionedSpace, TakesWeightsAfterItIsSplit) {
  expect_same_when_split(box_grid({5, 4}), [](const Volume& U, Results& results) {
    const auto weights = ts::Generator(3).uniform<double>(1, 2, U.shape());
    for (const Volume& X : {with_random_weights(U), U.with_weights(weights),
                            U.with_axis_weights({{1, 2, 3, 4, 5}, 2})}) {
      results.add(ts::norm(noise_in(X)), ts::norm(noise_in(X.complex_space())));
    }
  });
}

TEST(PartitionedSpace, ExpressionsReductionsAndViews) {
  expect_same_when_split(box_grid({7, 4}), [](const Volume& U, Results& results) {
    const Field x = noise_in(U);
    const auto column = ts::arange<double>(7).reshape({7, 1});
    results.add(ts::eval(x * column + ts::arange<double>(4)),
                U.element(U.coordinate(0) * U.coordinate(1)));
    results.add(ts::mean(x), ts::var(x), ts::min(x), ts::argmin(x), ts::any(x > 1),
                ts::all(x > -1));
    results.add(ts::sum(x, 1), ts::norm(ts::max(x, 1, ts::keepdims)), ts::cumsum(x, 1));
    const Field part = x(slice(1, 6, 2), slice(1, 3));
    results.add(part, ts::norm(part), x(whole, 2));
    part.assign(7);
    results.add(x);
  });
}

TEST(PartitionedSpace, AProductCountsAWholePartOnce) {
  expect_same_when_split(box_grid({5, 3}), [](const Volume& U, Results& results) {
    const Volume P = ts::product_space({U, Volume({4}).with_weight(3), ts::power_space(U, 2)});
    const Field x = noise_in(P);
    results.add(x, ts::norm(x), ts::inner(x, noise_in(P, 2)), ts::sum(x), ts::eval(2 * x + 1),
                ts::norm(x.part(1)));
  });
}

TEST(PartitionedSpace, ScattersAndGathersAtAnyRoot) {
  for_each_split(5, [](const Spread& spread) {
    const Volume V = ts::power_space(spread(Volume({5, 3})), 2);
    const auto values = ts::arange<double>(30).reshape(V.shape());
    const Field x =
        ts::scatter(V, my_rank() == last_rank() ? values : ts::zeros<double>(0), last_rank());
    const Index start = x.global_offset();
    EXPECT_TRUE(
        equals(x.local(), values_of(values(whole, slice(start, start + V.local_shape()[1])))));
    const auto gathered = ts::gather(x);
    EXPECT_EQ(gathered.has_value(), my_rank() == 0);
    EXPECT_TRUE(equals(gathered.value_or(values), values_of(values)));
  });
}

TEST(PartitionedSpace, StaysWithinTheUsersCommunicator) {
  MPI_Comm half = MPI_COMM_NULL;
  const int colour = my_rank() % 2;
  MPI_Comm_split(MPI_COMM_WORLD, colour, 0, &half);
  const Volume U = ts::partitioned(Volume({4 + colour, 2}), half);
  MPI_Comm_free(&half);
  EXPECT_EQ(ts::sum(U.one()), 8 + 2 * colour);
  EXPECT_EQ(ts::sum(ts::laplacian(U)(U.one())), -12 - 2 * colour);  // minus the perimeter
  EXPECT_ERROR(ts::dist(U.one(), ts::partitioned(Volume({4, 2})).one()), SpaceError);
}

TEST(PartitionedSpace, MessagesMayPassThroughPinnedMemory) {
  const int size = ts::world().size();
  const int previous = (my_rank() + size - 1) % size;
  const auto table = ts::full<double>({2, 2}, my_rank());
  ts::detail::Exchange<Kokkos::DefaultExecutionSpace> exchange("test", *ranks_of(ts::world()),
                                                               true);
  exchange.send((my_rank() + 1) % size, raw_of(table(whole, 0)));
  exchange.receive(previous, raw_of(table(whole, 1)));
  exchange.run();
  EXPECT_TRUE(
      equals(table, {exact(my_rank()), exact(previous), exact(my_rank()), exact(previous)}));
}

TEST(PartitionedSpace, ArrayCallsThatNeedTheWholeRefuseByName) {
  const Volume U = ts::partitioned(Volume({4, 4}));
  const Field x = U.one();
  const auto plain = ts::ones<double>({4, 4});
  EXPECT_ERROR(x.tensor(), SpaceError, "tensor", "partitioned");
  EXPECT_ERROR(x.to_vector(), SpaceError, "to_vector");
  EXPECT_ERROR(x(0), SpaceError, "indexing");
  EXPECT_ERROR(x(x > 0), SpaceError, "indexing by arrays");
  EXPECT_ERROR(U.weights(), SpaceError, "weights");
  EXPECT_ERROR(ts::sum(x, 0), SpaceError, "sum", "axis 0");
  EXPECT_ERROR(ts::cumsum(x, 0), SpaceError, "cumsum");
  EXPECT_ERROR(ts::matmul(x, plain), SpaceError, "matmul");
  EXPECT_ERROR(ts::rfft(x), SpaceError, "rfft");
  EXPECT_ERROR(ts::sort(x), SpaceError, "sort");
  EXPECT_ERROR(ts::save_png("never.png", x), SpaceError, "save_png");
  EXPECT_ERROR(plain.assign(x), SpaceError, "assign");
  EXPECT_ERROR(x + Volume({4, 4}).one(), SpaceError, "partitioned");
}

}  // namespace
}  // namespace tests
