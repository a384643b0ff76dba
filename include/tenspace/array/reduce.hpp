#pragma once

// Reductions and scans with any Reducer, a user's own too.

#include <tenspace/array/eval.hpp>
#include <tenspace/array/reducers.hpp>
#include <tenspace/kernel/reduce_axes.hpp>
#include <tenspace/kernel/scan.hpp>

namespace tenspace {
namespace detail {

/// Throws ValueError if `shape` has no entries along `axes`.
void require_entries(const char* call, const Shape& shape, AxisSet axes);

/// The unfinished total of all entries. Waits for it.
template <Expression X, Reducer R>
auto total_of(const char* call, const X& x, const R& reducer) {
  return launch_reduce<backend_t<X>>(call, {x.shape()}, node_of(x), reducer);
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

/// All entries, to a value on the host.
struct Everything : Scope {
  Everything(const char* name, const Shape& of) : Scope{name, of, AxisSet().set()} {}

  template <Expression X, Reducer R>
  Constant<result_t<R>> reduce(const X& x, const R& reducer) const {
    check<R>();
    return constant(finished(reducer, total_of(call, x, reducer)));
  }
};

/// Some axes, to a tensor that has them with extent 1.
struct Along : Scope {
  Along(const char* name, const Shape& of, const Axes& along)
      : Scope{name, of, axis_set(name, along, of.rank())} {}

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
    // Along no axis is along a new one.
    const Shape lines = axes.any() ? shape : concatenate(1, shape);
    const auto results = launch_reduce_axes<Exec>(call, lines, axes.any() ? axes : AxisSet(1),
                                                  without_stencil(call, x), reducer);
    return Result(reshape(results, kept));
  }

  /// A result of `reduce` as the caller wants it, in the domain that follows from that of `x`.
  template <Expression X, class Result>
  auto hand_over(const X& x, const Result& result, KeepDims keep) const {
    return node_of(x)
        .domain()
        .reduced(axes, keep)
        .attach(result.reshape(reduced_shape(shape, axes, keep)));
  }
};

template <Expression X, Reducer R>
auto scanned(const char* call, const X& x, const R& reducer, int axis, Scan kind) {
  using Exec = backend_t<X>;
  const int own_axis = Axes{axis}.resolved(call, x.shape().rank()).front();
  return node_of(x).domain().attach(Tensor<result_t<R>, Exec>(
      launch_scan<Exec>(call, x.shape(), own_axis, without_stencil(call, x), reducer, kind)));
}

}  // namespace detail

/// Reduces all entries of an expression in one pass, and waits for the result.
template <Reducer R, Expression X>
auto reduce(const R& reducer, const X& x) {
  return detail::Everything("reduce", x.shape()).reduce(x, reducer).value;
}

/// Reduces along `axes`. The result stays on the device, and nothing waits for it.
template <Reducer R, Expression X>
auto reduce(const R& reducer, const X& x, const Axes& axes, KeepDims keep = {}) {
  const detail::Along scope("reduce", x.shape(), axes);
  return scope.hand_over(x, scope.reduce(x, reducer), keep);
}

/// The running totals along `axis`, in a new array of the same shape.
template <Reducer R, Expression X>
auto scan(const R& reducer, const X& x, int axis, Scan kind = Scan::inclusive) {
  return detail::scanned("scan", x, reducer, axis, kind);
}

}  // namespace tenspace
