// The GPU's kernel for several steps on a tile, with a host thread for each of its threads, so that
// its index arithmetic is tested where there is no GPU.

#include <barrier>
#include <thread>

#include "support.hpp"

namespace tests {
namespace {

using HostReals = ::testing::Types<Config<float, Host>, Config<double, Host>>;
TYPED_SUITE(SteppedTiles, HostReals);

constexpr int tile_steps = ts::detail::gpu::steps_per_tile;
constexpr int tile_threads = ts::detail::gpu::team_size;

struct HostThreadTeam {
  int league;
  int rank;
  std::barrier<>* barrier;
  void* memory;

  TENSPACE_INLINE int league_rank() const { return league; }
  TENSPACE_INLINE int team_rank() const { return rank; }
  TENSPACE_INLINE static int team_size() { return tile_threads; }
  TENSPACE_INLINE const HostThreadTeam& team_shmem() const { return *this; }

  TENSPACE_INLINE void* get_shmem_aligned(std::size_t /*bytes*/, std::size_t /*alignment*/) const {
    return memory;
  }

  TENSPACE_INLINE void team_barrier() const { TENSPACE_ON_HOST(barrier->arrive_and_wait();) }
};

template <class T, class Kernel>
void run_on_host_threads(const Kernel& kernel) {
  std::vector<T> memory(tile_threads * Kernel::shared_per_thread, T(not_a_number));
  std::barrier barrier(tile_threads);
  std::vector<std::jthread> threads;
  threads.reserve(tile_threads);
  for (int rank = 0; rank < tile_threads; ++rank) {
    threads.emplace_back([&, rank] {
      for (int league = 0; league < kernel.team_count(); ++league) {
        kernel(HostThreadTeam{league, rank, &barrier, memory.data()});
        barrier.arrive_and_wait();
      }
    });
  }
}

/// Adds to each point its neighbours above and to the left and right, and but for the last row the
/// one below. The grid wraps.
struct AddNeighbours {
  static constexpr int planes = 2;

  template <class Tile, class Start>
  TENSPACE_INLINE auto operator()(const Tile& tile, Start values) const {
    for (int step = 0; step < tile_steps; ++step) {
      const auto u = tile.share(values, step % 2);
      values = tile.each([&](const auto& p) {
        return u(p) + u(p.shifted(0, -1)) + (p.is_last(0) ? 0 : u(p.shifted(0, 1))) +
               2 * u(p.shifted(1, -1)) - u(p.shifted(1, 1));
      });
    }
    return values;
  }
};

Exacts with_neighbours_added(Exacts u, Index rows, Index columns) {
  for (int step = 0; step < tile_steps; ++step) {
    const auto at = [&, old = u](Index i, Index j) {
      return old[(i + rows) % rows * columns + (j + columns) % columns];
    };
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < columns; ++j) {
        u[i * columns + j] = at(i, j) + at(i - 1, j) + (i == rows - 1 ? 0 : at(i + 1, j)) +
                             2.0L * at(i, j - 1) - at(i, j + 1);
      }
    }
  }
  return u;
}

TYPED_TEST(SteppedTiles, GiveTheValuesOfWholeSteps) {
  USING_TYPES;
  using Tile = ts::detail::TileShape<T>;
  for (const ts::Shape& shape :
       {ts::Shape(16, 17), ts::Shape(Tile::kept_rows, 2 * Tile::kept_columns),
        ts::Shape(2 * Tile::kept_rows + 1, Tile::kept_columns + 1)}) {
    const auto x = this->random(shape, 4);
    const auto padded = ts::full<T, Exec>({shape[0] + 2, shape[1] + 2}, 7);
    const auto out = padded(slice(1, -1), slice(1, -1));
    const auto source = ts::detail::node_of(x);
    const ts::detail::Outputs<T> outputs{{&raw_of(out)}};
    const auto kernel = ts::detail::stepped_teams(ts::detail::operands_of("test", source, outputs),
                                                  source, AddNeighbours{}, outputs);
    if (kernel) run_on_host_threads<T>(*kernel);
    EXPECT_TRUE(equals(out, with_neighbours_added(values_of(x), shape[0], shape[1]))) << shape;
    out.assign(7);
    EXPECT_TRUE(equals(padded, Exacts(padded.size(), 7))) << shape;
  }
}

}  // namespace
}  // namespace tests
