#pragma once

#include <tenspace/distributed/communicator.hpp>
#include <tenspace/space/tensor_space.hpp>

namespace tenspace {

/// Options of `partitioned`: the sizes of the slabs.
struct PartitionOptions {
  /// How many rows each rank holds; 0 is allowed. By default they are as even as can be, and the
  /// first ranks hold one more.
  std::vector<Index> rows = {};
};

namespace detail {

/// Cuts `extent` rows into slabs. Throws on all ranks unless they agree.
PartitionHandle cut_into_slabs(const Communicator& communicator, const std::string& space,
                               Index extent, const PartitionOptions& options);

void run_together(const char* call, const Communicator& communicator,
                  const std::function<void()>& work);

}  // namespace detail

/// Distributes `space` over the ranks by slab decomposition of its first axis; for a power space,
/// of the first axis of its components. Collective, as is every later operation that needs more
/// than a rank's own rows.
template <class T, class Exec>
TensorSpace<T, Exec> partitioned(const TensorSpace<T, Exec>& space,
                                 const Communicator& communicator = world(),
                                 const PartitionOptions& options = {}) {
  const char* const call = "partitioned";
  const auto& whole = *structure_of(space);
  TensorSpace<T, Exec> result = space;
  detail::run_together(call, communicator, [&] {
    if (space.is_partitioned()) detail::refuse(call, "this space is partitioned already");
    whole.require_weights(call);
    if (whole.innermost().is_product())
      throw SpaceError("partitioned: partition the parts, and then take their product");
    const Index extent = whole.channel(call).shape[0];
    const auto slabs = detail::cut_into_slabs(communicator, to_string(space), extent, options);
    result = {std::in_place, whole.split_like(*slabs)};
  });
  return result;
}

}  // namespace tenspace
