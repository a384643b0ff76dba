#pragma once

// Advanced indexing: gather and scatter through index arrays and boolean masks.

#include <tenspace/array/detail/advanced_index.hpp>
#include <tenspace/array/views.hpp>
#include <tenspace/kernel/detail/each.hpp>

namespace tenspace {
namespace detail {

struct GatherEntry {
  AxisOffset offset;

  template <class T>
  TENSPACE_INLINE T operator()(const T* base, Index index, Index place) const {
    return base[offset(index) + place];
  }
};

// Explicitly instantiated.

template <class Exec>
RawTensor gather_entries(const char* call, const AdvancedIndex<Exec>& picks);

/// `values` have the type of the entries, and the shape of the picks.
template <class Exec>
void scatter_on_host(const char* call, const AdvancedIndex<Exec>& picks, const RawTensor& values);

template <class T, class Exec>
Tensor<T, Exec> gather(const char* call, const AdvancedIndex<Exec>& picks) {
  return Tensor<T, Exec>(gather_entries(call, picks));
}

/// `update(entry, value)` for each index independently.
template <class T, class Update>
struct ScatterEntry {
  T* base;
  AxisOffset offset;
  Update update;

  template <class V>
  TENSPACE_INLINE bool operator()(Index index, Index place, const V& value) const {
    update(base[offset(index) + place], value);
    return true;
  }
};

/// With the indices sorted, the first thread of each run of duplicates applies its updates in
/// order.
template <class T, class Update>
struct ScatterSortedRun {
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

/// `values` for a scatter into `T`s: materialised, broadcast, and not aliasing the target.
template <class T, class Exec, ExpressionOrScalar X>
auto scattered_values(const char* call, const AdvancedIndex<Exec>& picks, const X& values) {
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

/// The expression whose evaluation makes the updates.
template <class T, class Exec, class V, class Update>
auto updates_of(const char* call, const AdvancedIndex<Exec>& picks,
                const Tensor<const V, Exec>& values, const Update& update) {
  const ScatterEntry<T, Update> each{picks.base.template entries<T>(), picks.offset, update};
  return pointwise(call, each, picks.broadcastable_indices(), Positions(picks.layout), values);
}

/// A deterministic scatter: as if the indices were processed one after another. A CPU does just
/// that, unless each picks so many entries that its threads gain from a stable sort of them.
template <class T, class Exec, class V, class Update>
void scatter(const char* call, const AdvancedIndex<Exec>& picks,
             const Tensor<const V, Exec>& values, const Update& update) {
  const auto in_any_order = updates_of<T>(call, picks, values, update);
  if (picks.are_distinct || picks.shape().size() == 0) {
    return launch_each<Exec>(call, picks.shape(), in_any_order, picks.base);
  }
  if constexpr (is_host<Exec>) {
    constexpr Index entries_worth_a_sort = 256;
    if (picks.shape().size() / picks.indices.size() < entries_worth_a_sort) {
      return launch_in_order<Exec>(call, picks.shape(), in_any_order, picks.base, 1,
                                   [](Index /*part*/) { return Discard{}; });
    }
  }
  const Shape shape = picks.merged_shape();
  const int axis = picks.first_axis;
  const auto view = try_reshape(raw_of(values), shape);
  const RawTensor merged = view ? *view : reshape(raw_of(values.copy()), shape);
  const auto [offsets, order] = picks.sorted();
  const ScatterSortedRun<T, Update> each{picks.base.template entries<T>(), shape[axis],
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

/// A writable proxy for the entries that advanced indexing selects; see `Tensor::at`. The indices
/// have been copied and checked, so it can be reused without blocking.
template <class T, class Exec>
class Picked : detail::NotAssignable {
 public:
  template <class... Subscripts>
  explicit Picked(const Tensor<T, Exec>& array, const Subscripts&... subscripts)
      : picks_(detail::pick(raw_of(array), detail::list_subscripts<Exec>(subscripts...))) {}

  /// The shape of the selection, by NumPy's advanced indexing rules.
  const Shape& shape() const { return picks_.shape(); }

  /// Gathers the current values of the selected entries into a new tensor.
  Tensor<std::remove_const_t<T>, Exec> copy() const {
    return detail::gather<std::remove_const_t<T>>("index", picks_);
  }

  /// Scatters `values`, broadcast to `shape()`. For a repeated index, the last value wins.
  template <ExpressionOrScalar X>
  void assign(const X& values) const {
    static_assert(!std::is_const_v<T>, "tenspace: a Tensor<const T> is read-only");
    const auto stored = detail::scattered_values<T>("assign", picks_, values);
    if constexpr (detail::is_host<Exec> && std::same_as<value_t<decltype(stored)>, T>) {
      detail::scatter_on_host("assign", picks_, raw_of(stored));
    } else {
      detail::scatter<T>("assign", picks_, stored, detail::Replace{});
    }
  }

 private:
  friend const detail::AdvancedIndex<Exec>& picks_of(const Picked& picked) { return picked.picks_; }

  detail::AdvancedIndex<Exec> picks_;
};

/// A plain tensor of the entries at `indices` along `axis`. Throws IndexError for one out of range.
template <Expression X, detail::ArraySubscript S = std::vector<Index>>
auto take(const X& x, const S& indices, int axis) {
  using Exec = detail::backend_t<X>;
  return detail::gather<value_t<X>>(
      "take", detail::pick_along<Exec>(raw_of(detail::stored("take", x)), axis,
                                       detail::indices_for_one_call<Exec>(indices)));
}

/// A plain tensor of the entries at `positions` of `x` flattened in row-major order.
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
