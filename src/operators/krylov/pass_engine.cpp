// Launches a VectorPass. Each chunk or team leaves partial sums, which are then added in a fixed
// order, so the result is bitwise reproducible.

#include <tenspace/core/backend.hpp>
#include <tenspace/kernel/detail/gpu/launch.hpp>

#include "kernel/tasks.hpp"
#include "kernel/warp.hpp"
#include "operators/krylov/pass_blocks.hpp"
#include "operators/krylov/pass_thread.hpp"
#include "space/with_types.hpp"

namespace tenspace::detail::krylov {
namespace {

constexpr int pass_warps = 8;  // in a team
constexpr Index most_pass_teams = 4096;

template <class T>
struct PassTeams {
  VectorPass pass;
  double* partials;
  int rounds;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    if (!pass.is_due()) return;
    auto* const sums = static_cast<double*>(team.team_shmem().get_shmem_aligned(0, sizeof(double)));
    const int warp = team.team_rank() / gpu::warp_size;
    const int lane = team.team_rank() % gpu::warp_size;
    const int place =
        pass.is_backward ? team.league_size() - 1 - team.league_rank() : team.league_rank();
    if (lane == 0) {
      for (int k = 0; k < pass.sum_count; ++k) sums[k * pass_warps + warp] = 0;
    }
    TENSPACE_DO_NOT_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const Index own = (Index{place} * rounds + round) * pass_warps + warp;
      run_pass_thread<T>(pass, own, lane, [&](int first, auto terms) TENSPACE_FLAT {
        constexpr int count = member_count<decltype(terms)>;
        repeat<count>(
            [&](int k) TENSPACE_FLAT { terms[k] = gpu::sum_of_lanes<gpu::warp_size>(terms[k]); });
        if (lane == 0)
          repeat<count>([&](int k)
                            TENSPACE_FLAT { sums[(first + k) * pass_warps + warp] += terms[k]; });
      });
    }
    if (pass.sum_count == 0) return;
    team.team_barrier();
    if (const int k = team.team_rank(); k < pass.sum_count) {
      double total = 0;
      repeat<pass_warps>([&](int own) TENSPACE_FLAT { total += sums[k * pass_warps + own]; });
      partials[Index{k} * team.league_size() + place] = total;
    }
  }
};

static_assert(sizeof(PassTeams<double>) <= gpu::closure_bytes);
static_assert(VectorPass::max_sums <= pass_warps * gpu::warp_size);

template <class T, class Exec>
class TypedPassEngine final : public PassEngine {
 public:
  bool is_gpu() const override { return !is_host<Exec>; }

  std::optional<RawTensor> run(const char* label, const VectorPass& pass,
                               [[maybe_unused]] const VectorPass::Targets& targets) const override {
    if constexpr (is_host<Exec>) {
      if (!pass.is_due()) return {};
      const Index chunks = divide_up(pass.size, host::chunk_entries);
      const RawTensor memory = partial_sums(pass, chunks);
      auto* const partials = memory.entries<double>();
      host::run_chunks<Exec>(label, chunks, [&](Index chunk) {
        std::array<double, VectorPass::max_sums> sums;  // apart from other threads' cache lines
        run_pass_blocks<T>(pass, chunk * host::chunk_entries,
                           std::min((chunk + 1) * host::chunk_entries, pass.size), sums.data());
        std::copy_n(sums.begin(), pass.sum_count, partials + chunk * pass.sum_count);
      });
      for (int k = 0; k < pass.sum_count; ++k) {
        double total = 0;
        for (Index chunk = 0; chunk < chunks; ++chunk)
          total += partials[chunk * pass.sum_count + k];
        pass.scalars[targets.scalars[k]] = targets.factors[k] * total;
      }
      return {};
    } else {
      constexpr int threads = pass_warps * gpu::warp_size;
      const Index tiles = std::max<Index>(divide_up(pass.size, threads * pass_run<T>), 1);
      const auto rounds = static_cast<int>(divide_up(tiles, most_pass_teams));
      const auto teams = static_cast<int>(divide_up(tiles, rounds));
      const RawTensor memory = partial_sums(pass, teams);
      auto* const partials = memory.entries<double>();
      const int scratch = (pass.sum_count * pass_warps + 1) * int{sizeof(double)};
      launch_teams(label, current_exec<Exec>(), teams, TeamShape<threads, 4>{threads, scratch},
                   PassTeams<T>{pass, partials, rounds});
      return pass.sum_count > 0 ? std::optional(memory) : std::nullopt;
    }
  }

  void copy(const void* from, void* to, std::size_t bytes) const override {
    if constexpr (is_host<Exec>) {
      std::memcpy(to, from, bytes);
    } else {
      DeviceCalls<Exec>::copy(current_exec<Exec>(), {to, bytes, from, bytes, bytes, 1});
      current_queue_state<Exec>().wait();
    }
  }

 private:
  static RawTensor partial_sums(const VectorPass& pass, Index parts) {
    RawTensor memory = allocate<Exec>({pass.sum_count, parts}, sizeof(double));
    acquire<Exec>(memory, Access::write);
    return memory;
  }
};

}  // namespace

template <class T, class Exec>
const PassEngine*& chosen_pass_engine() {
  static const TypedPassEngine<T, Exec> own;
  static const PassEngine* chosen = &own;
  return chosen;
}

const PassEngine& PassEngine::of(const ErasedSpace& space) {
  const PassEngine* engine = nullptr;
  with_types_of(space, [&]<class T, class Exec>() { engine = chosen_pass_engine<T, Exec>(); });
  return *engine;
}

#define TENSPACE_INSTANTIATE(T, Exec) template const PassEngine*& chosen_pass_engine<T, Exec>();
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail::krylov
