#pragma once

#include <tenspace/array/indexing/indices.hpp>

namespace tenspace {

/// Positions grouped by their keys: those with the key k are `order[starts[k]]` and on, ascending.
template <class Exec = Kokkos::DefaultExecutionSpace>
struct Buckets {
  Tensor<Index, Exec> counts;
  Tensor<Index, Exec> starts;
  Tensor<Index, Exec> order;
};

namespace detail {

/// Explicitly instantiated.
template <class Exec>
Buckets<Exec> sort_into_buckets(const Indices<Exec>& keys, Index buckets);

}  // namespace detail

/// Groups the positions of a vector of integer keys in [0, `buckets`) by key. Waits to check the
/// keys, unless they are an Indices. Throws IndexError for any other key.
template <Expression X>
auto counting_sort(const X& keys, Index buckets) {
  return detail::sort_into_buckets(Indices<detail::backend_t<X>>(keys), buckets);
}

}  // namespace tenspace
