// What one rank finds must reach all, and leave them fit to go on.

#include "slabs.hpp"

namespace tests {
namespace {

class OneRankFails : public ::testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(ts::norm(ts::laplacian(U, {Pad::periodic})(U.one())), 0); }

  const bool is_last = my_rank() == last_rank();
  const bool has_company = last_rank() > 0;
  const Volume U = ts::partitioned(Volume({8, 4096}));  // rows too long to be sent at once
};

TEST_F(OneRankFails, WhileTheOthersWaitForHalosOrSums) {
  const ts::AnyOperator<double> A = ts::laplacian(U, {Pad::periodic});
  const Field x = noise_in(U);
  for (const bool sums_first : {false, true}) {
    const auto work = [&] {
      if (is_last) throw ts::IoError("no luck");
      ts::norm(sums_first ? x : A(A(A(x))));
    };
    EXPECT_ERROR(ts::world().together(work), IoError, "no luck", is_last ? "" : "on rank");
  }
}

TEST_F(OneRankFails, OnlyAfterAnExchangeThatTheOthersFinish) {
  const ts::AnyOperator<double> A = ts::laplacian(U, {Pad::periodic});
  for (int round = 0; round < 20; ++round) {
    bool has_finished = false;
    const auto work = [&] {
      const Field y = A(U.one());
      has_finished = true;
      if (is_last) throw ts::IoError("no luck");
      ts::norm(A(y));
    };
    EXPECT_ERROR(ts::world().together(work), IoError, "no luck");
    EXPECT_TRUE(has_finished);
  }
}

TEST_F(OneRankFails, InTheCallbackOfASolverWhoseUnknownIsWhole) {
  const Volume row({4096});
  const ts::AnyOperator<double> repeat = ts::linear_operator(
      row, U, [](auto x, auto out, const ts::Slab& /*slab*/) { out.assign(x); },
      [](auto y, auto out, const ts::Slab& slab) {
        out.assign(ts::sum(y, 0));
        slab.all_reduce(out);
      });
  const std::function<bool(const Field&, const ts::Progress&)> callback =
      [&](const Field& /*x*/, const ts::Progress& at) { return !is_last || at.iteration < 2; };
  EXPECT_EQ(ts::landweber(row.zero(), repeat, U.one(), {.step = 0.01}, callback).iterations, 2);
  const ts::AnyFunctional<double> f = ts::l2_squared(row);
  const auto report =
      ts::douglas_rachford(row.one(), f, {{ts::l2_squared(U), repeat}}, {}, callback);
  EXPECT_EQ(report.iterations, 2);
}

TEST_F(OneRankFails, InASolversCallbackOrByStoppingIt) {
  const Field x = U.zero();
  const auto solve = [&](const std::function<bool(const Field&, const ts::Progress&)>& callback) {
    return ts::landweber(x, ts::AnyOperator(ts::laplacian(U)), U.one(), {.max_iterations = 9},
                         callback);
  };
  EXPECT_EQ(solve([&](const Field& /*x*/, const ts::Progress& at) {
              return !is_last || at.iteration < 3;
            }).iterations,
            3);
  EXPECT_ERROR(solve([&](const Field& /*x*/, const ts::Progress& /*at*/) {
                 return is_last ? throw ts::ValueError("enough") : true;
               }),
               ValueError, "enough");
}

TEST_F(OneRankFails, ForLackOfMemory) {
  const Field x = U.zero();
  const Field b = U.one();
  if (is_last) ts::set_memory_limit(ts::memory_usage().current_bytes);
  EXPECT_ERROR(ts::cg(x, ts::AnyOperator(-ts::laplacian(U)), b), MemoryError);
  ts::set_memory_limit(std::nullopt);
}

TEST_F(OneRankFails, OnValuesThatOnlyItHolds) {
  const Field x = U.one();
  x(slice(7, 8)).assign(0);
  EXPECT_ERROR(ts::multiplication(x).inverse(), ValueError, "factor of 0");
  EXPECT_ERROR(U.with_weights(x), ValueError, "positive");
  EXPECT_ERROR(ts::box(U, 0.5, x), ValueError, "lower bound");
  x(slice(7, 8)).assign(not_a_number);
  EXPECT_TRUE(std::isnan(ts::norm(x)));
  EXPECT_TRUE(std::isnan(ts::max(x)));
}

TEST_F(OneRankFails, OnAShape) {
  EXPECT_ERROR(U.from_local(is_last ? ts::zeros<double>(3) : U.one().local()), ShapeError,
               "from_local", "(3");
  EXPECT_ERROR(ts::scatter(U, ts::zeros<double>(3), last_rank()), ShapeError, "scatter");
  if (!has_company) return;
  EXPECT_ERROR(U.with_weights(ts::ones<double>(is_last ? ts::Shape(3) : U.shape())), ShapeError,
               "with_weights");
}

TEST_F(OneRankFails, ByGivingAnotherArgument) {
  if (!has_company) GTEST_SKIP() << "needs two ranks";
  EXPECT_ERROR(ts::partitioned(Volume({is_last ? 5 : 6})), ValueError, "(5", "(6");
  EXPECT_ERROR(ts::gather(U.one(), is_last ? 1 : 0), ValueError, "root 0", "root 1");
  EXPECT_ERROR(ts::load_npy(is_last ? "a.npy" : "b.npy", U), ValueError, "a.npy", "b.npy");
  EXPECT_ERROR(ts::world().require_same(is_last ? "red" : "blue"), ValueError, "red", "blue");
}

TEST_F(OneRankFails, ByMakingAnotherCall) {
  if (!has_company) GTEST_SKIP() << "needs two ranks";
  EXPECT_ERROR(is_last ? ts::sum(U.one()) : ts::max(U.one()), Error, "another call");
  const ts::AnyOperator<double> A = ts::laplacian(U, {Pad::periodic});
  EXPECT_ERROR(ts::norm(is_last ? U.one() : A(A(U.one()))), Error, "another call");
  EXPECT_ERROR(ts::norm(is_last ? A(U.one()) : U.one()), Error, "another call");
}

TEST(AllRanksRefuse, PartitionsThatCannotBe) {
  const Volume plain({4, 2});
  const auto in_rows = [&](const std::vector<Index>& rows) {
    return ts::partitioned(plain, ts::world(), {rows});
  };
  EXPECT_ERROR(in_rows(std::vector<Index>(ts::world().size(), 3)), ShapeError,
               "do not share 4 rows");
  EXPECT_ERROR(in_rows({-1, 5}), ValueError, "-1");
  EXPECT_ERROR(ts::partitioned(ts::partitioned(plain)), ValueError, "already");
  EXPECT_ERROR(ts::partitioned(Volume(ts::Shape{})), SpaceError, "axis");
  EXPECT_ERROR(ts::partitioned(ts::product_space({plain, Volume({3})})), SpaceError,
               "partition the parts");
  EXPECT_ERROR(ts::partitioned(plain.with_norm([](const auto& /*x*/) { return 1.0; })), SpaceError,
               "partitioned");
  EXPECT_ERROR(ts::partitioned(plain, MPI_COMM_NULL), ValueError, "MPI_COMM_NULL");
  EXPECT_ERROR(ts::gather(ts::partitioned(plain).one(), 99), ValueError, "root");
}

TEST(AllRanksRefuse, AnOperatorThatWouldLeaveLocalValues) {
  const Volume U = ts::partitioned(Volume({4}));
  const auto clear = [](auto /*x*/, auto out, const ts::Slab& /*slab*/) { out.assign(0); };
  const auto to = [&](const Volume& range) { return ts::linear_operator(U, range, clear, clear); };
  const Volume whole({3});
  const Volume mixed = ts::product_space({U, whole});
  EXPECT_ERROR(to(mixed)(U.one()), ValueError, "all_reduce");
  EXPECT_EQ(ts::norm(ts::linear_operator(whole, mixed, clear, clear)(whole.one())), 0);
  EXPECT_ERROR(to(ts::partitioned(Volume({4}), MPI_COMM_SELF)), SpaceError, "communicators");
}

TEST(AllRanksRefuse, AnOverlapThoughSomeHaveNoRows) {
  for_each_split(2, [](const Spread& spread) {
    const Field x = spread(Volume({2, 3})).one();
    const ts::AnyOperator<double> A = ts::identity(x.space());
    EXPECT_ERROR(ts::cg(x, A, x), ValueError, "shares memory");
    EXPECT_ERROR(ts::l2(x.space()).translated(x).prox(1, x, x), ValueError, "shares memory");
  });
}

}  // namespace
}  // namespace tests
