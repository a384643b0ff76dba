#include <cub/device/device_radix_sort.cuh>

#include <tenspace/core/memory.hpp>
#include <tenspace/kernel/detail/sort.hpp>

#include "status.hpp"

namespace tenspace::detail {

template <>
KeyedIndices sort_by_key<Kokkos::Cuda>(KeyedIndices pairs, int bits) {
  using Exec = Kokkos::Cuda;
  const Shape shape = pairs.keys.shape;
  if (shape.size() == 0 || bits == 0) return pairs;
  const KeyedIndices spare{allocate<Exec>(shape, sizeof(std::uint64_t)),
                           allocate<Exec>(shape, sizeof(Index))};
  cub::DoubleBuffer keys(pairs.keys.entries<std::uint64_t>(), spare.keys.entries<std::uint64_t>());
  cub::DoubleBuffer indices(pairs.indices.entries<Index>(), spare.indices.entries<Index>());

  const auto& queue = current_queue_state<Exec>();
  std::size_t scratch_bytes = 0;
  const auto sort = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, keys, indices, shape.size(), 0,
                                          bits, queue.exec().cuda_stream()),
          "sorting");
  };
  sort(nullptr);  // only asks for the size
  const RawTensor scratch = allocate<Exec>(scratch_bytes, 1);
  for (const RawTensor& array : {pairs.keys, pairs.indices, spare.keys, spare.indices, scratch}) {
    acquire<Exec>(array, Access::write);
  }
  sort(scratch.data);
  return keys.selector == 0 ? pairs : spare;
}

}  // namespace tenspace::detail
