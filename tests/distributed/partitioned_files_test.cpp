#include <csignal>

#include <sys/resource.h>

#include "core/ranks.hpp"
#include "folder.hpp"
#include "slabs.hpp"

namespace tests {
namespace {

/// Each rank has a folder of its own, and all use that of rank 0 too.
class SharedFiles : public ::testing::Test {
 protected:
  void TearDown() override {
    ts::world().together([] {});
  }

  const Folder folder;
  const fs::path own = folder / "own.npy";
  const fs::path shared = ranks_of(ts::world())->text_of("test", 0, folder / "shared.npy");
};

TEST_F(SharedFiles, AreThoseOfOneProcessByteForByte) {
  for (const Volume& space :
       {Volume({5}), Volume({5, 3, 2}), ts::power_space(Volume({5, 3}), {2, 3}), Volume({5, 0})}) {
    const Field expected = noise_in(space);
    ts::save_npy(own, -expected);
    for_each_split(5, [&](const Spread& spread) {
      ts::save_npy(shared, -noise_in(spread(space)));
      EXPECT_EQ(contents(shared), contents(own));
      ts::save_array(shared, -noise_in(spread(space)));
      EXPECT_EQ(contents(shared), contents(own));
      EXPECT_EQ(all_values_of(ts::open_array(shared).read(spread(space))), values_of(-expected));
      EXPECT_EQ(ts::npy_shape(shared), space.shape());
      EXPECT_EQ(all_values_of(ts::load_npy(shared, spread(space))), values_of(-expected));
    });
  }
}

// Its unknowns are a product of unequal spaces, one of which every rank holds whole.
TEST_F(SharedFiles, CheckpointsGoOnWithAnyRanks) {
  const auto solve = [](const Volume& U, const fs::path& from, Index iterations,
                        const fs::path& to) {
    const Volume P = ts::product_space({U, Volume({2})});
    const auto G = ts::gradient(U) * ts::component_projection(P, 0);
    const auto f = ts::l2_squared(P).translated(noise_in(P));
    const Field x = P.zero();
    ts::SolverState state;
    if (!from.empty()) state.load(from, x);
    const Index before = state.iterations();
    ts::pdhg(x, f, ts::group_l1(G.range()), G, {.max_iterations = iterations, .state = &state});
    EXPECT_EQ(state.iterations(), before + iterations);
    if (!to.empty()) state.save(to);
    return all_values_of(x);
  };
  const Volume space = ts::uniform_grid<double>({5, 3});
  const Exacts expected = solve(space, {}, 20, {});
  solve(space, {}, 7, own);
  for_each_split(5, [&](const Spread& spread) {
    const Exacts at_once = solve(spread(space), {}, 20, {});
    solve(spread(space), {}, 7, shared);
    EXPECT_EQ(solve(spread(space), shared, 13, {}), at_once);
    EXPECT_TRUE(all_close(solve(space, shared, 13, {}), expected, 1e-12));
    EXPECT_TRUE(all_close(solve(spread(space), own, 13, {}), expected, 1e-12));
    ts::world().together([] {});
  });
}

TEST_F(SharedFiles, NeedNoMoreMemoryThanTheSlab) {
  const Field x = noise_in(ts::partitioned(Volume({ts::world().size(), 1 << 19})));
  const std::size_t before = ts::memory_usage<Host>().current_bytes;
  ts::reset_peak_memory<Host>();
  ts::save_npy(shared, x);
  const Field loaded = ts::load_npy(shared, x.space());
  EXPECT_LE(ts::memory_usage<Host>().peak_bytes - before, sizeof(double) << 19);
  EXPECT_EQ(ts::dist(x, loaded), 0);
}

TEST_F(SharedFiles, ABadOneIsAnErrorOnEveryRank) {
  const Volume U = ts::partitioned(Volume({4, 2}));
  const Field x = U.one();
  x(slice(3, 4)).assign(0.5);
  ts::save_npy(shared, x);
  const fs::path start = fs::current_path();
  fs::current_path(my_rank() == last_rank() ? start : shared.parent_path());
  EXPECT_ERROR(ts::load_npy(shared.filename(), U), IoError, "No such file");
  fs::current_path(start);
  EXPECT_ERROR(ts::load_npy(shared, ts::partitioned(Volume({2, 4}))), ShapeError, "(4, 2)",
               "(2, 4)");
  EXPECT_ERROR(ts::load_npy(shared, U.astype<int>()), IoError, "0.5 does not fit");
  EXPECT_ERROR(ts::save_npy(shared / "deeper.npy", x), IoError, "cannot write");
  EXPECT_ERROR(ts::save_npy(shared, ts::product_space({U, Volume({3})}).one()), SpaceError,
               "save_npy");
  if (last_rank() == 0) return;
  EXPECT_ERROR(ts::save_npy(own, x), ValueError, "rank 0 gave");
}

TEST_F(SharedFiles, OneRanksFullDiskSparesTheOldFile) {
  const Volume U = ts::partitioned(Volume({8, 1 << 14}));
  ts::save_npy(shared, U.one());
  const std::string good = contents(shared);

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{good.size() - 1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  if (my_rank() == last_rank()) setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_ERROR(ts::save_npy(shared, U.zero()), IoError, "cannot write", "shared.npy");
  setrlimit(RLIMIT_FSIZE, &usual);
  static_cast<void>(std::signal(SIGXFSZ, handler));

  EXPECT_EQ(contents(shared), good);
  EXPECT_EQ(folder.file_count(), my_rank() == 0 ? 1 : 0);
}

}  // namespace
}  // namespace tests
