#pragma once

// Sorting and searching, in NumPy's order: NaN comes last, and complex numbers go by their real
// parts and then by their imaginary ones.

#include <tenspace/array/factories.hpp>
#include <tenspace/array/ufuncs/ufunc.hpp>
#include <tenspace/kernel/detail/sort.hpp>

namespace tenspace {

/// Whether `searchsorted` puts a value before or after the entries that equal it.
enum class Side { left, right };

namespace detail {

/// The order-preserving unsigned radix sort key of the same size. ±0 share a key, as do all NaNs.
template <class T>
TENSPACE_INLINE std::uint64_t sort_key(T value) {
  using Bits = bits_t<sizeof(T)>;
  constexpr Bits top = Bits{1} << (8 * sizeof(T) - 1);
  if constexpr (math::Real<T>) {
    const T unsigned_zero = value + 0;
    Bits bits = 0;
    std::memcpy(&bits, &unsigned_zero, sizeof bits);
    const Bits key = value < 0 ? ~bits : bits | top;
    return math::isnan(value) ? Bits{math::largest<Bits>} : key;
  } else {
    return Bits(Bits(value) ^ (std::is_signed_v<T> ? top : 0));
  }
}

/// The keys of a value, the most significant first.
template <class T>
TENSPACE_INLINE auto sort_keys(const T& value) {
  if constexpr (is_complex<T>) {
    const std::uint64_t missing =
        (math::isnan(value.real()) ? 2 : 0) + (math::isnan(value.imag()) ? 1 : 0);
    return Vector<std::uint64_t, 3>{{missing, sort_key(value.real()), sort_key(value.imag())}};
  } else {
    return Vector<std::uint64_t, 1>{{sort_key(value)}};
  }
}

template <class T>
TENSPACE_INLINE bool sorts_before(const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    const auto first = sort_keys(a);
    const auto second = sort_keys(b);
    int key = 0;
    while (key < 2 && first[key] == second[key]) ++key;
    return first[key] < second[key];
  } else {
    return both(!(a >= b), !math::isnan(a));
  }
}

struct LoadSortKey {
  int key;

  template <class T>
  TENSPACE_INLINE std::uint64_t operator()(const T* entries, Index position) const {
    return sort_keys(entries[position])[key];
  }
};

/// Stably sorts positions by their row of `length`, which turns one sort into a segmented sort.
template <class Exec>
RawTensor group_by_row(const RawTensor& positions, Index length);

/// For each contiguous row, the positions of its entries in sorted order. It sorts all rows
/// together, by stable sorts from the least significant key up (LSD order).
template <class T, class Exec>
Tensor<Index, Exec> sorted_positions(const Tensor<const T, Exec>& rows) {
  RawTensor order = raw_of(arange<Index, Exec>(rows.size()));
  for (int key = is_complex<T> ? 2 : 0; key >= 0; --key) {
    const auto keys =
        evaluated("sort", pointwise("sort", LoadSortKey{key}, Table<T, Exec>{raw_of(rows)},
                                    Stored<Index, Exec>{order}));
    const int bits = is_complex<T> && key == 0 ? 2 : 8 * sizeof(real_t<T>);
    order = sort_by_key<Exec>({raw_of(keys), order}, bits).indices;
  }
  return Tensor<Index, Exec>(group_by_row<Exec>(order, rows.shape()[-1])).reshape(rows.shape());
}

/// Places in a sorted row, from `first` to `last`.
struct RankRange {
  Index first = 0;
  Index last = math::largest<Index>;
};

// A CPU takes contiguous rows of real numbers one by one. Explicitly instantiated.

template <class Exec>
RawTensor arrange_rows(const char* call, const RawTensor& rows, EntryType type, RankRange ranks);

template <class Exec>
RawTensor order_rows(const char* call, const RawTensor& rows, EntryType type, RankRange ranks);

/// The entries of `x` with `axis` last, and contiguous.
template <Expression X>
auto rows_along(const char* call, const X& x, int axis) {
  return stored(call, contiguous(moveaxis(stored(call, x), axis, -1)));
}

struct PlaceInRow {
  Index length;

  TENSPACE_INLINE Index operator()(Index position) const { return position % length; }
};

struct LoadAt {
  template <class T>
  TENSPACE_INLINE T operator()(const T* entries, Index position) const {
    return entries[position];
  }
};

/// A copy of contiguous rows. The entries of `ranks` are where a sort would put them, with no
/// larger ones before them and no smaller ones after.
template <class T, class Exec>
Tensor<T, Exec> arranged(const char* call, const Tensor<const T, Exec>& rows,
                         [[maybe_unused]] RankRange ranks = {}) {
  if constexpr (is_host<Exec> && !is_complex<T>) {
    return Tensor<T, Exec>(arrange_rows<Exec>(call, raw_of(rows), entry_type<T>, ranks));
  } else {
    return evaluated(
        call, pointwise(call, LoadAt{}, Table<T, Exec>{raw_of(rows)}, sorted_positions(rows)));
  }
}

/// The indices along `axis` from which `arranged` could take its entries.
template <Expression X>
auto arranging_indices(const char* call, const X& x, int axis,
                       [[maybe_unused]] RankRange ranks = {}) {
  using Exec = backend_t<X>;
  const auto rows = rows_along(call, x, axis);
  if constexpr (is_host<Exec> && !is_complex<value_t<X>>) {
    const Tensor<Index, Exec> orders(
        order_rows<Exec>(call, raw_of(rows), entry_type<value_t<X>>, ranks));
    return contiguous(moveaxis(orders, -1, axis));
  } else {
    return evaluated(call, pointwise(call, PlaceInRow{rows.shape()[-1]},
                                     moveaxis(sorted_positions(rows), -1, axis)));
  }
}

/// Binary search in a sorted vector. Two integers are compared exactly, and all else as `Common`.
template <class Common>
struct BinarySearch {
  Index count;
  Index stride;
  Side side;

  template <class T, class V>
  TENSPACE_INLINE Index operator()(const T* sorted, const V& given) const {
    using Entry = std::conditional_t<Integer<T> && Integer<V>, T, Common>;
    const auto value = convert<std::conditional_t<Integer<T> && Integer<V>, V, Common>>(given);
    // Each step waits for its comparison, so all else is decided before the loop.
    if (is_complex<Common> || math::isnan(value)) {
      return count_while<Common>(
          sorted, [&, last = convert<Common>(value)](Common entry) TENSPACE_FLAT {
            return side == Side::left ? sorts_before(entry, last) : !sorts_before(last, entry);
          });
    }
    if (side == Side::left) {
      return count_while<Entry>(
          sorted, [&](Entry entry) TENSPACE_FLAT { return math::less(entry, value); });
    }
    return count_while<Entry>(sorted, [&](Entry entry) TENSPACE_FLAT {
      if constexpr (math::Real<Entry>) return entry <= value;
      return !math::less(value, entry);
    });
  }

  /// How many entries pass a test that only some first ones do. It has no branch to mispredict.
  template <class Entry, class T, class Test>
  TENSPACE_INLINE Index count_while(const T* sorted, const Test& passes) const {
    if (count == 0) return 0;
    const auto passes_at = [&](Index place) TENSPACE_FLAT -> Index {
      return passes(convert<Entry>(sorted[place * stride]));
    };
    Index low = 0;
    for (Index length = count; length > 1; length -= length / 2) {
      low += length / 2 & -passes_at(low + length / 2 - 1);
    }
    return low + passes_at(low);
  }
};

}  // namespace detail

/// A plain tensor with the entries sorted along `axis`. The sort is stable.
template <Expression X>
auto sort(const X& x, int axis = -1) {
  const auto rows = detail::rows_along("sort", x, axis);
  return detail::contiguous(moveaxis(detail::arranged("sort", rows), -1, axis));
}

/// The indices along `axis` from which `sort` takes its entries.
template <Expression X>
auto argsort(const X& x, int axis = -1) {
  return detail::arranging_indices("argsort", x, axis);
}

/// A plain tensor whose entry `kth` along `axis` is where `sort` would put it, with no larger entry
/// before it and no smaller one after. Throws IndexError unless there is such an entry.
template <Expression X>
auto partition(const X& x, Index kth, int axis = -1) {
  const Index rank = detail::resolve_index(x.shape(), detail::resolve_axis(x.shape(), axis), kth);
  const auto rows = detail::rows_along("partition", x, axis);
  return detail::contiguous(moveaxis(detail::arranged("partition", rows, {rank, rank}), -1, axis));
}

/// Indices along `axis` that partition `x` at `kth`.
template <Expression X>
auto argpartition(const X& x, Index kth, int axis = -1) {
  const Index rank = detail::resolve_index(x.shape(), detail::resolve_axis(x.shape(), axis), kth);
  return detail::arranging_indices("argpartition", x, axis, {rank, rank});
}

/// The insertion index of each of `values` in the vector `sorted`, by binary search.
template <Expression X, ExpressionOrScalar V>
auto searchsorted(const X& sorted, const V& values, Side side = Side::left) {
  detail::require_rank("searchsorted", 1, sorted.shape());
  const auto entries = detail::stored("searchsorted", sorted);
  // Unlike in arithmetic, a plain number keeps its own range and digits.
  using Given = std::conditional_t<Scalar<V>, V, detail::array_type_t<V>>;
  const detail::BinarySearch<promote_t<value_t<X>, Given>> search{entries.size(), entries.stride(0),
                                                                  side};
  const detail::Table<value_t<X>, detail::backend_t<X>> table{raw_of(entries)};
  return detail::evaluated("searchsorted",
                           detail::pointwise("searchsorted", search, table,
                                             detail::argument_node<void>("searchsorted", values)));
}

}  // namespace tenspace
