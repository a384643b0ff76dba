#pragma once

// Reductions on a CPU: one partial result for each tile, joined in order. Kokkos's parallel_reduce
// would round differently for each number of threads.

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

/// Joins the SIMD lanes as a tree, or a short row would wait on one long dependency chain.
template <int Half, Reducer R, class Lanes>
auto join_halves(const R& reducer, Lanes& totals) {
  run_simd(0, Half,
           [&](Index lane) { totals[lane] = reducer.join(totals[lane], totals[lane + Half]); });
  if constexpr (Half > 1) return join_halves<Half / 2>(reducer, totals);
  return totals[0];
}

/// `add_terms` for at least `host::short_row` terms.
template <Reducer R, class TermAt>
auto total_of_lanes(const R& reducer, Index count, const TermAt& term_at) {
  constexpr int lanes = host::accumulators;
  constexpr int half = lanes / 2;
  static_assert(half == host::short_row);
  Vector<typename R::value_type, lanes> totals;
  run_simd(0, lanes, [&](Index lane) { totals[lane] = reducer.identity(); });
  Index first = 0;
  for (; first + lanes <= count; first += lanes) {
    if constexpr (requires { term_at.prefetch(first); }) term_at.prefetch(first);
    run_simd(0, lanes, [&](Index lane) TENSPACE_HOT {
      // In this order, a maximum's test for NaN does not wait for the total.
      totals[lane] = reducer.join(reducer.lift(term_at(first + lane)), totals[lane]);
    });
  }
  Vector<typename R::value_type, half> halves;
  run_simd(0, half,
           [&](Index lane) { halves[lane] = reducer.join(totals[lane], totals[lane + half]); });
  for (; first < count; first += half) {
    const Index start = std::min(first, count - half);  // the last round overlaps
    const auto done = static_cast<int>(first - start);
    run_simd(0, half, [&](Index lane) TENSPACE_HOT {
      const auto term = reducer.lift(term_at(start + lane));
      halves[lane] =
          reducer.join(static_cast<int>(lane) < done ? reducer.identity() : term, halves[lane]);
    });
  }
  return join_halves<half / 2>(reducer, halves);
}

/// Joins `term_at(k)` for all k below `count` to `total`.
template <Reducer R, class TermAt>
auto add_terms(const R& reducer, typename R::value_type total, Index count, const TermAt& term_at) {
  if constexpr (!Unvectorised<R>) {
    // This bound also keeps the compiler from vectorising the loop below.
    if (count >= host::short_row)
      return reducer.join(total, total_of_lanes(reducer, count, term_at));
  }
  for (Index k = 0; k < count; ++k) total = reducer.join(total, reducer.lift(term_at(k)));
  return total;
}

/// A formula along one row, as a function of the column.
template <class Formula, int Width>
struct RowTerms {
  Formula formula;

  TENSPACE_HOT auto operator()(Index column) const { return formula(in_row<Width>(column)); }

  void prefetch(Index column) const {
    preloaded(formula, PrefetchPoint<host::accumulators>{{{{column}}}});
  }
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
      total = add_terms(reducer, total, block.columns, term_at);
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
  return reduce_tiles<Exec>(label, traversal, operands, reducer,
                            [&](const RowBlock& block, typename R::value_type* total) {
                              add_rows(block, 0, source, reducer, total, 0);
                            });
}

}  // namespace tenspace::detail
