#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Pdhg, RealTypes);
TYPED_SUITE(FusedPdhg, ExtremeTypes);

#ifdef KOKKOS_ENABLE_CUDA
using BlockedTypes = ::testing::Types<Config<float, Kokkos::Cuda>, Config<double, Kokkos::Cuda>,
                                      Config<ts::complex<float>, Kokkos::Cuda>>;
#else
using BlockedTypes = ::testing::Types<Config<float, Host>>;
#endif
TYPED_SUITE(BlockedPdhg, BlockedTypes);

/// 0.1 ‖x‖₁ + ‖L x - b‖², whose minimiser is (0.19, 0.6).
template <class Fixture, class... Callback>
auto solve_small(Fixture& test, const ts::PdhgOptions& options, Callback... callback) {
  const typename Fixture::Space space({2});
  const auto op = ts::matrix_operator(test.tensor({2, 2}, {2, 1, 1, 3}), space, space);
  const auto x = space.zero();
  const auto report =
      ts::pdhg(x, 0.1 * ts::l1(space), ts::l2_squared(space).translated(space.element({1, 2})), op,
               options, callback...);
  return std::pair(values_of(x), report);
}

template <class X, class L>
ts::SolverReport denoise(const X& x, const X& noisy, const L& op, const ts::PdhgOptions& options) {
  return ts::pdhg(x, 0.5 * ts::l2_squared(x.space()).translated(noisy),
                  0.1 * ts::group_l1(op.range()), op, options);
}

TYPED_TEST(Pdhg, MatchesKnownIterates) {
  ts::PdhgOptions options{.max_iterations = 3, .tau = 0.25, .sigma = 0.25};
  const auto [plain, report] = solve_small(*this, options);
  EXPECT_TRUE(all_close(plain, {0.262791, 0.599126}, 1e-6));
  EXPECT_EQ(report.iterations, 3);
  EXPECT_EQ(report.stop_reason, ts::StopReason::iteration_limit);
  EXPECT_FALSE(report.fused);
  options.primal_convexity = 0.5;
  EXPECT_TRUE(all_close(solve_small(*this, options).first, {0.264523, 0.588647}, 1e-6));
  options.primal_convexity.reset();
  options.dual_convexity = 0.5;
  EXPECT_TRUE(all_close(solve_small(*this, options).first, {0.297526, 0.674124}, 1e-6));
}

TYPED_TEST(Pdhg, ConvergesWithAutomaticSteps) {
  for (const ts::PdhgOptions& options : {ts::PdhgOptions{.tolerance = 1e-5, .check_every = 1},
                                         ts::PdhgOptions{.tolerance = 1e-5, .tau = 0.1},
                                         ts::PdhgOptions{.tolerance = 1e-5, .sigma = 0.1}}) {
    const auto [x, report] = solve_small(*this, options);
    EXPECT_TRUE(all_close(x, {0.19, 0.6}, 1e-4));
    EXPECT_EQ(report.stop_reason, ts::StopReason::converged);
    EXPECT_LE(report.residual, 1e-5);
  }
}

TYPED_TEST(Pdhg, ShowsCallbacksTheLiveIterate) {
  std::vector<Exacts> seen;
  const auto [x, report] =
      solve_small(*this, {}, [&](const auto& iterate, const ts::Progress& progress) {
        seen.push_back(values_of(iterate));
        return progress.iteration < 3;
      });
  EXPECT_EQ(report.stop_reason, ts::StopReason::callback);
  ASSERT_EQ(seen.size(), 3U);
  EXPECT_EQ(x, seen.back());
  for (Index count = 1; count <= 3; ++count) {
    EXPECT_EQ(solve_small(*this, {.max_iterations = count}).first, seen[count - 1]);
  }
  EXPECT_EQ(solve_small(*this, {.max_iterations = 0}).first, Exacts(2));
}

TYPED_TEST(Pdhg, CallsCallbacksAsOftenAsTheyAsk) {
  USING_TYPES;
  const auto grid = ts::uniform_grid<T, Exec>({20, 30});
  const auto G = ts::gradient(grid);
  const auto f = 0.5 * ts::l2_squared(grid).translated(this->random_in(grid));
  const auto g = 0.1 * ts::group_l1(G.range());
  const auto solve = [&](Index iterations, auto... callback) {
    const auto x = grid.zero();
    const auto report = ts::pdhg(x, f, g, G, {.max_iterations = iterations}, callback...);
    return std::pair(x.to_vector(), report.residual);
  };

  std::vector<Index> calls;
  const auto note = [&](const auto& x, const ts::Progress& progress) {
    calls.push_back(progress.iteration);
    EXPECT_EQ(x.to_vector(), solve(progress.iteration).first);
  };
  solve(23, ts::every(9, note));
  EXPECT_EQ(calls, (std::vector<Index>{9, 18, 23}));

  calls.clear();
  solve(23, ts::every(ts::when_convenient, note));
  EXPECT_LT(calls.size(), 23U);
  EXPECT_EQ(calls.back(), 23);

  const auto stop = [](const auto& /*x*/, const ts::Progress& /*progress*/) { return false; };
  EXPECT_EQ(solve(23, ts::every(10, stop)), solve(10));
  EXPECT_ERROR(solve(23, ts::every(-1, stop)), ValueError, "interval");
}

// Iterations that no callback sees run several to a kernel, or on a GPU are replayed from a graph.
TYPED_TEST(BlockedPdhg, HasTheIteratesOfSingleSteps) {
  USING_TYPES;
  const auto look = [](const auto& /*x*/, const ts::Progress& /*progress*/) {};
  for (const ts::Shape& shape : {ts::Shape(16, 17), ts::Shape(81, 113), ts::Shape(80, 112),
                                 ts::Shape(3, 70), ts::Shape(6, 5, 7), ts::Shape(9, 40, 41)}) {
    const auto grid = ts::uniform_grid<T, Exec>(shape);
    for (const ts::Pad pad : {ts::Pad::constant, ts::Pad::symmetric, ts::Pad::periodic}) {
      const auto G = ts::gradient(grid, {.pad = pad});
      const auto f = 0.5 * ts::l2_squared(grid).translated(this->random_in(grid));
      const auto g = 0.1 * ts::group_l1(G.range());
      for (const ts::PdhgOptions& options :
           {ts::PdhgOptions{.max_iterations = 18, .check_every = 7},
            ts::PdhgOptions{
                .max_iterations = 300, .tau = 0.002, .sigma = 0.002, .primal_convexity = 0}}) {
        const auto blocked = grid.zero();
        const auto single = grid.zero();
        const auto report = ts::pdhg(blocked, f, g, G, options);
        EXPECT_EQ(report.iterations, options.max_iterations);
        EXPECT_NEAR(report.residual, ts::pdhg(single, f, g, G, options, look).residual,
                    std::sqrt(this->epsilon));
        EXPECT_TRUE(this->near(blocked, values_of(single), 64)) << shape;
      }
    }
  }
}

// A user's operator is a call between two kernels, with the same result.
TYPED_TEST(FusedPdhg, AgreesWithAUsersOperator) {
  USING_TYPES;
  const auto grid = ts::uniform_grid<T, Exec>({6, 8});
  const auto gradient = ts::gradient(grid);
  const auto f = ts::l1(grid).rescaled(-0.5).plus_quadratic(0.3).tilted(this->random_in(grid)) + 2;
  const auto g =
      ts::group_huber(gradient.range(), 0.2).translated(this->random_in(gradient.range()));
  const auto fused = grid.zero();
  const auto called = grid.zero();
  const ts::PdhgOptions options{.max_iterations = 5, .tau = 0.3, .sigma = 0.3};
  EXPECT_TRUE(ts::pdhg(fused, f, g, gradient, options).fused);
  EXPECT_FALSE(ts::pdhg(called, f, g, as_call(gradient), options).fused);
  EXPECT_TRUE(this->near(fused, values_of(called), 64));
}

// A jump of 1 between two plateaus shrinks on each side by the weight over that plateau's mass.
TYPED_TEST(FusedPdhg, FindsTheKnownMinimiserUnderAnyWeights) {
  USING_TYPES;
  const auto solve = [&](const Space& space) {
    const auto x = space.element(ts::zeros<T, Exec>(8)(slice({}, {}, 2)));
    const auto gradient =
        ts::gradient(space, ts::power_space(Space({4}), 1), {.pad = ts::Pad::symmetric});
    denoise(x, space.element({0, 0, 1, 1}), gradient,
            {.max_iterations = 2000, .primal_convexity = 0});
    return values_of(x);
  };
  EXPECT_TRUE(all_close(solve(Space({4}).with_weight(2)), {0.025, 0.025, 0.975, 0.975}, 1e-5));
  EXPECT_TRUE(all_close(solve(Space({4}).with_axis_weights({{1, 1, 2, 3}})),
                        {0.05, 0.05, 0.98, 0.98}, 1e-5));
}

TYPED_TEST(FusedPdhg, HoldsSevenImagesAndAllocatesNothingPerIteration) {
  USING_TYPES;
  const auto grid = ts::uniform_grid<T, Exec>({256, 256});
  const auto gradient = ts::gradient(grid);
  ts::release_cached_memory<Exec>();
  ts::reset_peak_memory<Exec>();
  const auto before = ts::memory_usage<Exec>();
  const auto noisy = grid.element(this->random(grid.shape()));
  const auto x = noisy.copy();
  denoise(x, noisy, gradient, {.max_iterations = 1});
  const auto after_one = ts::memory_usage<Exec>();
  denoise(x, noisy, gradient, {.max_iterations = 60});
  const auto after = ts::memory_usage<Exec>();
  EXPECT_EQ(after.allocations, after_one.allocations);
  const double image = sizeof(T) * static_cast<double>(grid.size());
  EXPECT_LT(static_cast<double>(after.peak_bytes - before.current_bytes), 7.1 * image);
}

TYPED_TEST(FusedPdhg, ReportsBadProblems) {
  USING_TYPES;
  const auto gradient = ts::gradient(Space({2}), {.pad = ts::Pad::periodic});
  const auto noisy = Space({2}).element({1, 2});
  const auto x = noisy.copy();
  EXPECT_ERROR(denoise(noisy, noisy, gradient, {}), ValueError, "shares memory");
  EXPECT_ERROR(denoise(this->w14().one(), this->w14().one(), gradient, {}), SpaceError, "pdhg",
               "array weights");
  EXPECT_ERROR(denoise(x, noisy, gradient, {.tau = 1, .sigma = 1}), ValueError, "must be below",
               "0.25");
  EXPECT_ERROR(denoise(x, noisy, gradient, {.tau = -1}), ValueError, "tau");
  EXPECT_ERROR(denoise(x, noisy, gradient, {.theta = 2}), ValueError, "theta");
  EXPECT_ERROR(denoise(x, noisy, gradient, {.max_iterations = -1}), ValueError, "max_iterations");
  EXPECT_ERROR(denoise(x, noisy, gradient, {.primal_convexity = 1, .dual_convexity = 1}),
               ValueError, "not both");
  EXPECT_TRUE(equals(x, {1, 2}));
  noisy(0).assign(not_a_number);
  EXPECT_EQ(denoise(x, noisy, gradient, {}).stop_reason, ts::StopReason::not_finite);
}

}  // namespace
}  // namespace tests
