#pragma once

// The fused GPU kernel for all local operators, proximals and solver steps: an interpreter of a
// TileProgram, with overlapped tiling. A team (thread block) loads a tile of each input plane and
// its halo into shared memory, runs the stages there, and stores the tile without the halo. In
// three dimensions it streams ("marches") through the slices, which is 2.5-D blocking.

#include "fusion/gpu/tile_run.hpp"
#include "fusion/leaves.hpp"

namespace tenspace::detail::fusion {

/// One thread's work on a tile. `Form` is an index in `gpu_variants`.
template <class Real, int Form>
class TileThread {
  static constexpr bool marches = gpu_variants[Form].marches;
  static constexpr int most_inputs = gpu_variants[Form].inputs;
  static constexpr bool may_have_total = most_inputs > 1;
  static constexpr int run_length = TileRun<Real, Form>::lanes;
  static constexpr int packet = TileRun<Real, Form>::packet;

  using Run = Vector<Real, run_length>;
  using Operation = TileProgram::Operation;
  using Stage = TileProgram::Stage;
  using Sum = TileProgram::Sum;

 public:
  TENSPACE_INLINE TileThread(const TileArguments<Real>& arguments, Real* scratch, unsigned tile,
                             int thread)
      : arguments_(arguments),
        program_(arguments.program),
        run_(arguments, scratch, tile, thread),
        scratch_(scratch),
        thread_(thread) {}

  /// Runs the program on this tile. `barrier()` must synchronise the team.
  template <class Barrier>
  TENSPACE_INLINE void run(const Barrier& barrier, unsigned tile) {
    const bool has_total = may_have_total && program_.has_total;
    if (has_total) totals()[thread_] = 0;
    if constexpr (marches) {
      march_through_slices(barrier);
    } else {
      run_.load([] {});
      interpret(barrier, find_cover());
    }
    if (has_total) add_up_totals(barrier, tile);
  }

 private:
  struct Term : TileProgram::Tap {
    Real coefficient;
  };

  /// Which bounds checks against boxes can be skipped in the interior's slices.
  struct Cover {
    bool of_tile;
    unsigned boxes_of_run;  ///< bit mask of the boxes that contain this thread's run
  };

  template <class F>
  TENSPACE_INLINE static void each_lane(const F& f) {
    repeat<run_length>(f);
  }

  TENSPACE_INLINE static bool has(unsigned bits, int k) {
    return TileRun<Real, Form>::has(bits, k);
  }

  TENSPACE_INLINE const TilePlace& place() const { return run_.tile(); }

  TENSPACE_INLINE Span slices_of(const TileLayout::Box& box) const {
    return place().template in<march>(box);
  }

  /// One for each thread.
  TENSPACE_INLINE double* totals() const {
    return reinterpret_cast<double*>(scratch_ + program_.scratch_entries());
  }

  TENSPACE_INLINE Cover find_cover() const {
    if (run_.whole_tile_lies_in(program_.interior)) return {true, 0};
    unsigned boxes = 0;
    TENSPACE_DO_NOT_UNROLL
    for (int k = 1; k < program_.box_count; ++k) {
      const TileLayout::Box& box = program_.boxes[k];
      if (run_.lies_in(box) && slices_of(box).covers(slices_of(program_.interior)))
        boxes |= 1U << k;
    }
    return {false, boxes};
  }

  /// Software pipelining: each step's loads are in flight while the previous step computes.
  template <class Barrier>
  TENSPACE_INLINE void march_through_slices(const Barrier& barrier) {
    const Cover cover = find_cover();
    const int end = place().template kept<march>().end + program_.steps_after;
    for (; run_.step() < end; run_.advance()) {
      run_.load([&]() TENSPACE_FLAT {
        if (run_.step() < -program_.steps_before) return;
        interpret(barrier, cover);
        barrier();
        run_.rotate_slots();
      });
    }
  }

  template <class Barrier>
  TENSPACE_INLINE void interpret(const Barrier& barrier, const Cover& cover) {
    const Span slices = slices_of(program_.interior);
    const bool is_in_slices =
        slices.has(run_.step() + program_.min_lead) && slices.has(run_.step() + program_.max_lead);
    is_inside_ = cover.of_tile && is_in_slices;
    covering_boxes_ = (is_in_slices ? cover.boxes_of_run : 0) | 1U << TileLayout::whole_box;

    first_sum_ = gpu::zero_of_thread();
    TENSPACE_DO_NOT_UNROLL
    for (int index = 0; index < program_.stage_count; ++index, first_sum_ += operation().inputs) {
      const Stage& stage = program_.stages[index];
      const gpu::Prefetched taps(program_.sums[first_sum_]);
      const int first_tap = program_.first_tap_of(first_sum_);
      operation_ = gpu::Prefetched<Operation>(stage);
      slice_ = marches ? run_.step() + stage.halo.lead : 0;
      const Span due{-stage.halo.before[march],
                     place().template kept<march>().end + stage.halo.after[march]};
      if (operation().follows_barrier) barrier();
      if (!marches || due.has(slice_)) run_stage(first_tap, *taps);
    }
  }

  /// One inlined copy of `add_up` serves all inputs, so the hot code fits the instruction cache.
  TENSPACE_INLINE void run_stage(int first_tap, Sum taps) const {
    Vector<Run, most_inputs> earlier;
    gpu::leave_unset(earlier);
    Run last{};
    TENSPACE_DO_NOT_UNROLL
    for (int input = 1;; ++input) {
      const gpu::Prefetched next(program_.sums[first_sum_ + input]);
      last = add_up(first_tap, taps);
      if (most_inputs == 1 || input == operation().inputs) break;
      repeat<most_inputs - 1>([&](int k) TENSPACE_FLAT {
        if (input == k + 1) gpu::keep_branch(), earlier[k] = last;
      });
      first_tap = taps.end;
      taps = *next;
    }
    finish_with<1>(earlier, last);
  }

  /// Registers cannot be indexed dynamically, so the code is specialised for each input count.
  template <int Inputs>
  TENSPACE_INLINE void finish_with(const Vector<Run, most_inputs>& earlier, const Run& last) const {
    if constexpr (Inputs < most_inputs) {
      if (operation().inputs > Inputs) return finish_with<Inputs + 1>(earlier, last);
    }
    finish(
        tabulate<Inputs>([&](int k) TENSPACE_FLAT { return k + 1 < Inputs ? earlier[k] : last; }));
  }

  template <int Inputs>
  TENSPACE_INLINE void finish(Vector<Run, Inputs> v) const {
    const Leaf leaf = operation().leaf;
    const auto outputs = tabulate<Inputs>(
        [&](int k) TENSPACE_FLAT { return gpu::Prefetched(program_.outputs[first_sum_ + k]); });
    if constexpr (Inputs == 1) {
      if (leaf == Leaf::copy) return put(*outputs[0], 0, v[0]);
    } else if (is_radial(leaf, Inputs)) {
      apply_radial_leaf(v);
      return repeat<Inputs>([&](int k) TENSPACE_FLAT { put(*outputs[k], k, v[k]); });
    }
    if constexpr (Inputs == 2) {
      if (leaf == Leaf::dot) return add_to_total(v[0], v[1]);
    }
    if constexpr (Inputs <= 3) {
      apply_leaf(v);
      put(*outputs[0], 0, v[0]);
    }
  }

  TENSPACE_INLINE Operation operation() const { return *operation_; }

  TENSPACE_INLINE Real number(int k) const {
    return arguments_.numbers[operation().first_number + k];
  }

  TENSPACE_INLINE Run add_up(int index, const Sum& taps) const {
    Run sum{};
    const auto add_aligned = [&](int end, TapKind kind) TENSPACE_FLAT {
      TENSPACE_DO_NOT_UNROLL
      for (; index < end; ++index)
        add_packets<0>(sum, {program_.taps[index], arguments_.numbers[index]}, kind);
    };
    if (is_inside_) {
      add_aligned(taps.singles, TapKind::single);
      add_aligned(taps.differences, TapKind::difference);
    }
    TENSPACE_DO_NOT_UNROLL
    for (const int end = is_inside_ ? taps.others : taps.end; index < end; ++index) {
      const Term term{*gpu::Prefetched(program_.taps[index]), arguments_.numbers[index]};
      const bool is_covered = is_inside_ || both(is_covering(term, 0), is_covering(term, 1));
      if (term.is_vectorisable && is_covered) {
        add_misaligned<packet - 1, false>(sum, term);
      } else if (is_covered && is_equally_misaligned(term)) {
        add_misaligned<packet - 1, true>(sum, term);
      } else {
        add_lanes(sum, term);
      }
    }
    return sum;
  }

  TENSPACE_INLINE bool is_covering(const Term& term, int k) const {
    return has(covering_boxes_, term.boxes[k]);
  }

  /// Whether a product's operands have equal misalignment, as the factors of a shifted product do.
  /// The forms with more inputs have no registers to spare for this fast path.
  TENSPACE_INLINE static bool is_equally_misaligned(const Term& term) {
    return most_inputs <= 3 && term.kind == TapKind::product &&
           (term.offsets[0] - term.offsets[1]) % packet == 0;
  }

  /// Registers cannot be indexed dynamically, so the code is specialised for each misalignment of
  /// the first operand.
  template <int Misalignment, bool Together>
  TENSPACE_INLINE void add_misaligned(Run& sum, const Term& term) const {
    if constexpr (Misalignment > 0) {
      if (term.offsets[0] % packet != Misalignment)
        return add_misaligned<Misalignment - 1, Together>(sum, term);
    }
    add_packets<Misalignment, Together ? Misalignment : 0>(sum, term,
                                                           Together ? TapKind::product : term.kind);
  }

  template <int Misalignment, int SecondMisalignment = 0>
  TENSPACE_INLINE void add_packets(Run& sum, const Term& term, TapKind kind) const {
    add_tap(sum, term.coefficient, kind, run_.template read_packets<Misalignment>(term.offsets[0]),
            [&]() TENSPACE_FLAT {
              return run_.template read_packets<SecondMisalignment>(term.offsets[1]);
            });
  }

  TENSPACE_INLINE void add_lanes(Run& sum, const Term& term) const {
    const auto lanes = tabulate<2>([&](int k) TENSPACE_FLAT {
      return is_covering(term, k) ? ~0U : run_.lanes_in(program_.boxes[term.boxes[k]], slice_);
    });
    if ((lanes[0] | lanes[1]) == 0) return;
    add_tap(sum, term.coefficient, term.kind, run_.read_lanes(term.offsets[0], lanes[0]),
            [&]() TENSPACE_FLAT { return run_.read_lanes(term.offsets[1], lanes[1]); });
  }

  template <class Second>
  TENSPACE_INLINE static void add_tap(Run& sum, Real coefficient, TapKind kind, Run x,
                                      const Second& second) {
    if (kind != TapKind::single) {
      const Run y = second();
      if (kind == TapKind::difference) {
        each_lane([&](int r) TENSPACE_FLAT { x[r] -= y[r]; });
      } else {
        each_lane([&](int r) TENSPACE_FLAT { x[r] *= y[r]; });
      }
    }
    each_lane([&](int r) TENSPACE_FLAT { add_product(sum[r], coefficient, x[r]); });
  }

  /// Output `k` of a stage goes to its slot, its port or both.
  TENSPACE_INLINE void put(const TileProgram::Output& output, int k, Run values) const {
    if (output.has_gain)
      each_lane([&, gain = number(Operation::first_gain + k)](int r)
                    TENSPACE_FLAT { values[r] *= gain; });
    if (output.slot != TileLayout::no_slot) run_.write(output.slot, values);
    if (output.port != TileLayout::no_port) run_.store(output.port, slice_, values);
  }

  /// Replaces each lane's entries by `f` of them, in a rolled loop with one copy of `f`. The values
  /// rotate through lane 0, since registers cannot be indexed dynamically.
  template <int Inputs, class F>
  TENSPACE_INLINE static void lane_by_lane(Vector<Run, Inputs>& v, const F& f) {
    TENSPACE_DO_NOT_UNROLL
    for (int turn = 0; turn < run_length; ++turn) {
      const Vector<Real, Inputs> result =
          f(tabulate<Inputs>([&](int k) TENSPACE_FLAT { return v[k][0]; }));
      repeat<Inputs>([&](int k) TENSPACE_FLAT {
        each_lane([&](int r) TENSPACE_FLAT {
          v[k][r] = r + 1 < run_length ? v[k][(r + 1) % run_length] : result[k];
        });
      });
    }
  }

  template <int Inputs>
  TENSPACE_INLINE void apply_radial_leaf(Vector<Run, Inputs>& v) const {
    const RadialLeaf<Real> leaf(operation().leaf, number(0), number(1), number(2));
    Run squares{};
    repeat<Inputs>([&](int k) TENSPACE_FLAT {
      each_lane([&](int r) TENSPACE_FLAT { add_product(squares[r], v[k][r], v[k][r]); });
    });
    Real most = squares[0];
    each_lane([&](int r) TENSPACE_FLAT { most = std::fmax(most, squares[r]); });
    bool needs_slow_path = either(operation().leaf == Leaf::length, leaf.is_out_of_range(most));
    if (leaf.may_underflow())
      each_lane([&](int r) TENSPACE_FLAT { needs_slow_path |= leaf.is_out_of_range(squares[r]); });

    if (needs_slow_path) {
      lane_by_lane(
          v, [&](const Vector<Real, Inputs>& x) TENSPACE_FLAT { return leaf.in_any_range(x); });
    } else {
      each_lane([&](int r) TENSPACE_FLAT {
        const Real factor = leaf.factor(squares[r]);
        repeat<Inputs>([&](int k) TENSPACE_FLAT { v[k][r] *= factor; });
      });
    }
  }

  template <int Inputs>
  TENSPACE_INLINE void apply_leaf(Vector<Run, Inputs>& v) const {
    const auto unrolled = [&](const auto& f) TENSPACE_FLAT {
      each_lane([&](int r)
                    TENSPACE_FLAT { v[0][r] = f(v[0][r], v[1 % Inputs][r], v[2 % Inputs][r]); });
    };
    const auto rolled = [&](const auto& f) TENSPACE_FLAT {
      lane_by_lane(v, [&](const Vector<Real, Inputs>& x) TENSPACE_FLAT {
        return Vector<Real, Inputs>{{f(x[0], x[1 % Inputs], x[2 % Inputs])}};
      });
    };
    with_leaf<Inputs>(operation().leaf, number(0), number(1), unrolled, rolled);
  }

  TENSPACE_INLINE void add_to_total(const Run& a, const Run& b) const {
    const unsigned lanes = run_.kept_lanes(slice_);
    double sum = 0;
    each_lane([&](int r) TENSPACE_FLAT {
      if (has(lanes, r)) add_product<double>(sum, a[r], b[r]);
    });
    totals()[thread_] += sum;
  }

  /// Reduces the team's totals in a fixed order, so the result is bitwise reproducible.
  template <class Barrier>
  TENSPACE_INLINE void add_up_totals(const Barrier& barrier, unsigned tile) const {
    constexpr int groups = 16;
    const int threads = program_.threads();
    double* const all = totals();
    barrier();
    for (int k = thread_ + groups; thread_ < groups && k < threads; k += groups)
      all[thread_] += all[k];
    barrier();
    if (thread_ != 0) return;
    double total = 0;
    for (int k = 0; k < groups && k < threads; ++k) total += all[k];
    arguments_.totals[tile] = total;
  }

  const TileArguments<Real>& arguments_;
  const TileProgram& program_;
  TileRun<Real, Form> run_;
  Real* scratch_;
  int thread_;
  unsigned covering_boxes_ = 0;           // bit mask: boxes with no bounds check in this step
  bool is_inside_ = false;                // whether no box needs a bounds check
  gpu::Prefetched<Operation> operation_;  // of the running stage
  int slice_ = 0;                         // of the running stage
  int first_sum_ = 0;                     // of the running stage
};

}  // namespace tenspace::detail::fusion
