#pragma once

// The launcher of work that goes over a row several times, such as a softmax. The row comes from
// memory once: a GPU holds it in registers, and a CPU in its cache. `work(row)` is written once:
//
//     row.length                 its entries
//     row.reduce(reducer, f)     the join of `f(x)` over them, without `finish`
//     row.replace(f)             makes `f(x)` its entries; only for work that will `store`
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
    return add_terms(reducer, reducer.identity(), 0, length,
                     [&](Index k) { return f(entries[k]); });
  }

  template <class F>
  void store(const F& f) const {
    run_simd(0, length,
             [f, from = entries, to = results + number * length](Index k) { to[k] = f(from[k]); });
  }

  template <class F>
  void replace(const F& f) {
    store(f);
    entries = results + number * length;
  }

  void store_one(T value) const { results[number] = value; }
};

/// The longest row that the registers of a team hold.
template <class T>
inline constexpr int longest_held_row =
    gpu::row_team_size * gpu::row_packets * packet_width(sizeof(T));

/// A thread's share of a row. A short row belongs to the vector lanes of one thread, and a long one
/// to a whole team.
template <class T, class Team>
class GpuRow {
 public:
  int length;

  TENSPACE_INLINE GpuRow(const Team& team, const Rows<T>& rows, Index number, int lanes,
                         bool is_aligned)
      : length(rows.length),
        team_(team),
        results_(rows.results),
        number_(number),
        lanes_(lanes),
        is_aligned_(is_aligned) {
    const int sharers = is_shared() ? team.team_size() : lanes;
    int sharer = team.team_rank();
    if (!is_shared()) {
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, lanes),
                           [&](int lane) TENSPACE_FLAT { sharer = lane; });
    }
    const bool is_striped =
        length % width != 0;  // whatever the alignment, so that sums round alike
    first_ = is_striped ? sharer : sharer * width;
    hop_ = is_striped ? sharers : 1;
    step_ = sharers * width;
    const T* const own = rows.entries + number * rows.pitch + first_;
    if (is_aligned) {
      for_each_packet([&](int p) TENSPACE_FLAT {
        repeat<width>(
            [&](int k) TENSPACE_FLAT { held_[p][k] = gpu::load_lane<width>(own + p * step_, k); });
      });
    } else {
      for_each_entry([&](int p, int k) TENSPACE_FLAT { held_[p][k] = own[p * step_ + k * hop_]; });
    }
  }

  template <Reducer R, class F>
  TENSPACE_INLINE auto reduce(const R& reducer, const F& f) const {
    auto own = reducer.identity();
    for_each_entry([&](int p, int k)
                       TENSPACE_FLAT { own = reducer.join(own, reducer.lift(f(held_[p][k]))); });
    const auto share = [&](int /*sharer*/) TENSPACE_FLAT { return own; };
    return is_shared()
               ? reduce_range(Kokkos::TeamThreadRange(team_, team_.team_size()), reducer, share)
               : reduce_range(Kokkos::ThreadVectorRange(team_, lanes_), reducer, share);
  }

  template <class F>
  TENSPACE_INLINE void replace(const F& f) {
    for_each_packet([&](int p) TENSPACE_FLAT {
      repeat<width>([&](int k) TENSPACE_FLAT { held_[p][k] = f(held_[p][k]); });
    });
  }

  template <class F>
  TENSPACE_INLINE void store(const F& f) {
    replace(f);
    T* const own = results_ + number_ * length + first_;
    if (is_aligned_) {
      for_each_packet([&](int p) TENSPACE_FLAT {
        *reinterpret_cast<Packet<T, width>*>(own + p * step_) = {held_[p]};
      });
    } else {
      for_each_entry([&](int p, int k) TENSPACE_FLAT { own[p * step_ + k * hop_] = held_[p][k]; });
    }
  }

  TENSPACE_INLINE void store_one(T value) const {
    if (first_ == 0) results_[number_] = value;
  }

 private:
  static constexpr int width = packet_width(sizeof(T));

  TENSPACE_INLINE bool is_shared() const { return lanes_ == 0; }

  /// Nested, so that a short row jumps past the other packets.
  template <int P = 0, class Visit>
  TENSPACE_INLINE void for_each_packet(const Visit& visit) const {
    if (first_ + P * step_ >= length) return;
    visit(P);
    if constexpr (P + 1 < gpu::row_packets) for_each_packet<P + 1>(visit);
  }

  template <class Visit>
  TENSPACE_INLINE void for_each_entry(const Visit& visit) const {
    for_each_packet([&](int p) TENSPACE_FLAT {
      if (first_ + p * step_ + (width - 1) * hop_ < length)
        return repeat<width>([&](int k) TENSPACE_FLAT { visit(p, k); });
      repeat<width - 1>([&](int k) TENSPACE_FLAT {
        if (first_ + p * step_ + k * hop_ < length) visit(p, k);
      });
    });
  }

  const Team& team_;
  T* results_;
  Index number_;
  int lanes_;
  bool is_aligned_;
  int first_;
  int hop_;   ///< between the entries of a packet
  int step_;  ///< between packets
  Matrix<T, gpu::row_packets, width> held_{};
};

template <class T, class Work>
struct RowTeams {
  Rows<T> rows;
  Work work;
  int lanes;  ///< 0 if each row has a whole team
  bool is_aligned;

  template <class Team>
  TENSPACE_INLINE void operator()(const Team& team) const {
    const Index league = team.league_rank();
    const Index number = lanes == 0 ? league : league * team.team_size() + team.team_rank();
    if (number >= rows.count) return;
    GpuRow<T, Team> row(team, rows, number, lanes, is_aligned);
    work(row);
  }
};

/// A host's vector lanes have no registers of their own, so there each row gets a team.
template <class Exec, class T, class Work>
void launch_row_teams(const char* label, const Rows<T>& rows, const Work& work) {
  constexpr int width = packet_width(sizeof(T));
  const int sharers = row_sharers(divide_up(rows.length, width));
  const int lanes = is_host<Exec> || sharers > gpu::warp_size ? 0 : sharers;
  const int threads = lanes == 0 ? std::min(sharers, team_size<Exec, gpu::row_team_size>())
                                 : gpu::team_size / sharers;
  const bool is_aligned = reinterpret_cast<Index>(rows.entries) % gpu::packet_bytes == 0 &&
                          rows.pitch % width == 0 && rows.length % width == 0;
  launch_teams(label, current_exec<Exec>(),
               lanes == 0 ? rows.count : divide_up(rows.count, threads),
               TeamShape<gpu::row_team_size>{threads, 0, std::max(lanes, 1)},
               RowTeams<T, Work>{rows, work, lanes, is_aligned});
}

template <class T, class Work>
struct RowTask {
  Rows<T> rows;
  Work work;

  [[gnu::flatten]] void operator()(Index row) const {
    CpuRow<T> own{rows.entries + row * rows.pitch, rows.length, row, rows.results};
    work(own);
  }
};

template <class Exec, bool GpuShape = !is_host<Exec>, class T, class Work>
void launch_rows(const char* label, const Rows<T>& rows, const Work& work) {
  if constexpr (GpuShape) {
    launch_row_teams<Exec>(label, rows, work);
  } else {
    launch_tasks<Exec>(label, rows.count, rows.length, RowTask<T, Work>{rows, work});
  }
}

}  // namespace tenspace::detail
