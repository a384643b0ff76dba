#pragma once

// Histograms on a GPU. Each team counts in copies of the bins in shared memory, and adds those to
// the totals at its end.

#include <tenspace/kernel/detail/each.hpp>
#include <tenspace/kernel/detail/gpu/team.hpp>

namespace tenspace::detail {

/// Kokkos's atomics have the whole device as their scope.
template <class T>
TENSPACE_INLINE void add_in_shared_memory(T* target, const T& value) {
#ifdef __CUDA_ARCH__
  if constexpr (is_complex<T>) {
    add_in_shared_memory(&target->real(), value.real());
    add_in_shared_memory(&target->imag(), value.imag());
  } else {
    using Native =
        std::conditional_t<Integer<T>, unsigned int, T>;  // a team's count fits the low word
    __builtin_assume(__isShared(target));
    atomicAdd(reinterpret_cast<Native*>(target), static_cast<Native>(value));
  }
#else
  atomic_add(target, value);
#endif
}

/// The values of `formula` are pairs of a bin, which may be outside, and a weight. Integer
/// weights are 1.
template <class Formula, class Total>
struct CountInTeams {
  static constexpr int batch = 4;

  Formula formula;
  CompactLocator locate;
  Index size;
  Total* totals;
  int bins;
  int copies;  ///< a power of two

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    auto* const shared = static_cast<Total*>(
        team.team_shmem().get_shmem_aligned(sizeof(Total) * bins * copies, alignof(Total)));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, bins * copies),
                         [&](int k) TENSPACE_FLAT { shared[k] = 0; });
    team.team_barrier();
    const Index step = team.team_size();
    const Index start = team.league_rank() * step * gpu::histogram_entries_per_thread;
    const Index end = start + step * gpu::histogram_entries_per_thread < size
                          ? start + step * gpu::histogram_entries_per_thread
                          : size;
    Total* const own = shared + (team.team_rank() & (copies - 1));
    for (Index first = start + team.team_rank(); first < end; first += batch * step) {
      const auto pairs = tabulate<batch>([&](int k) TENSPACE_FLAT {
        return formula(locate(first + k * step < end ? first + k * step : first));
      });
      repeat<batch>([&](int k) TENSPACE_FLAT {
        const Index bin = member<0>(pairs[k]);
        if (first + k * step < end && bin >= 0 && bin < bins) {
          add_in_shared_memory(own + bin * copies, convert<Total>(member<1>(pairs[k])));
        }
      });
    }
    team.team_barrier();
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, bins), [&](int bin) TENSPACE_FLAT {
      Total sum = 0;
      for (int k = 0; k < copies; ++k) sum += shared[bin * copies + k];
      if (sum != Total(0)) atomic_add(totals + bin, sum);
    });
  }
};

/// Adds the pairs of `source` to the vector `totals`. Returns false, and does nothing, if the bins
/// do not fit into shared memory or the operands need 64-bit indices.
template <class Exec, class Total, Source S>
bool count_in_teams(const char* label, const Shape& shape, const S& source,
                    const RawTensor& totals) {
  const Index room = gpu::histogram_bytes / sizeof(Total) / std::max<Index>(totals.shape.size(), 1);
  const auto operands = with_target(label, source, totals);
  const Traversal traversal = plan_entrywise({shape}, operands, 1);
  if (room == 0 || traversal.size() == 0 || !CompactLocator::suits(traversal)) return false;
  acquire<Exec>(operands, 1);
  const auto copies =
      static_cast<int>(std::bit_floor<unsigned>(std::min<Index>(room, gpu::warp_size)));
  const int threads = team_size<Exec>();
  auto formula = source.bind(CompactLocator::binder{traversal});
  launch_teams(label, current_exec<Exec>(),
               divide_up(traversal.size(), Index{threads} * gpu::histogram_entries_per_thread),
               TeamShape<gpu::team_size>{threads, gpu::histogram_bytes + int{sizeof(Total)}},
               CountInTeams<decltype(formula), Total>{
                   formula, CompactLocator(traversal), traversal.size(), totals.entries<Total>(),
                   static_cast<int>(totals.shape.size()), copies});
  return true;
}

}  // namespace tenspace::detail
