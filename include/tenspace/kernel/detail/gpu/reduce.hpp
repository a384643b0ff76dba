#pragma once

// Two-pass reductions on a GPU: one partial result for each team (thread block), and then one team
// over those.

#include <tenspace/core/memory.hpp>
#include <tenspace/kernel/detail/gpu/locator.hpp>
#include <tenspace/kernel/detail/gpu/team.hpp>

namespace tenspace::detail {

/// One partial result for each team. A thread takes `Width` neighbouring entries at a time.
template <class Formula, class Locator, Reducer R, int Width>
struct ReduceTeams {
  using Value = typename R::value_type;

  Formula formula;
  Locator locate;
  R reducer;
  Value* partials;
  Index size;
  Index packets_per_thread;  // even

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    const Index step = Index{team.team_size()} * Width;
    const Index end = (team.league_rank() + 1) * packets_per_thread * step;
    Index first = end - packets_per_thread * step + Index{team.team_rank()} * Width;
    Value total = reducer.identity();
    if constexpr (!std::same_as<Locator, GeneralLocator>) {
      for (; end <= size && first < end; first += 2 * step) {
        total = join_terms(reducer, total, two_packets(first, step));
      }
    }
    for (; first < end && first < size; first += step) {
      const Index last = first + Width < size ? first + Width : size;
      TENSPACE_DO_NOT_UNROLL
      for (Index flat = first; flat < last; ++flat) {
        total = reducer.join(total, reducer.lift(formula(locate(flat))));
      }
    }
    total = reduce_range(Kokkos::TeamThreadRange(team, team.team_size()), reducer,
                         [&](int /*thread*/) TENSPACE_FLAT { return total; });
    if (team.team_rank() == 0) partials[team.league_rank()] = total;
  }

  TENSPACE_INLINE auto two_packets(Index first, Index step) const {
    if constexpr (std::same_as<Locator, PacketLocator<Width>>) {
      return values_of_packets<2>(
          formula, [&](int k) TENSPACE_FLAT { return locate.packet(first + k * step); });
    } else {
      return tabulate<2 * Width>([&](int k) TENSPACE_FLAT {
        return formula(locate(first + k / Width * step + k % Width));
      });
    }
  }
};

/// One team joins the partial results.
template <Reducer R>
struct ReducePartials {
  R reducer;
  typename R::value_type* partials;
  int count;
  typename R::value_type* result;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    constexpr int batch = gpu::partials_in_flight;
    const int stride = (count + batch - 1) / batch;
    const auto total =
        reduce_range(Kokkos::TeamThreadRange(team, stride), reducer, [&](int first) TENSPACE_FLAT {
          const auto terms = tabulate<batch>([&](int k) TENSPACE_FLAT {
            return first + k * stride < count ? partials[first + k * stride] : reducer.identity();
          });
          auto own = terms[0];
          repeat<batch - 1>([&](int k) TENSPACE_FLAT { own = reducer.join(own, terms[k + 1]); });
          return own;
        });
    if (team.team_rank() == 0) *result = total;
  }
};

template <class Exec, class Locator, int Width, Source S, Reducer R>
auto reduce_in_teams(const char* label, const Traversal& traversal, const S& source,
                     const R& reducer) {
  using Value = typename R::value_type;
  const Index round = Index{team_size<Exec>()} * Width * gpu::reduce_packets_per_thread;
  const Index rounds = divide_up(traversal.size(), round * gpu::reduce_max_teams);
  const Index teams = divide_up(traversal.size(), round * rounds);

  const RawTensor pinned = allocate_pinned({}, sizeof(Value));  // zero-copy: saves a transfer
  auto* const result = pinned.entries<Value>();
  const RawTensor scratch = allocate<Exec>(teams > 1 ? teams : 0, sizeof(Value));
  auto* const partials = teams > 1 ? reinterpret_cast<Value*>(scratch.data) : result;
  const auto& queue = current_queue_state<Exec>();
  acquire<Exec>(scratch, Access::write);

  auto formula = source.bind(typename Locator::binder{traversal});
  const TeamShape<gpu::team_size> shape{team_size<Exec>(), 0};
  launch_teams(label, queue.exec(), teams, shape,
               ReduceTeams<decltype(formula), Locator, R, Width>{
                   formula, Locator(traversal), reducer, partials, traversal.size(),
                   rounds * gpu::reduce_packets_per_thread});
  if (teams > 1) {
    launch_teams(label, queue.exec(), 1, shape,
                 ReducePartials<R>{reducer, partials, static_cast<int>(teams), result});
  }
  queue.wait();
  return *result;
}

template <class Exec, int Width, Source S, Reducer R>
auto reduce_on_gpu(const char* label, const Traversal& traversal, const S& source,
                   const R& reducer) {
  if constexpr (!RarelyUsed<R>) {
    if (PacketLocator<Width>::suits(traversal)) {
      return reduce_in_teams<Exec, PacketLocator<Width>, Width>(label, traversal, source, reducer);
    }
    // A sum of one array has too little traffic to hide the indices of four loops.
    if (CompactLocatorOf<2>::suits(traversal)) {
      return reduce_in_teams<Exec, CompactLocatorOf<2>, Width>(label, traversal, source, reducer);
    }
    if (CompactLocator::suits(traversal)) {
      return reduce_in_teams<Exec, CompactLocator, Width>(label, traversal, source, reducer);
    }
  }
  return reduce_in_teams<Exec, GeneralLocator, Width>(label, traversal, source, reducer);
}

}  // namespace tenspace::detail
