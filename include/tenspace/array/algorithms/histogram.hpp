#pragma once

// Histograms. Weighted bins are added to atomically, so their rounding can vary.

#include <tenspace/array/algorithms/sorting.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {

/// What `histogram` returns: two tensors, with one more edge than counts.
template <class Counts, class Edges>
struct Histogram {
  Counts counts;
  Edges edges;
};

/// The numbers from `low` to `high`.
struct Interval {
  double low;
  double high;
};

namespace detail {

/// Privatised histogram: the bins are replicated to reduce contention between atomic additions.
template <class Total>
struct CountInto {
  Total* totals;
  Index bins;
  Index copies;    // a power of two
  int copy_shift;  // positions that differ below this bit share a copy

  template <class Weight>
  TENSPACE_INLINE bool operator()(Index bin, const Weight& weight, Index position) const {
    const bool is_inside = bin >= 0 && bin < bins;
    const Index copy = position >> copy_shift & (copies - 1);
    if (is_inside) atomic_add(totals + copy * bins + bin, convert<Total>(weight));
    return is_inside;
  }
};

Index copies_of_bins(Index bins, Index entries);

template <class Total, Expression Bin, class Weights>
auto count_into(const char* call, Index bins, const Bin& bin, const Weights& weights) {
  using Exec = backend_t<Bin, Weights>;
  if constexpr (Expression<Weights>) require_same_shape(call, bin.shape(), weights.shape());
  const auto totals = zeros<Total, Exec>({copies_of_bins(bins, bin.shape().size()), bins});
  const int shift = is_host<Exec> ? std::countr_zero<std::uint64_t>(host::chunk_entries) : 0;
  const CountInto<Total> count{totals.data(), bins, totals.shape()[0], shift};
  launch_each<Exec>(call, bin.shape(), pointwise(call, count, bin, weights, Positions(bin.shape())),
                    raw_of(totals));
  return totals.shape()[0] == 1 ? totals(0) : sum(totals, 0);
}

/// The number of bins that `bounds` need. Throws ValueError for a negative index.
Index bins_for(const IndexBounds& bounds, Index minlength);

template <class Total, Expression X, class Weights>
auto count_values(const X& x, const Weights& weights, Index minlength) {
  require_rank("bincount", 1, x.shape());
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a copy only if `x` is an Indices
  const Indices<backend_t<X>> bins(x);
  return count_into<Total>("bincount", bins_for(bounds_of(bins), minlength), bins, weights);
}

/// The last bin includes its upper edge.
template <class Common>
struct FindBin {
  BinarySearch<Common> search;

  template <class Edge, class T>
  TENSPACE_INLINE Index operator()(const Edge* edges, const T& value) const {
    const Index last = search.count - 1;
    const bool is_last_edge =
        convert<Common>(value) == convert<Common>(edges[last * search.stride]);
    return (is_last_edge ? last : search(edges, value)) - 1;
  }
};

void require_ascending_edges(bool are_ascending);

template <class Total, Expression X, Expression Edges, class Weights>
auto count_between(const X& x, const Edges& given_edges, const Weights& weights) {
  using Edge = value_t<Edges>;
  static_assert(!is_complex<value_t<X>> && !is_complex<Edge>,
                "tenspace: a histogram needs real values");
  require_rank("histogram (the edges)", 1, given_edges.shape());
  const auto edges = evaluated("histogram", given_edges);
  require_ascending_edges(edges.size() >= 2 &&
                          all(less_equal(edges(slice(0, -1)), edges(slice(1, {})))));
  const FindBin<promote_t<value_t<X>, Edge>> find{{edges.size(), 1, Side::right}};
  const auto bin = pointwise("histogram", find, Table<Edge, backend_t<Edges>>{raw_of(edges)}, x);
  const auto counts = count_into<Total>("histogram", edges.size() - 1, bin, weights);
  return Histogram<std::decay_t<decltype(counts)>, std::decay_t<decltype(edges)>>{counts, edges};
}

/// Widens an interval of no length. Throws ValueError unless it is finite and there are bins.
Interval histogram_range(Interval range, Index bins);

/// Throws ValueError if neighbouring edges could round to one number, in a type with these limits.
void require_wide_bins(Interval range, Index bins, double epsilon, double smallest_normal);

}  // namespace detail

/// How often each of 0, 1, ... occurs in a vector of integers, for at least `minlength` of them.
/// Waits for the largest, unless `x` is an Indices. Throws ValueError for a negative one.
template <Expression X>
auto bincount(const X& x, Index minlength = 0) {
  return detail::count_values<Index>(x, 1, minlength);
}

/// The sum of `weights`, in double precision, for each of 0, 1, ... in a vector of integers.
template <Expression X, Expression Weights>
auto bincount(const X& x, const Weights& weights, Index minlength = 0) {
  return detail::count_values<detail::wide_t<value_t<Weights>>>(x, weights, minlength);
}

/// The edges of equal bins over `range`, which by default reaches from the least to the largest
/// entry.
template <Expression X>
auto histogram_bin_edges(const X& x, Index bins = 10, std::optional<Interval> range = {}) {
  if (!range) {
    range = x.shape().size() == 0
                ? Interval{0, 1}
                : Interval{static_cast<double>(min(x)), static_cast<double>(max(x))};
  }
  const auto [low, high] = detail::histogram_range(*range, bins);
  using Edge = detail::floating_t<value_t<X>>;
  detail::require_wide_bins({low, high}, bins, detail::math::epsilon<Edge>,
                            detail::math::smallest_normal<Edge>);
  return linspace<Edge, detail::backend_t<X>>(low, high, bins + 1);
}

/// How many entries lie between each two ascending edges: `auto [counts, edges] = histogram(...)`.
/// A bin includes its lower edge, and the last one both. Other entries and NaN are left out.
template <Expression X, Expression Edges>
auto histogram(const X& x, const Edges& edges) {
  return detail::count_between<Index>(x, edges, 1);
}

/// A weighted histogram: the sum of `weights`, in double precision, in each bin between `edges`.
template <Expression X, Expression Edges, Expression Weights>
auto histogram(const X& x, const Edges& edges, const Weights& weights) {
  return detail::count_between<detail::wide_t<value_t<Weights>>>(x, edges, weights);
}

template <Expression X>
auto histogram(const X& x, Index bins = 10, std::optional<Interval> range = {}) {
  // Evaluated twice, an extreme entry could round to outside its own edge.
  const auto values = detail::stored("histogram", x);
  return histogram(values, histogram_bin_edges(values, bins, range));
}

}  // namespace tenspace
