#pragma once

// Reductions on a CPU: one partial result for each tile, joined in order. Kokkos's parallel_reduce
// would round differently for each number of threads.

#include <atomic>

#include <tenspace/core/memory.hpp>
#include <tenspace/kernel/detail/cpu/blocks.hpp>
#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/kernel/reducer.hpp>

namespace tenspace::detail {

/// Whether a reducer gets one plain loop, over operands of any stride.
template <class R>
concept Unvectorised = RarelyUsed<R> || Sequential<R> || requires { typename R::is_of_totals; };

template <class R>
inline constexpr Columns columns_for = Unvectorised<R> ? Columns::strided : Columns::contiguous;

/// Joins SIMD lanes as a tree until `Left` remain, or a short row would wait on one long chain.
template <int Lanes, int Left = 1, Reducer R, class Totals>
auto join_lanes(const R& reducer, const Totals& totals) {
  if constexpr (Lanes == Left) {
    return totals;
  } else {
    Vector<typename R::value_type, Lanes / 2> halves;
    run_simd(0, Lanes / 2, [&](Index lane) {
      halves[lane] = reducer.join(totals[lane], totals[lane + Lanes / 2]);
    });
    return join_lanes<Lanes / 2, Left>(reducer, halves);
  }
}

/// `add_terms` for at least `host::short_row` terms.
template <Reducer R, class TermAt>
auto total_of_lanes(const R& reducer, Index first, Index end, const TermAt& term_at) {
  constexpr int lanes = host::accumulators<typename R::value_type>;
  constexpr int few = host::short_row;
  Vector<typename R::value_type, lanes> totals;
  run_simd(0, lanes, [&](Index lane) { totals[lane] = reducer.identity(); });
  for (; first + lanes <= end; first += lanes) {
    if constexpr (requires { term_at.formula; }) {
      preloaded(term_at.formula, PrefetchPoint<lanes>{{{{first}}}});
    }
    run_simd(0, lanes, [&](Index lane) TENSPACE_HOT {
      // In this order, a maximum's test for NaN does not wait for the total.
      totals[lane] = reducer.join(reducer.lift(term_at(first + lane)), totals[lane]);
    });
  }
  auto rest = join_lanes<lanes, few>(reducer, totals);
  for (; first < end; first += few) {
    const Index start = std::min(first, end - few);  // the last round overlaps
    const auto done = static_cast<int>(first - start);
    run_simd(0, few, [&](Index lane) TENSPACE_HOT {
      const auto term = reducer.lift(term_at(start + lane));
      rest[lane] =
          reducer.join(static_cast<int>(lane) < done ? reducer.identity() : term, rest[lane]);
    });
  }
  return join_lanes<few>(reducer, rest)[0];
}

/// Joins `term_at(k)` for k from `first` to `end - 1` to `total`.
template <Reducer R, class TermAt>
auto add_terms(const R& reducer, typename R::value_type total, Index first, Index end,
               const TermAt& term_at) {
  if constexpr (!Unvectorised<R>) {
    // This bound also keeps the compiler from vectorising the loop below.
    if (end - first >= host::short_row)
      return reducer.join(total, total_of_lanes(reducer, first, end, term_at));
  }
  for (Index k = first; k < end; ++k) total = reducer.join(total, reducer.lift(term_at(k)));
  return total;
}

/// A formula along one row, as a function of the column.
template <class Formula, int Width>
struct RowTerms {
  Formula formula;

  TENSPACE_HOT auto operator()(Index column) const { return formula(in_row<Width>(column)); }
};

/// Joins row k of `block` to `totals[k * step]`. The operands of `source` start at `first_operand`.
template <Source S, Reducer R>
[[gnu::flatten, gnu::noinline]] void add_rows(const RowBlock& block, int first_operand,
                                              const S& source, const R& given,
                                              typename R::value_type* totals, Index step) {
  const R reducer = given;  // a local copy, which no store can alias
  for (Index row = 0; row < block.rows; ++row) {
    const RowTerms<decltype(bind_row(source, block, 0)), Unvectorised<R> ? any_stride : unit_stride>
        term_at{bind_row(source, block, row, first_operand)};
    auto& total = totals[row * step];
    if constexpr (requires { reducer.add_row(total, block.columns, term_at); }) {
      total = reducer.add_row(total, block.columns, term_at);
    } else {
      total = add_terms(reducer, total, 0, block.columns, term_at);
    }
  }
}

/// Runs `add(block, total)` with a total for each tile, and joins those in order.
template <class Exec, Reducer R>
auto reduce_tiles(const char* label, Traversal& traversal, std::span<const Operand> operands,
                  const R& reducer, FunctionRef<const RowBlock&, typename R::value_type*> add) {
  using Value = typename R::value_type;
  const Tiling tiling(traversal, operands, 0, columns_for<R>);
  Value total = reducer.identity();
  if (tiling.count() == 1) {
    tiling.run<Exec>(label, [&](const RowBlock& block) { add(block, &total); });
    return total;
  }
  const RawTensor scratch = allocate<Exec>(tiling.count(), sizeof(Value));
  const std::span partials(scratch.entries<Value>(), tiling.count());
  std::uninitialized_fill(partials.begin(), partials.end(), total);
  tiling.run<Exec>(label, [&](const RowBlock& block) { add(block, &partials[block.tile]); });
  for (const Value& partial : partials) total = reducer.join(total, partial);
  return total;
}

template <class Exec, Source S, Reducer R>
auto reduce_on_cpu(const char* label, Traversal& traversal, std::span<const Operand> operands,
                   const S& source, const R& reducer) {
  [[maybe_unused]] std::atomic<bool> is_decided = false;
  const auto add = [&](const RowBlock& block, typename R::value_type* total) {
    if constexpr (ShortCircuits<R>) {
      if (is_decided.load(std::memory_order_relaxed)) return;
    }
    add_rows(block, 0, source, reducer, total, 0);
    if constexpr (ShortCircuits<R>) {
      if (*total != reducer.identity()) is_decided.store(true, std::memory_order_relaxed);
    }
  };
  return reduce_tiles<Exec>(label, traversal, operands, reducer, add);
}

}  // namespace tenspace::detail
