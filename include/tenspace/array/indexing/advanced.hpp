#pragma once

// Reading and writing through index arrays and masks.

#include <tenspace/array/detail/picks.hpp>
#include <tenspace/array/views.hpp>
#include <tenspace/kernel/detail/each.hpp>

namespace tenspace {
namespace detail {

struct LoadPick {
  AxisOffset offset;

  template <class T>
  TENSPACE_INLINE T operator()(const T* base, Index index, Index place) const {
    return base[offset(index) + place];
  }
};

template <class T, class Exec>
Tensor<T, Exec> gather(const char* call, const Picks<Exec>& picks) {
  using Bits = bits_t<sizeof(T)>;
  const auto loads = pointwise(call, LoadPick{picks.offset}, Table<Bits, Exec>{picks.base},
                               picks.spread_indices(), Positions(picks.layout));
  return Tensor<T, Exec>(raw_of(evaluated(call, loads)));
}

/// `update(entry, value)` for each pick on its own.
template <class T, class Update>
struct UpdatePick {
  T* base;
  AxisOffset offset;
  Update update;

  template <class V>
  TENSPACE_INLINE bool operator()(Index index, Index place, const V& value) const {
    update(base[offset(index) + place], value);
    return true;
  }
};

/// The first of the sorted picks of one entry does the updates of them all, in their order.
template <class T, class Update>
struct UpdateGroup {
  T* base;
  Index count;
  Index value_stride;
  Update update;

  template <class V>
  TENSPACE_INLINE bool operator()(const Index* offsets, const Index* order, const V* values,
                                  Index pick, Index place, Index value_place) const {
    const Index offset = offsets[pick];
    if (pick > 0 && offsets[pick - 1] == offset) return false;
    T entry = base[offset + place];
    for (; pick < count && offsets[pick] == offset; ++pick) {
      update(entry, values[value_place + order[pick] * value_stride]);
    }
    base[offset + place] = entry;
    return true;
  }
};

/// `values` for a scatter into `T`s: stored, broadcast, and apart from the target.
template <class T, class Exec, ExpressionOrScalar X>
auto scattered_values(const char* call, const Picks<Exec>& picks, const X& values) {
  require_writable(call, picks.base);
  const auto stored_values = [&] {
    if constexpr (Scalar<X>) {
      using V = adopted_t<X, T>;
      return Tensor<const V, Exec>(full<V, Exec>({}, number_as<V>(call, values)));
    } else {
      return Tensor<const value_t<X>, Exec>(stored(call, values));
    }
  }();
  using Values = std::remove_const_t<decltype(stored_values)>;
  const bool overlaps = shares_memory(raw_of(stored_values), picks.base);
  return Values(broadcast_to(call, raw_of(overlaps ? Values(stored_values.copy()) : stored_values),
                             picks.shape()));
}

/// For picks that are distinct, or updates that are atomic.
template <class T, class Exec, class V, class Update>
void scatter_at_once(const char* call, const Picks<Exec>& picks,
                     const Tensor<const V, Exec>& values, const Update& update) {
  const UpdatePick<T, Update> each{picks.base.template entries<T>(), picks.offset, update};
  launch_each<Exec>(call, picks.shape(),
                    pointwise(call, each, picks.spread_indices(), Positions(picks.layout), values),
                    picks.base);
}

/// As if the picks were updated one after another.
template <class T, class Exec, class V, class Update>
void scatter(const char* call, const Picks<Exec>& picks, const Tensor<const V, Exec>& values,
             const Update& update) {
  if (picks.are_distinct || picks.shape().size() == 0) {
    return scatter_at_once<T>(call, picks, values, update);
  }
  const Shape shape = picks.merged_shape();
  const int axis = picks.first_axis;
  const auto view = try_reshape(raw_of(values), shape);
  const RawTensor merged = view ? *view : reshape(raw_of(values.copy()), shape);
  const auto [offsets, order] = picks.sorted();
  const UpdateGroup<T, Update> each{picks.base.template entries<T>(), shape[axis],
                                    merged.strides[axis], update};
  const auto updates =
      pointwise(call, each, Table<Index, Exec>{offsets}, Table<Index, Exec>{order},
                Table<V, Exec>{merged}, Positions::along(shape, axis),
                Positions(reshape(picks.layout, shape)), Positions(narrow(merged, axis, 0, 1)));
  launch_each<Exec>(call, shape, updates, picks.base);
}

struct Replace {
  template <class T, class V>
  TENSPACE_INLINE void operator()(T& entry, const V& value) const {
    entry = stored_as<T>(value);
  }
};

}  // namespace detail

/// The entries of a tensor that index arrays and masks pick; see `Tensor::at`. The indices have
/// been copied and checked, so it can be used again and again without waiting.
template <class T, class Exec>
class Picked : detail::NotAssignable {
 public:
  template <class... Subscripts>
  explicit Picked(const Tensor<T, Exec>& array, const Subscripts&... subscripts)
      : picks_(detail::pick(raw_of(array), detail::list_subscripts<Exec>(subscripts...))) {}

  /// That of the picked entries, by NumPy's rules.
  const Shape& shape() const { return picks_.shape(); }

  /// Their values now.
  Tensor<std::remove_const_t<T>, Exec> copy() const {
    return detail::gather<std::remove_const_t<T>>("index", picks_);
  }

  /// Writes `values`, broadcast to `shape()`. An entry that is picked again keeps the last one.
  template <ExpressionOrScalar X>
  void assign(const X& values) const {
    static_assert(!std::is_const_v<T>, "tenspace: a Tensor<const T> is read-only");
    detail::scatter<T>("assign", picks_, detail::scattered_values<T>("assign", picks_, values),
                       detail::Replace{});
  }

 private:
  friend const detail::Picks<Exec>& picks_of(const Picked& picked) { return picked.picks_; }

  detail::Picks<Exec> picks_;
};

/// A plain tensor of the entries at `indices` along `axis`. Throws IndexError for one out of range.
template <Expression X, detail::ArraySubscript S = std::vector<Index>>
auto take(const X& x, const S& indices, int axis) {
  using Exec = detail::backend_t<X>;
  return detail::gather<value_t<X>>(
      "take",
      detail::pick_along<Exec>(raw_of(detail::stored("take", x)), axis, Indices<Exec>(indices)));
}

/// The same for row-major positions.
template <Expression X, detail::ArraySubscript S = std::vector<Index>>
auto take(const X& x, const S& positions) {
  return take(ravel(detail::stored("take", x)), positions, 0);
}

/// The slices along `axis` for which `condition`, of rank 1 and as long, is not 0.
template <Expression C, Expression X>
auto compress(const C& condition, const X& x, int axis) {
  const auto array = detail::stored("compress", x);
  detail::require_same_shape("compress (the condition)", array.shape()[axis], condition.shape());
  return detail::gather<value_t<X>>(
      "compress", detail::pick_along<detail::backend_t<C, X>>(
                      raw_of(array), axis, detail::stored_mask("compress", condition)));
}

}  // namespace tenspace
