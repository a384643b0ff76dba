#pragma once

// One pass of a scan over its lines.

#include <tenspace/kernel/detail/lines.hpp>

namespace tenspace::detail {

/// What the kernels for CPUs and GPUs work with.
template <class Formula, Reducer R>
struct ScanPass {
  using Value = typename R::value_type;

  Formula formula;
  R reducer;
  Accessor<result_t<R>, max_rank, Index> results;
  PieceArray<Value> pieces;  ///< their totals, to be written; or where they start, if there are any
  bool is_for_totals;
  bool is_exclusive;

  template <class P>
  TENSPACE_INLINE Value start(const P& point, Index piece) const {
    return is_for_totals || piece == 0 ? reducer.identity() : pieces(point, piece);
  }

  /// Takes `running` past one entry, and returns the total that belongs at its index.
  TENSPACE_INLINE Value advance(Value& running, const Value& entry) const {
    const Value before = running;
    running = reducer.join(before, entry);
    return is_exclusive ? before : running;
  }

  template <class P>
  TENSPACE_INLINE void store(const P& point, const Value& total) const {
    results.data[results.offset(point)] = finished(reducer, total);
  }
};

}  // namespace tenspace::detail
