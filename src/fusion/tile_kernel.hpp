#pragma once

// A GPU's kernel for all local operators, proximals and solver steps. A team copies a tile of each
// input plane to scratch memory, runs a TileProgram's stages there, and stores the entries whose
// neighbours it had.
//
// In three dimensions the team marches through the slices of a volume. The slots then rotate by one
// at each step, so a plane's earlier slices are found in the slots before its own.

#include "fusion/leaves.hpp"
#include "fusion/tile_place.hpp"

namespace tenspace::detail::fusion {

/// A team's work on one tile. Each thread has a run of `Lanes` entries in one column. A `Team` has
/// `barrier()`, and `each_thread(f)`, which calls f(column, run) for the threads that it stands for.
template <class Real, int Lanes, class Team>
class TileKernel {
  using Program = TileProgram;
  using Run = Vector<Real, Lanes>;
  using Runs = Vector<Run, max_inputs>;

 public:
  TENSPACE_INLINE TileKernel(const TileArguments<Real>& arguments, const Team& team, Real* scratch, unsigned index)
      : arguments_(arguments), program_(arguments.program), team_(team), scratch_(scratch), index_(index),
        tile_(TilePlace::of<across, along>(program_, index)) {}

  TENSPACE_INLINE void run() {
    each_thread([&](const Thread& thread) TENSPACE_FLAT { clear(thread); });
    const int end = tile_.kept<march>().end + program_.steps_after;
    for (int step = -program_.steps_before; step < end; ++step) {
      each_thread([&](const Thread& thread) TENSPACE_FLAT { load_all(thread, step); });
      gpu::finish_copies();
      for (int first = 0, next = 0; first < program_.stage_count; first = next) {
        if (program_.stages[first].follows_barrier) team_.barrier();
        each_thread([&](const Thread& thread) TENSPACE_FLAT { next = run_stages(first, thread, step); });
      }
      if (step + 1 == end) break;
      team_.barrier();
      rotation_ += program_.slot_size;
      if (rotation_ == ring()) rotation_ = 0;
    }
    if (program_.has_totals) add_up_totals();
  }

 private:
  struct Thread {
    int index;
    Real* entries;  ///< of its run, before a slot's offset
    int row;        ///< of its first entry
    int column;
  };

  template <class F>
  TENSPACE_INLINE void each_thread(const F& f) const {
    team_.each_thread([&](int column, int run) TENSPACE_FLAT {
      f(Thread{run * program_.columns + column, scratch_ + column * program_.pitch + run * Lanes,
               run * Lanes * program_.step + (program_.is_skewed ? column : 0), column});
    });
  }

  template <class F>
  TENSPACE_INLINE static void each_lane(const F& f) {
    repeat<Lanes>(f);
  }

  /// Each k is a constant, so that the inputs stay in registers.
  template <int K = 0, class F>
  TENSPACE_INLINE static void each_below(int count, const F& f) {
    if constexpr (K < max_inputs) {
      if (K == count) return;
      f(K);
      each_below<K + 1>(count, f);
    }
  }

  TENSPACE_INLINE int ring() const { return program_.slot_count * program_.slot_size; }

  TENSPACE_INLINE Real* entries_at(int offset, const Thread& thread) const {
    const int rotated = offset + rotation_;
    return thread.entries + (rotated < ring() ? rotated : rotated - ring());
  }

  TENSPACE_INLINE double* totals(int which) const {
    return reinterpret_cast<double*>(scratch_ + program_.scratch_entries()) + which * program_.threads();
  }

  /// The lanes of a thread that lie in these rows and columns, as bits.
  TENSPACE_INLINE unsigned lanes_in(const Span& rows, const Span& columns, const Thread& thread) const {
    const auto lanes_before = [&](int row) TENSPACE_FLAT {
      int count = math::maximum(row - thread.row, 0);
      if (program_.is_skewed) count = (count + program_.step - 1) / program_.step;
      return (1U << math::minimum(count, Lanes)) - 1;
    };
    return columns.has(thread.column) ? lanes_before(rows.end) & ~lanes_before(rows.begin) : 0;
  }

  static constexpr unsigned all_lanes = (1U << Lanes) - 1;

  TENSPACE_INLINE static bool has(unsigned lanes, int r) { return (lanes >> r & 1) != 0; }

  /// The rim reads the gaps between slots. Its results are dropped, but stray numbers are slow.
  TENSPACE_INLINE void clear(const Thread& thread) const {
    for (int k = 0; program_.has_totals && k < max_totals; ++k) totals(k)[thread.index] = 0;
    if (program_.guard == 0) return;
    const bool ends_column = thread.index >= program_.threads() - program_.columns;
    TENSPACE_DO_NOT_UNROLL
    for (int slot = 0; slot <= ring(); slot += program_.slot_size) {
      TENSPACE_DO_NOT_UNROLL
      for (int k = thread.index; k < program_.guard; k += program_.threads()) scratch_[slot + k] = 0;
      if (ends_column && slot < ring()) thread.entries[slot + program_.guard + Lanes] = 0;
    }
  }

  /// Entries that are not needed become 0.
  TENSPACE_INLINE void load_all(const Thread& thread, int step) const {
    const bool is_straight = tile_.is_straight<along>({thread.row, thread.row + (Lanes - 1) * program_.step + 1});
    TENSPACE_DO_NOT_UNROLL
    for (int k = 0; k < program_.load_count; ++k) {
      const Program::Halo& halo = program_.loads[k].halo;
      const Program::Port& port = program_.ports[k];
      const int slice = step + halo.lead;
      if (!tile_.needed<march>(halo).has(slice)) continue;
      Real* const to = entries_at(program_.loads[k].slot, thread);
      const unsigned lanes = lanes_in(tile_.needed<along>(halo), tile_.needed<across>(halo), thread);
      const auto source = [&](int r) TENSPACE_FLAT {
        return tile_.wrapped_address<Real>(port, thread.row + r * program_.step, thread.column, slice);
      };
      if (is_straight) {
        const Real* from = source(0);
        const Index stride = port.strides[along] * program_.step;
        each_lane([&](int r) TENSPACE_FLAT { gpu::start_copy(to + r, from, has(lanes, r)), from += stride; });
      } else {
        TENSPACE_DO_NOT_UNROLL
        for (int r = 0; r < Lanes; ++r) gpu::start_copy(to + r, source(r), has(lanes, r));
      }
    }
  }

  /// Runs the stages up to the next barrier, and returns the one after them.
  TENSPACE_INLINE int run_stages(int stage, const Thread& thread, int step) const {
    // All columns go one way, since a warp would else go both.
    const Span columns = tile_.in<across>(program_.interior);
    const Span rows = tile_.in<along>(program_.interior);
    const bool is_inside = columns.begin <= 0 && columns.end >= program_.columns && rows.begin <= thread.row &&
                           rows.end > thread.row + (Lanes - 1) * program_.step;
    do {
      const Program::Stage& now = program_.stages[stage];
      const int slice = step + now.halo.lead;
      if (slice >= -now.halo.before[march] && slice < tile_.kept<march>().end + now.halo.after[march]) {
        run_stage(now, thread, slice, is_inside && tile_.in<march>(program_.interior).has(slice));
      }
    } while (++stage < program_.stage_count && !program_.stages[stage].follows_barrier);
    return stage;
  }

  TENSPACE_INLINE void run_stage(const Program::Stage& stage, const Thread& thread, int slice, bool is_inside) const {
    Runs v;
    each_below(stage.inputs, [&](int k) TENSPACE_FLAT {
      v[k] = {};
      if (is_inside) {
        TENSPACE_DO_NOT_UNROLL
        for (int tap = stage.first_tap[k]; tap < stage.first_boundary_tap[k]; ++tap) add_tap<false>(v[k], tap, thread, slice);
      } else {
        TENSPACE_DO_NOT_UNROLL
        for (int tap = stage.first_tap[k]; tap < stage.first_tap[k + 1]; ++tap) add_tap<true>(v[k], tap, thread, slice);
      }
    });

    const auto number = [&](int k) TENSPACE_FLAT { return arguments_.numbers[stage.first_number + k]; };
    if (stage.leaf == Leaf::copy) {
      // Its sum is the result.
    } else if (is_radial(stage.leaf, stage.inputs)) {
      apply_radial(stage, v, number(0), number(1));
    } else if (stage.leaf == Leaf::dot) {
      add_to_total(static_cast<int>(number(0)), v[0], v[1], thread, slice);
    } else {
      with_leaf(stage.leaf, stage.inputs, number(0), number(1), [&](const auto& f) TENSPACE_FLAT {
        each_lane([&](int r) TENSPACE_FLAT { v[0][r] = f(v[0][r], v[1][r], v[2][r]); });
      });
    }

    each_below(stage.outputs, [&](int k) TENSPACE_FLAT {
      if (stage.has_gains) each_lane([&, gain = number(2 + k)](int r) TENSPACE_FLAT { v[k][r] *= gain; });
      if (stage.slots[k] != Program::no_slot) {
        each_lane([&, to = entries_at(stage.slots[k], thread)](int r) TENSPACE_FLAT { to[r] = v[k][r]; });
      }
      if (stage.ports[k] != Program::no_port) store(program_.ports[stage.ports[k]], v[k], thread, slice);
    });
  }

  template <bool TestsBoxes>
  TENSPACE_INLINE void add_tap(Run& sum, int index, const Thread& thread, int slice) const {
    const Program::Tap tap = program_.taps[index];
    const Real coefficient = arguments_.numbers[index];
    const auto values = [&](int k) TENSPACE_FLAT {
      unsigned lanes = all_lanes;
      if constexpr (TestsBoxes) {
        const Program::Box& box = program_.boxes[tap.boxes[k]];
        lanes = tile_.in<march>(box).has(slice) ? lanes_in(tile_.in<along>(box), tile_.in<across>(box), thread) : 0;
      }
      const Real* const from = entries_at(tap.offsets[k], thread);
      return tabulate<Lanes>([&](int r) TENSPACE_FLAT { return has(lanes, r) ? from[r] : 0; });
    };

    const Run a = values(0);
    if (tap.kind == TapKind::single) {
      return each_lane([&](int r) TENSPACE_FLAT { add_product(sum[r], coefficient, a[r]); });
    }
    const Run b = values(1);
    if (tap.kind == TapKind::difference) {
      each_lane([&](int r) TENSPACE_FLAT { add_product(sum[r], coefficient, a[r] - b[r]); });
    } else {
      each_lane([&](int r) TENSPACE_FLAT { add_product(sum[r], coefficient, a[r] * b[r]); });
    }
  }

  TENSPACE_INLINE static void apply_radial(const Program::Stage& stage, Runs& v, Real floor, Real step) {
    const RadialLeaf<Real> leaf(stage.leaf, floor, step);
    Run squares{};
    each_below(stage.inputs, [&](int k) TENSPACE_FLAT {
      each_lane([&](int r) TENSPACE_FLAT { add_product(squares[r], v[k][r], v[k][r]); });
    });
    bool has_strays = stage.leaf == Leaf::length;
    each_lane([&](int r) TENSPACE_FLAT { has_strays |= leaf.is_stray(squares[r]); });

    if (!has_strays) {
      each_lane([&](int r) TENSPACE_FLAT { squares[r] = leaf.factor(squares[r]); });
      return each_below(stage.inputs, [&](int k) TENSPACE_FLAT {
        each_lane([&](int r) TENSPACE_FLAT { v[k][r] *= squares[r]; });
      });
    }
    each_lane([&](int r) TENSPACE_FLAT {
      const Group<Real> given{v[0][r], v[1][r], stage.inputs > 2 ? v[2][r] : 0, stage.inputs > 3 ? v[3][r] : 0};
      const auto [a, b, c, d] = radial_leaf(stage.leaf, given, floor, step);
      v[0][r] = a, v[1][r] = b, v[2][r] = c, v[3][r] = d;
    });
  }

  TENSPACE_INLINE unsigned kept_lanes(const Thread& thread, int slice) const {
    return tile_.kept<march>().has(slice) ? lanes_in(tile_.kept<along>(), tile_.kept<across>(), thread) : 0;
  }

  TENSPACE_INLINE void store(const Program::Port& port, const Run& values, const Thread& thread, int slice) const {
    const unsigned lanes = kept_lanes(thread, slice);
    Real* to = tile_.address<Real>(port, thread.row, thread.column, slice);
    const Index stride = port.strides[along] * program_.step;
    each_lane([&](int r) TENSPACE_FLAT {
      if (has(lanes, r)) *to = values[r];
      to += stride;
    });
  }

  TENSPACE_INLINE void add_to_total(int which, const Run& a, const Run& b, const Thread& thread, int slice) const {
    const unsigned lanes = kept_lanes(thread, slice);
    double total = 0;
    each_lane([&](int r) TENSPACE_FLAT {
      if (has(lanes, r)) total += static_cast<double>(a[r]) * static_cast<double>(b[r]);
    });
    totals(which)[thread.index] += total;
  }

  /// In a fixed order, so that every run gives the same bits.
  TENSPACE_INLINE void add_up_totals() const {
    constexpr int groups = 16;
    const int threads = program_.threads();
    team_.barrier();
    each_thread([&](const Thread& thread) TENSPACE_FLAT {
      for (int task = thread.index; task < groups * max_totals; task += threads) {
        double* const own = totals(task / groups);
        for (int k = task % groups + groups; k < threads; k += groups) own[task % groups] += own[k];
      }
    });
    team_.barrier();
    each_thread([&](const Thread& thread) TENSPACE_FLAT {
      for (int which = thread.index; which < max_totals; which += threads) {
        double total = 0;
        for (int k = 0; k < groups && k < threads; ++k) total += totals(which)[k];
        arguments_.totals[Index{index_} * max_totals + which] = total;
      }
    });
  }

  const TileArguments<Real>& arguments_;
  const Program& program_;
  const Team& team_;
  Real* scratch_;
  unsigned index_;
  TilePlace tile_;
  int rotation_ = 0;
};

}  // namespace tenspace::detail::fusion
