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
    if (math::isnan(value)) return math::largest<Bits>;
    if (value == 0) return top;
    Bits bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return value < 0 ? Bits(~bits) : bits | top;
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
  const auto first = sort_keys(a);
  const auto second = sort_keys(b);
  int key = 0;
  while (key + 1 < member_count<std::decay_t<decltype(first)>> && first[key] == second[key]) ++key;
  return first[key] < second[key];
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

/// The entries of an array with `axis` last, and for each row their positions in sorted order.
template <class T, class Exec>
struct SortedRows {
  Tensor<const T, Exec> entries;
  Tensor<Index, Exec> positions;
  int axis;

  /// Sorts all rows together, by stable sorts from the least significant key up (LSD order).
  SortedRows(const Tensor<const T, Exec>& array, int given_axis)
      : entries(moveaxis(array, given_axis, -1)), axis(given_axis) {
    if (!entries.is_contiguous()) entries = entries.copy();
    RawTensor order = raw_of(arange<Index, Exec>(entries.size()));
    for (int key = is_complex<T> ? 2 : 0; key >= 0; --key) {
      const auto keys =
          evaluated("sort", pointwise("sort", LoadSortKey{key}, Table<T, Exec>{raw_of(entries)},
                                      Stored<Index, Exec>{order}));
      const int bits = is_complex<T> && key == 0 ? 2 : 8 * sizeof(real_t<T>);
      order = sort_by_key<Exec>({raw_of(keys), order}, bits).indices;
    }
    positions = Tensor<Index, Exec>(group_by_row<Exec>(order, entries.shape()[-1]))
                    .reshape(entries.shape());
  }

  /// A new tensor of `f(operands..., position)`, with the axes where they were.
  template <class F, class... X>
  auto map_positions(const F& f, const X&... operands) const {
    return evaluated("sort", pointwise("sort", f, operands..., moveaxis(positions, -1, axis)));
  }
};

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

/// Binary search in a sorted vector. Two integers are compared exactly, and all else as `Common`.
template <class Common>
struct BinarySearch {
  Index count;
  Index stride;
  Side side;

  template <class T, class V>
  TENSPACE_INLINE Index operator()(const T* sorted, const V& given) const {
    const auto is_before = [](const auto& a, const auto& b) TENSPACE_FLAT {
      if constexpr (Integer<T> && Integer<V>) {
        return math::less(a, b);
      } else {
        return sorts_before(convert<Common>(a), convert<Common>(b));
      }
    };
    Index low = 0;
    for (Index high = count; low < high;) {
      const Index middle = low + (high - low) / 2;
      const T entry = sorted[middle * stride];
      if (side == Side::left ? is_before(entry, given) : !is_before(given, entry)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
};

}  // namespace detail

/// A plain tensor with the entries sorted along `axis`. The sort is stable.
template <Expression X>
auto sort(const X& x, int axis = -1) {
  const detail::SortedRows rows(detail::stored("sort", x), axis);
  return rows.map_positions(detail::LoadAt{},
                            detail::Table<value_t<X>, detail::backend_t<X>>{raw_of(rows.entries)});
}

/// The indices along `axis` from which `sort` takes its entries.
template <Expression X>
auto argsort(const X& x, int axis = -1) {
  const detail::SortedRows rows(detail::stored("argsort", x), axis);
  return rows.map_positions(detail::PlaceInRow{rows.entries.shape()[-1]});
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
