#pragma once

// The launcher of work that goes over a row several times, such as a softmax. The row comes from
// memory once, and after that from the cache. `work(row)` is written once, with these calls:
//
//     row.length                 its entries
//     row.reduce(reducer, f)     the join of `f(x)` over them, without `finish`
//     row.store(f)               writes `f(x)` for each
//     row.store_one(value)       or writes one value for the whole row

#include <tenspace/kernel/detail/cpu/reduce.hpp>
#include <tenspace/kernel/detail/gpu/team.hpp>

#include "kernel/tasks.hpp"

namespace tenspace::detail {

template <class T>
struct Rows {
  const T* entries;
  Index pitch;
  Index count;
  int length;
  T* results;  ///< contiguous
};

template <class T>
struct CpuRow {
  const T* entries;
  Index length;
  Index number;
  T* results;

  template <Reducer R, class F>
  auto reduce(const R& reducer, const F& f) const {
    return add_terms(reducer, reducer.identity(), length, [&](Index k) { return f(entries[k]); });
  }

  template <class F>
  void store(const F& f) const {
    run_simd(0, length,
             [f, from = entries, to = results + number * length](Index k) { to[k] = f(from[k]); });
  }

  void store_one(T value) const { results[number] = value; }
};

/// A short row belongs to the `lanes` vector lanes of one thread, and a long one to a whole team.
template <class T, int Width, class Team>
struct GpuRow {
  static constexpr int batch = gpu::row_packets_in_flight;

  const Team& team;
  const T* entries;
  int length;
  Index number;
  T* results;
  int lanes;
  bool is_shared;

  template <Reducer R, class F>
  TENSPACE_INLINE auto reduce(const R& reducer, const F& f) const {
    using Total = typename KokkosReducer<R>::value_type;
    Total own{reducer.identity()};
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, lanes),
        [&](int lane, Total& sum) TENSPACE_FLAT {
          for_each_packet(lane, [&](int /*first*/, const Vector<T, Width>& packet) TENSPACE_FLAT {
            repeat<Width>([&](int k) TENSPACE_FLAT {
              sum.total = reducer.join(sum.total, reducer.lift(f(packet[k])));
            });
          });
        },
        KokkosReducer<R>{reducer, own});
    if (!is_shared) return own.total;
    return reduce_team(team, team.team_size(), reducer,
                       [&](int /*thread*/) TENSPACE_FLAT { return own.total; });
  }

  template <class F>
  TENSPACE_INLINE void store(const F& f) const {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, lanes), [&](int lane) TENSPACE_FLAT {
      for_each_packet(lane, [&](int first, const Vector<T, Width>& packet) TENSPACE_FLAT {
        *reinterpret_cast<Packet<T, Width>*>(results + number * length + first) = {
            tabulate<Width>([&](int k) TENSPACE_FLAT { return f(packet[k]); })};
      });
    });
  }

  TENSPACE_INLINE void store_one(T value) const {
    if (is_shared && team.team_rank() > 0) return;
    Kokkos::single(Kokkos::PerThread(team), [&]() TENSPACE_FLAT { results[number] = value; });
  }

  template <class Visit>
  TENSPACE_INLINE void for_each_packet(int lane, const Visit& visit) const {
    const int step = (is_shared ? team.team_size() : lanes) * Width;
    TENSPACE_DO_NOT_UNROLL
    for (int first = (is_shared ? team.team_rank() : lane) * Width; first < length;
         first += batch * step) {
      const auto packets = tabulate<batch>([&](int p) TENSPACE_FLAT {
        const T* const packet = entries + (first + p * step < length ? first + p * step : first);
        return tabulate<Width>([&](int k)
                                   TENSPACE_FLAT { return gpu::load_lane<Width>(packet, k); });
      });
      repeat<batch>([&](int p) TENSPACE_FLAT {
        if (first + p * step < length) visit(first + p * step, packets[p]);
      });
    }
  }
};

template <class T, int Width, class Work>
struct RowTeams {
  Rows<T> rows;
  Work work;
  int lanes;
  bool is_shared;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    const Index league = team.league_rank();
    const Index row = is_shared ? league : league * team.team_size() + team.team_rank();
    if (row >= rows.count) return;
    work(GpuRow<T, Width, Team>{team, rows.entries + row * rows.pitch, rows.length, row,
                                rows.results, lanes, is_shared});
  }
};

template <class Exec, int Width, class T, class Work>
void launch_row_teams(const char* label, const Rows<T>& rows, const Work& work) {
  constexpr int packets = gpu::row_packets_in_flight * gpu::packet_bytes / sizeof(T) / Width;
  const auto wanted =
      static_cast<int>(std::bit_ceil<unsigned>(divide_up(rows.length, packets * Width)));
  const bool is_shared = wanted > 2 * gpu::warp_size;
  const int lanes = is_shared ? 1 : std::min(wanted, gpu::warp_size);
  const int threads = is_shared ? std::min(wanted, team_size<Exec, gpu::row_team_size>())
                                : std::max(team_size<Exec>() / lanes, 1);
  launch_teams(label, current_exec<Exec>(), is_shared ? rows.count : divide_up(rows.count, threads),
               TeamShape<gpu::row_team_size>{threads, 0, lanes},
               RowTeams<T, Width, Work>{rows, work, lanes, is_shared});
}

template <class T, class Work>
struct RowTask {
  Rows<T> rows;
  Work work;

  [[gnu::flatten]] void operator()(Index row) const {
    work(CpuRow<T>{rows.entries + row * rows.pitch, rows.length, row, rows.results});
  }
};

template <class Exec, bool GpuShape = !is_host<Exec>, class T, class Work>
void launch_rows(const char* label, const Rows<T>& rows, const Work& work) {
  if constexpr (GpuShape) {
    constexpr int width = packet_width(sizeof(T));
    const bool is_aligned = reinterpret_cast<Index>(rows.entries) % gpu::packet_bytes == 0 &&
                            rows.pitch % width == 0 && rows.length % width == 0;
    is_aligned ? launch_row_teams<Exec, width>(label, rows, work)
               : launch_row_teams<Exec, 1>(label, rows, work);
  } else {
    launch_tasks<Exec>(label, rows.count, rows.length, RowTask<T, Work>{rows, work});
  }
}

}  // namespace tenspace::detail
