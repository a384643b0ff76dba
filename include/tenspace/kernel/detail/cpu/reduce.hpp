#pragma once

// Reductions on a CPU: one partial result for each chunk, joined in order. Kokkos's parallel_reduce
// would round differently for each number of threads.

#include <tenspace/core/memory.hpp>
#include <tenspace/kernel/detail/cpu/tiles.hpp>
#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/kernel/detail/terms.hpp>
#include <tenspace/kernel/reducer.hpp>

namespace tenspace::detail {

/// Adds each row to its chunk's partial result. `Width` is what is known of its strides beforehand.
template <class Formula, Reducer R, int Width = any_stride>
struct ReduceRows {
  using Value = typename R::value_type;
  static constexpr int lanes = host::reduce_lanes;

  Formula formula;
  R reducer;
  Value* partials;
  bool has_unit_stride;

  void operator()(const Index* index, Index begin, Index end, Index chunk) const {
    partials[chunk] = reducer.join(partials[chunk], row_total(index, begin, end));
  }

  Value row_total(const Index* index, Index begin, Index end) const {
    if constexpr (RarelyUsed<R> || Sequential<R>) {
      return scalar_total(reducer.identity(), index, begin, end);
    } else if constexpr (StencilTerms<Formula>) {  // peels the ends off, as StencilRows does
      const Index first = std::max<Index>(begin, Formula::reach);
      const Index count = std::min(end, formula.columns_to_edge() - Formula::reach) - first;
      if (!has_unit_stride || count < lanes)
        return scalar_total(reducer.identity(), index, begin, end);
      const Index rest = first + count - count % lanes;
      const Value inside = simd_total(formula.inside_row(index), first, rest);
      return scalar_total(scalar_total(inside, index, begin, first), index, rest, end);
    } else {
      const Index rest = end - (end - begin) % lanes;
      if (rest == begin) return scalar_total(reducer.identity(), index, begin, end);
      return scalar_total(has_unit_stride ? simd_total(along_row<unit_stride>(index), begin, rest)
                                          : simd_total(along_row<Width>(index), begin, rest),
                          index, rest, end);
    }
  }

  template <int RowWidth>
  auto along_row(const Index* index) const {
    return [own = formula, row = innermost<max_rank>(index)](Index column) {
      return own(in_row<RowWidth>(row, column));
    };
  }

  Value scalar_total(Value total, const Index* index, Index begin, Index end) const {
    const auto row = innermost<max_rank>(index);
    for (Index column = begin; column < end; ++column) {
      total = reducer.join(total, reducer.lift(formula(in_row<any_stride>(row, column))));
    }
    return total;
  }

  template <class TermAt>
  [[gnu::flatten]] Value simd_total(const TermAt& given, Index begin, Index end) const {
    const TermAt term_at = given;  // local copies, which no store can alias
    const R local = reducer;
    std::array<Value, lanes> totals;
    totals.fill(reducer.identity());
    const auto add = [&](Index first, int lane) {
      totals[lane] = local.join(totals[lane], local.lift(term_at(first + lane)));
    };
    const Index stream = std::max(
        divide_up(end - begin, Index{lanes} * host::reduce_streams) * lanes, host::shortest_stream);
    for (Index start = begin; start < std::min(begin + stream, end); start += lanes) {
      for (Index first = start; first < end; first += stream) {
#pragma omp simd
        for (int lane = 0; lane < lanes; ++lane) add(first, lane);
      }
    }
    return join_halves<lanes / 2>(local, totals);
  }

  /// Joins the SIMD lanes as a tree, or a short row would wait on one long dependency chain.
  template <int Half>
  static Value join_halves(const R& local, std::array<Value, lanes>& totals) {
    for (int lane = 0; lane < Half; ++lane) {
      totals[lane] = local.join(totals[lane], totals[lane + Half]);
    }
    if constexpr (Half > 1) return join_halves<Half / 2>(local, totals);
    return totals[0];
  }
};

template <class Exec, Source S, Reducer R>
auto reduce_on_cpu(const char* label, const Traversal& traversal, std::span<const Operand> operands,
                   const S& source, const R& reducer) {
  using Value = typename R::value_type;
  constexpr bool may_tile = S::reach == 0 && !RarelyUsed<R> && !Sequential<R>;
  std::optional<Tiling> tiling;
  if (may_tile && needs_tiles(traversal)) tiling.emplace(traversal, operands, 0);
  const Index chunks = tiling ? tiling->count() : chunk_count(traversal);
  Value total = reducer.identity();
  const RawTensor scratch = allocate<Exec>(chunks > 1 ? chunks : 0, sizeof(Value));
  const std::span partials(reinterpret_cast<Value*>(scratch.data), scratch.shape.size());
  std::uninitialized_fill(partials.begin(), partials.end(), total);

  const auto kernel_for = [&](const Traversal& part) {
    auto formula = bind_terms(Binder<max_rank>{part}, source);
    return ReduceRows<decltype(formula), R, unit_stride>{
        formula, reducer, chunks > 1 ? partials.data() : &total, part.has_unit_stride};
  };
  if constexpr (may_tile) {
    if (tiling) run_tiles<Exec>(label, *tiling, kernel_for);
  }
  if (!tiling) run_rows<Exec>(label, traversal, kernel_for(traversal));
  for (const Value& partial : partials) total = reducer.join(total, partial);
  return total;
}

}  // namespace tenspace::detail
