#pragma once

// A GPU's kernel for all local operators, proximals and solver steps. A team copies a tile of each
// input plane to scratch memory, runs a program's stages there, and stores the entries whose
// neighbours it had.
//
// In three dimensions the team marches through the slices of a volume. The slots then rotate by one
// at each step, so a plane's earlier slices are found in the slots before its own.

#include "fusion/leaves.hpp"
#include "fusion/tile_arguments.hpp"
#include "fusion/tile_place.hpp"

namespace tenspace::detail::fusion {

/// One thread's work on a tile: a run of entries in one column.
template <class Real, GpuKernel Kind>
class TileThread {
  static constexpr bool marches = Kind != GpuKernel::flat;
  static constexpr int run_length = gpu_run_bytes(Kind) / int{sizeof(Real)};

  using Run = Vector<Real, run_length>;
  using Stage = TileProgram::Stage;

 public:
  TENSPACE_INLINE TileThread(const TileArguments<Real>& arguments, Real* scratch, unsigned tile,
                             int thread)
      : arguments_(arguments),
        layout_(arguments.program),
        tile_(TilePlace::of<across, along>(layout_, tile)),
        scratch_(scratch),
        thread_(thread),
        column_(thread & (layout_.columns - 1)) {
    const int first = (thread >> layout_.column_bits) * run_length;
    entries_ = scratch + column_ * layout_.pitch + first;
    row_ = first * layout_.step + (layout_.is_skewed ? column_ : 0);
    kept_lanes_ = lanes_in(tile_.kept<along>(), tile_.kept<across>());
    halo_lanes_ = lanes_in(tile_.needed<along>(layout_.halo), tile_.needed<across>(layout_.halo));
    offset_ = offset_with(arguments.strides);
  }

  /// `barrier()` waits for the team.
  template <class Barrier>
  TENSPACE_INLINE void run(const Barrier& barrier, unsigned tile) {
    clear();
    const int end = marches ? tile_.kept<march>().end + layout_.steps_after : 1;
    const Span slices = tile_.in<march>(layout_.interior);
    const bool is_inside = covers(
        layout_.interior,
        {0, layout_.runs * run_length * layout_.step + (layout_.is_skewed ? layout_.columns : 0)},
        {0, layout_.columns});
    const unsigned boxes_in_slice = is_inside ? 0 : boxes_around_run();

    for (step_ = marches ? -layout_.steps_before : 0;; ++step_) {
      load_all();
      const bool is_in_slices =
          slices.has(step_ + layout_.least_lead) && slices.has(step_ + layout_.most_lead);
      is_inside_ = is_inside && is_in_slices;
      covering_boxes_ = (is_in_slices ? boxes_in_slice : 0) | 1U << TileLayout::whole_box;
      interpret(barrier);
      if (!marches || step_ + 1 == end) break;
      barrier();
      rotation_ += layout_.slot_size;
      if (rotation_ == ring()) rotation_ = 0;
    }
    if (marches && layout_.has_totals) add_up_totals(barrier, tile);
  }

 private:
  template <class F>
  TENSPACE_INLINE static void each_lane(const F& f) {
    repeat<run_length>(f);
  }

  TENSPACE_INLINE static bool has(unsigned lanes, int r) { return (lanes & 1U << r) != 0; }

  /// The lanes that lie in these rows and columns, as bits.
  TENSPACE_INLINE unsigned lanes_in(const Span& rows, const Span& columns) const {
    const auto lanes_before = [&](int row) TENSPACE_FLAT {
      const int ahead = math::minimum(math::maximum(row - row_, 0), run_length * layout_.step);
      return (1U << ((ahead + layout_.step - 1) * arguments_.inverse_step >> 20)) - 1;
    };
    return columns.has(column_) ? lanes_before(rows.end) & ~lanes_before(rows.begin) : 0;
  }

  TENSPACE_INLINE bool covers(const TileLayout::Box& box, const Span& rows,
                              const Span& columns) const {
    return tile_.in<along>(box).covers(rows) && tile_.in<across>(box).covers(columns);
  }

  /// As bits, the boxes that hold all of this thread's run in the interior's slices.
  TENSPACE_INLINE unsigned boxes_around_run() const {
    unsigned boxes = 0;
    TENSPACE_DO_NOT_UNROLL
    for (int k = 1; k < layout_.box_count; ++k) {
      const TileLayout::Box& box = layout_.boxes[k];
      const bool holds = covers(box, rows_of_run(), {column_, column_ + 1}) &&
                         tile_.in<march>(box).covers(tile_.in<march>(layout_.interior));
      boxes |= holds ? 1U << k : 0;
    }
    return boxes;
  }

  TENSPACE_INLINE Span rows_of_run() const {
    return {row_, row_ + (run_length - 1) * layout_.step + 1};
  }

  TENSPACE_INLINE int ring() const { return layout_.slot_count * layout_.slot_size; }

  TENSPACE_INLINE Real* entries_at(int offset) const {
    if constexpr (!marches) return entries_ + offset;
    const unsigned rotated = offset + rotation_;
    return entries_ + math::minimum<unsigned>(rotated, rotated - ring());
  }

  TENSPACE_INLINE int slice_of(int lead) const { return marches ? step_ + lead : 0; }

  TENSPACE_INLINE Index offset_with(const Vector<Index, 4>& strides) const {
    const Index in_slice = tile_.index<along>(row_) * strides[along] +
                           tile_.wrapped_index<across>(column_) * strides[across] +
                           tile_.index<batch>(0) * strides[batch];
    return marches ? in_slice : in_slice + tile_.index<march>(0) * strides[march];
  }

  /// Where this thread's run starts in a port.
  TENSPACE_INLINE Real* address(int index, Index slice) const {
    const TileLayout::Port& port = layout_.ports[index];
    const Index offset = has(arguments_.odd_ports, index) ? offset_with(port.strides) : offset_;
    return port.at<Real>(marches ? offset + slice * port.strides[march] : offset);
  }

  /// From one entry of a run to the next.
  TENSPACE_INLINE Index jump(int index) const {
    return layout_.ports[index].strides[along] * layout_.step;
  }

  TENSPACE_INLINE double* totals(int which) const {
    return reinterpret_cast<double*>(scratch_ + layout_.scratch_entries()) +
           which * layout_.threads();
  }

  /// The rim reads the gaps between slots. Its results are dropped, but stray numbers are slow.
  TENSPACE_INLINE void clear() const {
    if (marches && layout_.has_totals)
      repeat<max_totals>([&](int k) TENSPACE_FLAT { totals(k)[thread_] = 0; });
    if (!arguments_.clears_gaps) return;
    TENSPACE_DO_NOT_UNROLL
    for (int k = thread_; k < layout_.guard + layout_.columns; k += layout_.threads()) {
      const int gap =
          k < layout_.guard ? k : layout_.guard + (k - layout_.guard + 1) * layout_.pitch - 1;
      TENSPACE_DO_NOT_UNROLL
      for (int at = gap; at < ring() + layout_.guard; at += layout_.slot_size) scratch_[at] = 0;
    }
  }

  /// Entries that are not needed become 0.
  TENSPACE_INLINE void load_all() const {
    const bool is_straight = tile_.is_straight<along>(rows_of_run());
    TENSPACE_DO_NOT_UNROLL
    for (int k = 0; k < layout_.load_count; ++k) {
      const TileLayout::Load& load = layout_.loads[k];
      const int slice = slice_of(load.halo.lead);
      if (marches && !tile_.needed<march>(load.halo).has(slice)) continue;
      const unsigned lanes = load.has_rim ? halo_lanes_ : kept_lanes_;
      const Real* const from = address(k, marches ? tile_.wrapped_index<march>(slice) : 0);
      Real* const to = entries_at(load.slot);
      if (is_straight) {
        gpu::start_copies<run_length>(to, from, jump(k), lanes);
        continue;
      }
      TENSPACE_DO_NOT_UNROLL
      for (int r = 0; r < run_length; ++r) {
        const Index rows =
            tile_.wrapped_index<along>(row_ + r * layout_.step) - tile_.index<along>(row_);
        gpu::start_copies<1>(to + r, from + rows * layout_.ports[k].strides[along], 0, lanes >> r);
      }
    }
    gpu::finish_copies();
  }

  /// Each number of inputs has code of its own, so that no more of them than that take registers.
  template <class Barrier>
  TENSPACE_INLINE void interpret(const Barrier& barrier) const {
    TENSPACE_DO_NOT_UNROLL
    for (int index = 0; index < layout_.stage_count; ++index) {
      const Stage& stage = layout_.stages[index];
      if (stage.follows_barrier) barrier();
      const int slice = slice_of(stage.halo.lead);
      if (marches &&
          !Span{-stage.halo.before[march], tile_.kept<march>().end + stage.halo.after[march]}.has(
              slice))
        continue;
      if (stage.inputs == 1) {
        run_stage<1>(stage);
      } else if (stage.inputs == 2) {
        run_stage<2>(stage);
      } else if (stage.inputs == 3) {
        run_stage<3>(stage);
      } else {
        run_stage<4>(stage);
      }
    }
  }

  template <int Inputs>
  TENSPACE_INLINE void run_stage(const Stage& stage) const {
    auto v = tabulate<Inputs>([&](int k)
                                  TENSPACE_FLAT { return add_up(stage.sums[k], stage.halo.lead); });
    if constexpr (marches && (Inputs == 2 || Inputs == 3)) {
      if (stage.leaf == Leaf::dot) return add_to_totals(stage, v);
    }
    if constexpr (Inputs > 1) {
      if (is_radial(stage.leaf, Inputs)) return finish_radial(stage, v);
    }
    if constexpr (Inputs < max_inputs) {
      if (Inputs > 1 || stage.leaf != Leaf::copy) apply_leaf(stage, v);
      put(stage, 0, v[0]);
    }
  }

  TENSPACE_INLINE Real number(const Stage& stage, int k) const {
    return arguments_.numbers[stage.first_number + k];
  }

  TENSPACE_INLINE Run add_up(const TileProgram::Sum& taps, int lead) const {
    Run sum{};
    int index = taps.begin;
    const auto add_until = [&](int end, TapKind kind) TENSPACE_FLAT {
      TENSPACE_DO_NOT_UNROLL
      for (; index < end; ++index) add_tap<false>(sum, index, kind, lead);
    };
    if (is_inside_) {
      add_until(taps.differences, TapKind::single);
      add_until(taps.products, TapKind::difference);
      add_until(taps.boundary, TapKind::product);
    } else {
      TENSPACE_DO_NOT_UNROLL
      for (; index < taps.end; ++index) add_tap<true>(sum, index, layout_.taps[index].kind, lead);
    }
    return sum;
  }

  template <bool TestsBoxes>
  TENSPACE_INLINE void add_tap(Run& sum, int index, TapKind kind, int lead) const {
    const TileProgram::Tap& tap = layout_.taps[index];
    const Real coefficient = arguments_.numbers[index];
    Run x = read<TestsBoxes>(tap, 0, lead);
    if (kind != TapKind::single) {
      const Run y = read<TestsBoxes>(tap, 1, lead);
      if (kind == TapKind::difference) {
        each_lane([&](int r) TENSPACE_FLAT { x[r] -= y[r]; });
      } else {
        each_lane([&](int r) TENSPACE_FLAT { x[r] *= y[r]; });
      }
    }
    each_lane([&](int r) TENSPACE_FLAT { add_product(sum[r], coefficient, x[r]); });
  }

  TENSPACE_INLINE unsigned lanes_in(int index, int lead) const {
    const TileLayout::Box& box = layout_.boxes[index];
    return tile_.in<march>(box).has(slice_of(lead))
               ? lanes_in(tile_.in<along>(box), tile_.in<across>(box))
               : 0;
  }

  template <bool TestsBoxes>
  TENSPACE_INLINE Run read(const TileProgram::Tap& tap, int k, int lead) const {
    const Real* const from = entries_at(tap.offsets[k]);
    Run values = tabulate<run_length>([&](int r) TENSPACE_FLAT { return from[r]; });
    if (!TestsBoxes || has(covering_boxes_, tap.boxes[k])) return values;
    const unsigned lanes = lanes_in(tap.boxes[k], lead);
    each_lane([&](int r) TENSPACE_FLAT { values[r] = has(lanes, r) ? values[r] : 0; });
    return values;
  }

  TENSPACE_INLINE unsigned kept_lanes(int lead) const {
    return !marches || tile_.kept<march>().has(slice_of(lead)) ? kept_lanes_ : 0;
  }

  /// Output `k` of a stage goes to its slot, its port or both.
  TENSPACE_INLINE void put(const Stage& stage, int k, Run values) const {
    if (stage.has_gains)
      each_lane([&, gain = number(stage, Stage::first_gain + k)](int r)
                    TENSPACE_FLAT { values[r] *= gain; });
    if (stage.slots[k] != TileLayout::no_slot) {
      each_lane([&, to = entries_at(stage.slots[k])](int r) TENSPACE_FLAT { to[r] = values[r]; });
    }
    if (stage.ports[k] == TileLayout::no_port) return;
    Real* const to = address(stage.ports[k], tile_.index<march>(slice_of(stage.halo.lead)));
    gpu::store_run(to, jump(stage.ports[k]), values, kept_lanes(stage.halo.lead));
  }

  /// Replaces each lane's entries by `f` of them, in a loop that holds one copy of `f`. The lanes
  /// pass through the first, since registers cannot be indexed.
  template <int Inputs, class F>
  TENSPACE_INLINE static void lane_by_lane(Vector<Run, Inputs>& v, const F& f) {
    TENSPACE_DO_NOT_UNROLL
    for (int turn = 0; turn < run_length; ++turn) {
      const Group<Real> result = f(tabulate<max_inputs>(
          [&](int k) TENSPACE_FLAT { return k < Inputs ? v[k % Inputs][0] : 0; }));
      repeat<Inputs>([&](int k) TENSPACE_FLAT {
        each_lane([&](int r) TENSPACE_FLAT {
          v[k][r] = r + 1 < run_length ? v[k][(r + 1) % run_length] : result[k];
        });
      });
    }
  }

  template <int Inputs>
  TENSPACE_INLINE void finish_radial(const Stage& stage, Vector<Run, Inputs>& v) const {
    const RadialLeaf<Real> leaf(stage.leaf, number(stage, 0), number(stage, 1), number(stage, 2));
    Run squares{};
    repeat<Inputs>([&](int k) TENSPACE_FLAT {
      each_lane([&](int r) TENSPACE_FLAT { add_product(squares[r], v[k][r], v[k][r]); });
    });
    Real most = squares[0];
    each_lane([&](int r) TENSPACE_FLAT { most = std::fmax(most, squares[r]); });
    bool is_rare = either(stage.leaf == Leaf::length, leaf.is_stray(most));
    if (leaf.may_underflow())
      each_lane([&](int r) TENSPACE_FLAT { is_rare |= leaf.is_stray(squares[r]); });

    if (is_rare) {
      lane_by_lane(v, [&](const Group<Real>& x) TENSPACE_FLAT { return leaf.in_any_range(x); });
    } else {
      each_lane([&](int r) TENSPACE_FLAT {
        const Real factor = leaf.factor(squares[r]);
        repeat<Inputs>([&](int k) TENSPACE_FLAT { v[k][r] *= factor; });
      });
    }
    repeat<Inputs>([&](int k) TENSPACE_FLAT {
      if (k == 0 || stage.outputs > 1) put(stage, k, v[k]);
    });
  }

  template <int Inputs>
  TENSPACE_INLINE void apply_leaf(const Stage& stage, Vector<Run, Inputs>& v) const {
    const auto for_short = [&](const auto& f) TENSPACE_FLAT {
      each_lane([&](int r)
                    TENSPACE_FLAT { v[0][r] = f(v[0][r], v[1 % Inputs][r], v[2 % Inputs][r]); });
    };
    const auto for_long = [&](const auto& f) TENSPACE_FLAT {
      lane_by_lane(v, [&](const Group<Real>& x)
                          TENSPACE_FLAT { return Group<Real>{{f(x[0], x[1], x[2])}}; });
    };
    with_leaf<Inputs>(stage.leaf, number(stage, 0), number(stage, 1), for_short, for_long);
  }

  template <int Inputs>
  TENSPACE_INLINE void add_to_totals(const Stage& stage, const Vector<Run, Inputs>& v) const {
    const unsigned lanes = kept_lanes(stage.halo.lead);
    Vector<double, dot_products<Inputs>> sums{};
    each_lane([&](int r) TENSPACE_FLAT {
      if (has(lanes, r))
        add_dot_products(sums,
                         tabulate<Inputs>([&](int k) TENSPACE_FLAT { return double{v[k][r]}; }));
    });
    const auto first = static_cast<int>(number(stage, 0));
    repeat<dot_products<Inputs>>([&](int k)
                                     TENSPACE_FLAT { totals(first + k)[thread_] += sums[k]; });
  }

  /// In a fixed order, so that every run gives the same bits.
  template <class Barrier>
  TENSPACE_INLINE void add_up_totals(const Barrier& barrier, unsigned tile) const {
    constexpr int groups = 16;
    const int threads = layout_.threads();
    barrier();
    for (int task = thread_; task < groups * max_totals; task += threads) {
      double* const own = totals(task / groups);
      for (int k = task % groups + groups; k < threads; k += groups) own[task % groups] += own[k];
    }
    barrier();
    for (int which = thread_; which < max_totals; which += threads) {
      double total = 0;
      for (int k = 0; k < groups && k < threads; ++k) total += totals(which)[k];
      arguments_.totals[Index{tile} * max_totals + which] = total;
    }
  }

  const TileArguments<Real>& arguments_;
  const TileProgram& layout_;
  TilePlace tile_;
  Real* scratch_;
  int thread_;
  int column_;
  int row_;        // of its first entry
  Real* entries_;  // of its run, before a slot's offset
  Index offset_;   // of its first entry, in a port with the common strides
  unsigned kept_lanes_;
  unsigned halo_lanes_;
  unsigned covering_boxes_ = 0;  // as bits, those that need no test in this step
  bool is_inside_ = false;       // whether none does
  int step_ = 0;
  int rotation_ = 0;
};

}  // namespace tenspace::detail::fusion
