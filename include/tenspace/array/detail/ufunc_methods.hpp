#pragma once

// The ufunc methods `reduce`, `accumulate`, `outer`, `at` and `reduceat` for a binary `F`.
// Besides its call operator and its `name`, `F` may have:
//
//     is_associative      and commutative, so that folds can run in parallel
//     identity            the result for no entries
//     reducer<T>          a tuned reducer to use instead
//     argument_t<T, T>    the type that it computes in, where that is not the type of its result

#include <tenspace/array/indexing/advanced.hpp>
#include <tenspace/array/reductions/generic.hpp>

namespace tenspace::detail {

template <class F, class T>
concept HasPromotionRule = requires { typename F::template argument_t<T, T>; };

template <class F, class T>
concept HasOwnReducer = requires { typename F::template reducer<T>; };

template <class F>
concept AssociativeFunction = F::is_associative;

/// A fold without an identity must be told where to start, and so cannot be empty.
template <class R>
concept NeedsStart = requires(R reducer) { reducer.start; };

template <class F, class T>
concept ReducesBySum = std::same_as<typename F::template reducer<T>, Sum<T>>;

template <class F, class T>
struct FoldType {
  using type = decltype(std::declval<F>()(T{}, T{}));
};

template <class F, class T>
  requires HasPromotionRule<F, T>
struct FoldType<F, T> {
  using Argument = typename F::template argument_t<T, T>;
  using type = std::conditional_t<std::is_void_v<Argument>, T, Argument>;
  static_assert(std::same_as<decltype(F{}(T{}, T{})), type>,
                "tenspace: a comparison can only fold entries of type bool");
};

template <class F>
concept HasIdentity = requires { F::identity; };

/// The reducer that folds entries of type `T` from the first one on.
template <class T, class F>
auto fold_of([[maybe_unused]] const F& function) {
  using Total = typename FoldType<F, T>::type;
  if constexpr (HasOwnReducer<F, T>) {
    return typename F::template reducer<T>{};
  } else if constexpr (AssociativeFunction<F>) {
    return Fold<F, Total>{function};
  } else {
    return LeftFold<F, Total>{{function}};
  }
}

/// Throws ValueError for more than one axis, among which a left fold has no order.
void require_one_axis(const char* call, AxisSet axes);

template <class F, Expression X>
auto fold_axes(const F& function, const X& x, const Axes& axes, KeepDims keep) {
  const AxisReduction scope(F::name, x, axes);
  auto reducer = fold_of<value_t<X>>(function);
  if constexpr (Sequential<decltype(reducer)>) require_one_axis(F::name, scope.axes);
  if constexpr (HasIdentity<F>) {
    reducer.start = reducer.lift(F::identity);
  } else if constexpr (NeedsStart<decltype(reducer)>) {
    require_entries(F::name, scope.shape, scope.axes);
  }
  return scope.shape_result(x, scope.reduce(local_slab(x), reducer), keep);
}

/// `x` and `y` broadcast to the shape of their outer product, in its domain.
template <Expression X, Expression Y>
auto outer_operands(const char* call, const X& x, const Y& y) {
  const Shape shape = concatenate(x.shape(), y.shape());
  const auto domain = outer_domain(node_of(x).domain(), node_of(y).domain());
  using Domain = std::remove_const_t<decltype(domain)>;
  const RawTensor first = broadcast_to(call, raw_of(stored(call, x)).transposed(), reversed(shape));
  const RawTensor second = broadcast_to(call, raw_of(stored(call, y)), shape);
  return std::pair(Stored<value_t<X>, backend_t<X>, Domain>{first.transposed(), domain},
                   Stored<value_t<Y>, backend_t<Y>, Domain>{second, domain});
}

template <class F>
struct ApplyTo {
  F function;

  template <class T, class V>
  TENSPACE_INLINE void operator()(T& entry, const V& value) const {
    entry = stored_as<T>(function(entry, value));
  }
};

struct AddAtomically {
  template <class T, class V>
  TENSPACE_INLINE void operator()(T& entry, const V& value) const {
    atomic_add(&entry, stored_as<T>(value));
  }
};

template <class F, class T, class Exec, ExpressionOrScalar X>
void fold_at(const F& function, const Picked<T, Exec>& target, const X& values) {
  static_assert(!std::is_const_v<T>, "tenspace: a Tensor<const T> is read-only");
  const auto& picks = picks_of(target);
  const auto terms = scattered_values<T>(F::name, picks, values);
  // Sums into a few entries are common, and the sorted scatter would use only one thread for each.
  if constexpr (!is_host<Exec> && AtomicallyAddable<T> && ReducesBySum<F, T>) {
    launch_each<Exec>(F::name, picks.shape(), updates_of<T>(F::name, picks, terms, AddAtomically{}),
                      picks.base);
  } else {
    scatter<T>(F::name, picks, terms, ApplyTo<F>{function});
  }
}

template <Reducer R>
struct FoldSegment {
  R reducer;
  Index segments;
  Index extent;
  Index stride;

  template <class T>
  TENSPACE_INLINE auto operator()(const T* entries, const Index* starts, Index segment,
                                  Index place) const {
    const Index end = segment + 1 < segments ? starts[segment + 1] : extent;
    Index position = starts[segment];
    auto total = reducer.lift(entries[place + position * stride]);
    while (++position < end) {
      total = reducer.join(total, reducer.lift(entries[place + position * stride]));
    }
    return finished(reducer, total);
  }
};

/// Throws unless `starts` has rank 1, and all lie on `axis` of `shape`.
void check_segments(const char* call, const Shape& shape, int axis, const Shape& starts,
                    const IndexBounds& bounds);

template <class F, Expression X, class Exec>
auto fold_segments(const F& function, const X& x, const Indices<Exec>& starts, int given_axis) {
  const int axis = resolve_axis(x.shape(), given_axis);
  check_segments(F::name, x.shape(), axis, starts.shape(), bounds_of(starts));
  const Shape shape = with_extent(x.shape(), axis, starts.shape()[0]);
  const auto domain = node_of(x).domain().segmented(F::name, shape);
  const RawTensor array = raw_of(stored(F::name, x));
  const auto reducer = fold_of<value_t<X>>(function);
  const FoldSegment<std::remove_const_t<decltype(reducer)>> fold{
      reducer, shape[axis], array.shape[axis], array.strides[axis]};
  const auto totals = pointwise(
      F::name, fold, Table<value_t<X>, Exec>{array}, Table<Index, Exec>{raw_of(starts.tensor())},
      Positions::along(shape, axis), Positions(narrow(array, axis, 0, 1)));
  return domain.attach(evaluated(F::name, totals));
}

}  // namespace tenspace::detail
