#pragma once

// Atomic scatter-add at indices that a kernel computes, as a back-projector does.

#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/kernel/detail/each.hpp>

namespace tenspace {

/// What `scatter_add` does about an index outside its output.
enum class OutOfRange {
  error,  ///< a first pass looks for them, waits, and throws IndexError before anything is written
  skip,   ///< they are left out, in one pass that does not wait
};

namespace detail {

template <class T, int Rank>
struct AdderTarget {
  T* entries;  ///< null while indices are only checked
  Vector<Index, Rank> extents;
  Vector<Index, Rank> strides;
};

}  // namespace detail

/// The accumulator that `scatter_add` passes to its functor: `add(value, i, j)` adds to the entry
/// (i, j).
template <class T, int Rank>
class Adder {
 public:
  TENSPACE_INLINE Adder(const detail::AdderTarget<T, Rank>& target, Index& misses)
      : target_(target), misses_(&misses) {}

  template <class V, std::integral... Place>
    requires(sizeof...(Place) == Rank)
  TENSPACE_INLINE void operator()(const V& value, Place... place) const {
    const Vector<Index, Rank> index{{static_cast<Index>(place)...}};
    Index offset = 0;
    for (int axis = 0; axis < Rank; ++axis) {
      if (index[axis] < 0 || index[axis] >= target_.extents[axis]) {
        ++*misses_;
        return;
      }
      offset += index[axis] * target_.strides[axis];
    }
    if (target_.entries != nullptr) {
      detail::atomic_add(target_.entries + offset, detail::stored_as<T>(value));
    }
  }

 private:
  detail::AdderTarget<T, Rank> target_;
  Index* misses_;
};

namespace detail {

/// Runs a user's functor, and returns how many of its indices were out of range.
template <class T, int Rank, class F>
struct WithAdder {
  AdderTarget<T, Rank> target;
  F function;

  template <class... Values>
  TENSPACE_INLINE Index operator()(const Values&... values) const {
    Index misses = 0;
    const Adder<T, Rank> add(target, misses);
    function(add, values...);
    return misses;
  }
};

void require_no_misses(Index misses, const Shape& shape);

}  // namespace detail

/// Calls `function(add, x[i], y[i], ...)` at each point of the broadcast operands. It may call
/// `add` any number of times, and must have no other effect. Negative indices are out of range. The
/// additions are atomic, so their order and their rounding can vary.
template <int Rank, class T, class Exec, class F, ExpressionOrScalar... X>
  requires(Expression<X> || ...)
void scatter_add(const Tensor<T, Exec>& out, OutOfRange policy, const F& function,
                 const X&... operands) {
  static_assert(!std::is_const_v<T>, "tenspace: a Tensor<const T> is read-only");
  static_assert(
      detail::AtomicallyAddable<T>,
      "tenspace: scatter_add needs entries of 32 bits or more; widen the output with astype<T>()");
  static_assert(std::same_as<detail::backend_t<Tensor<T, Exec>, X...>, Exec>);
  const char* const call = "scatter_add";
  detail::require_rank(call, Rank, out.shape());
  detail::require_writable(call, raw_of(out));
  const auto adding_to = [&](const Tensor<T, Exec>& target, T* entries) {
    detail::WithAdder<T, Rank, F> rule{{entries, {}, {}}, function};
    for (int axis = 0; axis < Rank; ++axis) {
      rule.target.extents[axis] = target.shape()[axis];
      rule.target.strides[axis] = target.stride(axis);
    }
    return detail::pointwise(call, rule, operands...);
  };

  const auto dry_run = adding_to(out, nullptr);
  if (policy == OutOfRange::error) {
    detail::require_no_misses(
        detail::launch_reduce<Exec>(call, {dry_run.shape()}, dry_run, detail::Sum<Index>{}),
        out.shape());
  }
  const auto is_read = [&](const detail::Operand& operand) { return operand.reads(raw_of(out)); };
  const auto target =
      std::ranges::any_of(detail::operands_of(call, dry_run), is_read) ? out.copy() : out;
  detail::launch_each<Exec>(call, dry_run.shape(), adding_to(target, target.data()),
                            raw_of(target));
  out.assign(target);
}

template <int Rank, class T, class Exec, class F, ExpressionOrScalar... X>
  requires(Expression<X> || ...)
void scatter_add(const Tensor<T, Exec>& out, const F& function, const X&... operands) {
  scatter_add<Rank>(out, OutOfRange::error, function, operands...);
}

}  // namespace tenspace
