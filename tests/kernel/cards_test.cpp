// The tile kernel's teams depend on the problem, so fusion/gpu_tiles.cpp checks each that it runs.

#include "cards.hpp"

namespace tests {
namespace {

namespace gpu = ts::detail::gpu;
using ts::detail::shared_memory_teams;

/// Four resident teams of a scan of doubles, asked for in the plain way.
using FourTeams = Kokkos::LaunchBounds<256, 4>;
constexpr int scan_bytes = 36880;

TEST(Cards, RefuseTeamsThatDoNotFitTogether) {
  for (const Card& card : cards) {
    EXPECT_EQ(accepts<FourTeams>(card, 256, scan_bytes), card.shared_kib >= 164) << card.name;
    EXPECT_FALSE(accepts<Kokkos::LaunchBounds<256>>(card, 256, 48 * 1024)) << card.name;
  }
}

TEST(Cards, TakeTheTeamsOfEveryReducerThatCompiles) {
  for (int bytes = 1; bytes <= gpu::most_thread_scratch_bytes; ++bytes) {
    for (int count = 1; count * bytes <= gpu::most_thread_scratch_bytes; ++count) {
      constexpr int threads = gpu::team_size;
      ASSERT_TRUE(runs_on_every_card(shared_memory_teams<0>(threads, bytes, count)));
      ASSERT_TRUE(
          runs_on_every_card(shared_memory_teams<gpu::resident_line_teams>(threads, bytes, count)));
      ASSERT_TRUE(
          runs_on_every_card(shared_memory_teams<gpu::resident_scan_teams>(threads, bytes, count)));
    }
  }
}

TEST(Cards, TakeTheTeamsOfTransposedMaps) {
  EXPECT_TRUE(
      runs_on_every_card(ts::detail::TeamShape<gpu::tile_team_size>{gpu::tile_team_size, 0}));
}

TEST(Cards, RunBuildsForOlderOnesFromKokkos4On) {
  using ts::detail::kokkos_runs_on;
  EXPECT_TRUE(kokkos_runs_on(90, 80, 40000));
  EXPECT_FALSE(kokkos_runs_on(90, 80, 30401));
  for (const int version : {30401, 40601}) {
    EXPECT_TRUE(kokkos_runs_on(89, 80, version));
    EXPECT_FALSE(kokkos_runs_on(80, 86, version));
    EXPECT_FALSE(kokkos_runs_on(89, 90, version));
  }
}

#ifdef KOKKOS_ENABLE_CUDA
struct Idle {
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& /*team*/) const {}
};

TEST(Cards, KokkosItselfAgreesWithTheRule) {
  for (const Card& card : cards) {
    const SmallerCard smaller(card.shared_kib);
    Kokkos::TeamPolicy<Kokkos::Cuda, FourTeams> teams(1, 32);
    teams.set_scratch_size(0, Kokkos::PerTeam(scan_bytes));
    EXPECT_EQ(teams.team_size_max(Idle{}, Kokkos::ParallelForTag{}) >= 256,
              accepts<FourTeams>(card, 256, scan_bytes))
        << card.name;
  }
}
#endif

}  // namespace
}  // namespace tests
