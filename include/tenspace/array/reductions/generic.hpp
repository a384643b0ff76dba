#pragma once

// Reductions and scans with any Reducer, including user-defined ones.

#include <tenspace/array/detail/reducers.hpp>
#include <tenspace/array/eval.hpp>
#include <tenspace/kernel/detail/reduce.hpp>
#include <tenspace/kernel/detail/reduce_axes.hpp>
#include <tenspace/kernel/detail/scan.hpp>

namespace tenspace {
namespace detail {

/// Throws ValueError if `shape` has no entries along `axes`.
void require_entries(const char* call, const Shape& shape, AxisSet axes);

/// All-reduces each rank's partial result. `finish` is not applied.
template <Reducer R>
auto all_reduce_partial(const char* call, const Partition* partition, const R& reducer,
                        const typename R::value_type& own) {
  const auto join = [&](const auto& a, const auto& b) { return reducer.join(a, b); };
  return all_reduce(call, partition, own, join);
}

/// Reduces a `window` of each rank's local slab, then all-reduces, without `finish`. Blocks.
template <class Exec, Source S, Reducer R>
auto reduce_window(const char* call, const Partition* partition, Window window, const S& share,
                   const R& reducer) {
  if (partition == nullptr) return launch_reduce<Exec>(call, window, share, reducer);
  const int axis = partitioned_axis(*partition, window.shape);
  auto total = reducer.identity();
  for (const auto& [start, count] : counted_rows(*partition)) {
    window.shape = with_extent(window.shape, axis, count);
    window.origin[axis] = start;
    total = reducer.join(total, launch_reduce<Exec>(call, window, share, reducer));
  }
  return all_reduce_partial(call, partition, reducer, total);
}

/// Reduces all entries of an expression over all ranks, without `finish`. Blocks.
template <Expression X, Reducer R>
auto total_of(const char* call, const X& x, const R& reducer) {
  const auto& node = node_of(x);
  const auto& share = local_slab_in(call, node.domain(), node);
  return reduce_window<backend_t<X>>(call, node.domain().partition(), {share.shape()}, share,
                                     reducer);
}

/// What is reduced. A reduction is written once for both kinds of scope, and their results are
/// expressions that broadcast against the input.
struct Scope {
  const char* call;
  Shape shape;
  AxisSet axes;

  Index count() const { return entries_along(shape, axes); }

  /// Each entry's row-major position among those it is reduced with.
  Positions positions() const { return Positions(reduced_shape(shape, ~axes, keepdims)); }

  template <class R>
  void check() const {
    if constexpr (NeedsEntries<R>) require_entries(call, shape, axes);
  }
};

/// A full reduction, to a value on the host.
struct FullReduction : Scope {
  FullReduction(const char* name, const Shape& of) : Scope{name, of, AxisSet().set()} {}

  template <Expression X, Reducer R>
  Constant<result_t<R>> reduce(const X& x, const R& reducer) const {
    check<R>();
    return constant(finished(reducer, total_of(call, x, reducer)));
  }

  /// `f` of some results of `reduce`, as another.
  template <class F, class... T>
  static auto combine(const F& f, const Constant<T>&... results) {
    return constant(f(results.value...));
  }
};

/// A reduction along some axes, which the result keeps with extent 1. It works on the local slab,
/// so the axes must not be partitioned.
struct AxisReduction : Scope {
  AxisReduction(const char* name, const Shape& of, AxisSet along) : Scope{name, of, along} {}

  template <Expression X>
  AxisReduction(const char* name, const X& x, const Axes& along)
      : Scope{name, local_shape_of(partition_of(x), x.shape()),
              axis_set(name, along, x.shape().rank())} {
    require_whole_along(call, partition_of(x), shape, axes);
  }

  template <Expression X, Reducer R>
  auto reduce(const X& x, const R& reducer) const {
    using Exec = backend_t<X>;
    using Result = Tensor<result_t<R>, Exec>;
    check<R>();
    const Shape kept = reduced_shape(shape, axes, keepdims);
    if (shape.size() == 0) {
      const Result result(allocate<Exec>(kept, sizeof(result_t<R>)));
      result.assign(finished(reducer, reducer.identity()));
      return result;
    }
    // A reduction along no axes runs along a new one of extent 1.
    const Shape lines = axes.any() ? shape : concatenate(1, shape);
    const auto results =
        launch_reduce_axes<Exec>(call, lines, axes.any() ? axes : AxisSet(1), node_of(x), reducer);
    return Result(reshape(results, kept));
  }

  template <class F, class... Results>
  auto combine(const F& f, const Results&... results) const {
    return evaluated(call, pointwise(call, f, results...));
  }

  /// Applies `keep` to a result of `reduce`, and attaches the reduced domain of `x`.
  template <Expression X, class Result>
  auto shape_result(const X& x, const Result& result, KeepDims keep) const {
    return node_of(x)
        .domain()
        .reduced(axes, keep)
        .attach(Result(reshape(raw_of(result), reduced_shape(shape, axes, keep))));
  }
};

template <Expression X, Reducer R>
auto scanned(const char* call, const X& x, const R& reducer, int axis, Scan kind) {
  using Exec = backend_t<X>;
  const int own_axis = resolve_axes(call, Axes{axis}, x.shape().rank()).front();
  require_whole_along(call, partition_of(x), x.shape(), AxisSet().set(own_axis));
  const auto share = local_slab(x);
  return node_of(x).domain().attach(Tensor<result_t<R>, Exec>(
      launch_scan<Exec>(call, share.shape(), own_axis, share, reducer, kind)));
}

}  // namespace detail

/// Reduces all entries of an expression in one pass, and waits for the result.
template <Reducer R, Expression X>
auto reduce(const R& reducer, const X& x) {
  return detail::FullReduction("reduce", x.shape()).reduce(x, reducer).value;
}

/// Reduces along `axes`. The result stays on the device, and nothing waits for it.
template <Reducer R, Expression X>
auto reduce(const R& reducer, const X& x, const Axes& axes, KeepDims keep = {}) {
  const detail::AxisReduction scope("reduce", x, axes);
  return scope.shape_result(x, scope.reduce(detail::local_slab(x), reducer), keep);
}

/// The prefix scan along `axis`, in a new array of the same shape.
template <Reducer R, Expression X>
auto scan(const R& reducer, const X& x, int axis, Scan kind = Scan::inclusive) {
  return detail::scanned("scan", x, reducer, axis, kind);
}

}  // namespace tenspace
