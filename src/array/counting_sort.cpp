#include <tenspace/array/algorithms/counting_sort.hpp>
#include <tenspace/array/algorithms/histogram.hpp>

namespace tenspace::detail {

template <class Exec>
Buckets<Exec> sort_into_buckets(const Indices<Exec>& keys, Index buckets) {
  const char* const call = "counting_sort";
  require_rank(call, 1, keys.shape());
  require_within(call, "the number of buckets", static_cast<double>(buckets), 0, HUGE_VAL);
  require_indices_below(call, bounds_of(keys), buckets);
  const auto counts = bincount(keys, buckets);
  const KeyedIndices unsorted{raw_of(keys.tensor().copy()),
                              raw_of(arange<Index, Exec>(keys.shape().size()))};
  const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(buckets)));
  return {counts, cumsum(counts, 0, Scan::exclusive),
          Tensor<Index, Exec>(sort_by_key<Exec>(unsorted, bits).indices)};
}

#define TENSPACE_INSTANTIATE(Exec) \
  template Buckets<Exec> sort_into_buckets(const Indices<Exec>&, Index);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
