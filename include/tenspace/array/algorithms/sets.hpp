#pragma once

// Arrays as sets of their entries. The `unique` family sorts, and waits for the number of values.

#include <tenspace/array/algorithms/sorting.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {

/// The result of `unique_counts`.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct UniqueCounts {
  Tensor<T, Exec> values;
  Tensor<Index, Exec> counts;
};

/// The result of `unique_inverse`: `values(inverse_indices)` is the input.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct UniqueInverse {
  Tensor<T, Exec> values;
  Tensor<Index, Exec> inverse_indices;
};

/// The result of `unique_all`. `indices` has the first row-major position of each value.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct UniqueAll {
  Tensor<T, Exec> values;
  Tensor<Index, Exec> indices;
  Tensor<Index, Exec> inverse_indices;
  Tensor<Index, Exec> counts;
};

namespace detail {

struct StartsNewValue {
  bool joins_nans;

  template <class T>
  TENSPACE_INLINE bool operator()(const T* sorted, Index k) const {
    if (k == 0) return true;
    return sorted[k] != sorted[k - 1] && !(joins_nans && math::isnan(sorted[k - 1]));
  }
};

/// Whether each entry of a sorted vector differs from the one before.
template <class T, class Exec>
auto run_starts(const char* call, const Tensor<T, Exec>& sorted, bool joins_nans = false) {
  return evaluated(call, pointwise(call, StartsNewValue{joins_nans}, Table<T, Exec>{raw_of(sorted)},
                                   Positions(sorted.shape())));
}

/// The lengths of the runs that begin at `starts`, in `size` entries.
template <class Exec>
Tensor<Index, Exec> run_lengths(const Tensor<Index, Exec>& starts, Index size) {
  const auto lengths = full<Index, Exec>(starts.shape(), size);
  lengths(slice({}, -1)).assign(starts(slice(1, {})));
  lengths.assign(subtract(lengths, starts));
  return lengths;
}

template <class Common>
struct IsAmong {
  BinarySearch<Common> search;

  template <class T, class V>
  TENSPACE_INLINE bool operator()(const T* sorted, const V& value) const {
    const Index place = search(sorted, value);
    return place < search.count && Promoting<op::equal>{}(sorted[place], value);
  }
};

/// For integers that lie close together, a flag for each from the lowest on replaces the search.
template <class Common>
struct IsFlaggedOrAmong {
  IsAmong<Common> among;
  Common lowest;
  std::uint64_t flag_count;  ///< 0 to search; one more flag follows, which is false

  template <class T, class V>
  TENSPACE_INLINE bool operator()(const T* sorted, const bool* flags, const V& value) const {
    if (flag_count == 0) return among(sorted, value);
    return flags[math::minimum(place_of(value), flag_count)];
  }

  template <class V>
  TENSPACE_INLINE std::uint64_t place_of(V value) const {
    return convert<std::uint64_t>(value) - convert<std::uint64_t>(lowest);
  }
};

/// The flags may take as many bytes as `room` and the members have entries.
template <class Common, class T, class Exec>
auto flag_members(IsFlaggedOrAmong<Common>& test, const Tensor<T, Exec>& sorted, Index room) {
  const auto members = on_host(sorted);
  if (members.empty()) return Tensor<bool, Exec>();
  test.lowest = convert<Common>(members.front());
  const std::uint64_t last = test.place_of(members.back());
  if (last > static_cast<std::uint64_t>(room) + members.size()) return Tensor<bool, Exec>();
  test.flag_count = last + 1;
  auto flags = zeros<bool, Exec>(static_cast<Index>(last + 2));
  bool* const entries = flags.data();
  for (const T member : members) entries[test.place_of(member)] = true;
  return flags;
}

}  // namespace detail

/// The distinct entries, ascending, as a vector. All NaNs count as one.
template <Expression X>
auto unique(const X& x) {
  const auto sorted = sort(ravel(x));
  return compress(detail::run_starts("unique", sorted, true), sorted, 0);
}

/// As `unique`, except that each NaN is a value of its own, as in the rest of this family.
template <Expression X>
auto unique_values(const X& x) {
  const auto sorted = sort(ravel(x));
  return compress(detail::run_starts("unique_values", sorted), sorted, 0);
}

/// The distinct entries, and how often each occurs.
template <Expression X>
UniqueCounts<value_t<X>, detail::backend_t<X>> unique_counts(const X& x) {
  const auto sorted = sort(ravel(x));
  const auto starts = flatnonzero(detail::run_starts("unique_counts", sorted));
  return {take(sorted, starts), detail::run_lengths(starts, sorted.size())};
}

/// The distinct entries, where each first occurs, which of them each entry is, and their counts.
template <Expression X>
UniqueAll<value_t<X>, detail::backend_t<X>> unique_all(const X& x) {
  const auto entries = ravel(x);
  const auto order = argsort(entries);
  const auto sorted = take(entries, order);
  const auto is_new = detail::run_starts("unique_all", sorted);
  const auto starts = flatnonzero(is_new);
  const auto inverse = empty_like(order);
  inverse.at(order).assign(subtract(cumsum(is_new, 0), 1));
  return {take(sorted, starts), take(order, starts), inverse.reshape(x.shape()),
          detail::run_lengths(starts, sorted.size())};
}

/// The distinct entries, and which of them each entry is.
template <Expression X>
UniqueInverse<value_t<X>, detail::backend_t<X>> unique_inverse(const X& x) {
  const auto found = unique_all(x);
  return {found.values, found.inverse_indices};
}

/// The expression of whether each entry of `x` equals one of `members`, which are sorted now.
template <Expression X, Expression Members>
auto isin(const X& x, const Members& members) {
  const auto sorted = sort(ravel(members));
  using Common = promote_t<value_t<X>, value_t<Members>>;
  using Exec = detail::backend_t<Members>;
  const detail::IsAmong<Common> among{{sorted.size(), 1, Side::left}};
  const detail::Table<value_t<Members>, Exec> table{raw_of(sorted)};
  if constexpr (detail::is_host<Exec> && Integer<Common>) {
    detail::IsFlaggedOrAmong<Common> test{among, 0, 0};
    const auto flags = detail::flag_members(test, sorted, x.shape().size());
    return detail::pointwise("isin", test, table, detail::Table<bool, Exec>{raw_of(flags)}, x);
  } else {
    return detail::pointwise("isin", among, table, x);
  }
}

}  // namespace tenspace
