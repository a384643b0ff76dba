#pragma once

// Histograms. On a GPU, weighted bins are added to atomically, so their rounding can vary.

#include <tenspace/array/algorithms/sorting.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>
#include <tenspace/kernel/detail/gpu/histogram.hpp>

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
  Index copies;  // a power of two

  template <class Weight>
  TENSPACE_INLINE bool operator()(Index bin, const Weight& weight, Index position) const {
    const bool is_inside = bin >= 0 && bin < bins;
    if (is_inside)
      atomic_add(totals + (position & (copies - 1)) * bins + bin, convert<Total>(weight));
    return is_inside;
  }
};

/// A CPU's thread has a copy of the bins to itself.
template <class Total>
struct CountAlone {
  Total* totals;
  Index bins;

  template <class Weight>
  void operator()(const Tuple<Index, Weight>& entry) const {
    const Index bin = member<0>(entry);
    if (bin >= 0 && bin < bins) totals[bin] += convert<Total>(member<1>(entry));
  }
};

Index copies_of_bins(Index bins, Index entries, bool on_host);

template <class Total, Expression Bin, class Weights>
auto count_into(const char* call, Index bins, const Bin& bin, const Weights& weights) {
  using Exec = backend_t<Bin, Weights>;
  if constexpr (Expression<Weights>) require_same_shape(call, bin.shape(), weights.shape());
  const Index copies = copies_of_bins(bins, bin.shape().size(), is_host<Exec>);
  // Threads of a CPU that share a cache line slow each other.
  const Index pitch = is_host<Exec> && copies > 1 ? bins + 16 : bins;
  const auto totals = zeros<Total, Exec>({copies, pitch});
  Total* const first = totals.data();
  if constexpr (is_host<Exec>) {
    launch_in_order<Exec>(
        call, bin.shape(), zip(call, bin, weights), raw_of(totals), copies,
        [&](Index copy) { return CountAlone<Total>{first + copy * pitch, bins}; });
  } else {
    if (count_in_teams<Exec, Total>(call, bin.shape(), zip(call, bin, weights),
                                    raw_of(totals(0)))) {
      return totals(0).copy();
    }
    const CountInto<Total> count{first, bins, copies};
    launch_each<Exec>(call, bin.shape(),
                      pointwise(call, count, bin, weights, Positions(bin.shape())), raw_of(totals));
  }
  return copies == 1 ? totals(0) : sum(totals(whole, slice({}, bins)), 0);
}

/// The number of bins that `bounds` need. Throws ValueError for a negative index.
Index bins_for(const IndexBounds& bounds, Index minlength);

template <class Total, Expression X, class Weights>
auto count_values(const X& x, const Weights& weights, Index minlength) {
  require_rank("bincount", 1, x.shape());
  const auto bins = indices_for_one_call<backend_t<X>>(x);
  return count_into<Total>("bincount", bins_for(bounds_of(bins), minlength), bins, weights);
}

/// The last bin includes its upper edge. It tries the bin that equal widths would give, and
/// searches only if that is wrong.
template <class Common>
struct FindBin {
  BinarySearch<Common> search;
  double low;
  double bins_per_unit;

  template <class Edge, class T>
  TENSPACE_INLINE Index operator()(const Edge* edges, const T& given) const {
    const auto value = convert<Common>(given);
    const Index last = search.count - 1;
    const double place = (convert<double>(value) - low) * bins_per_unit;
    if (place >= 0 && place < static_cast<double>(last)) {
      const auto guess = static_cast<Index>(place);
      if (both(convert<Common>(edges[guess]) <= value, value < convert<Common>(edges[guess + 1]))) {
        return guess;
      }
    }
    return (value == convert<Common>(edges[last]) ? last : search(edges, given)) - 1;
  }
};

struct Extremes {
  using value_type = Interval;

  TENSPACE_INLINE static Interval identity() {
    return {math::infinity<double>, -math::infinity<double>};
  }

  template <class T>
  TENSPACE_INLINE static Interval lift(const T& value) {
    return {convert<double>(value), convert<double>(value)};
  }

  TENSPACE_INLINE static Interval join(const Interval& a, const Interval& b) {
    return {math::minimum(a.low, b.low), math::maximum(a.high, b.high)};
  }
};

/// The least and the largest entry. A CPU's SIMD loops want them apart.
template <Expression X>
Interval extremes_of(const X& x) {
  if constexpr (is_host<backend_t<X>>) {
    return {static_cast<double>(min(x)), static_cast<double>(max(x))};
  } else {
    return total_of("histogram", x, Extremes{});
  }
}

void require_ascending_edges(bool are_ascending);

template <class Total, Expression X, Expression Edges, class Weights>
auto count_between(const X& x, const Edges& given_edges, const Weights& weights) {
  using Edge = value_t<Edges>;
  static_assert(!is_complex<value_t<X>> && !is_complex<Edge>,
                "tenspace: a histogram needs real values");
  require_rank("histogram (the edges)", 1, given_edges.shape());
  const auto edges = evaluated("histogram", given_edges);
  const std::vector<Edge> ends = edges.to_vector();
  require_ascending_edges(ends.size() >= 2 &&
                          std::ranges::adjacent_find(ends, std::not_fn(std::less_equal{})) ==
                              ends.end());
  const auto low = static_cast<double>(ends.front());
  const FindBin<promote_t<value_t<X>, Edge>> find{
      {edges.size(), 1, Side::right},
      low,
      static_cast<double>(edges.size() - 1) / (static_cast<double>(ends.back()) - low)};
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
    range = x.shape().size() == 0 ? Interval{0, 1} : detail::extremes_of(x);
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
