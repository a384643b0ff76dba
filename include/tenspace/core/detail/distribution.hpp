#pragma once

// The interface between templates and MPI. Arrays and spaces carry a pointer to a Partition (a slab
// decomposition), which is null if they are replicated on every rank. Its type is incomplete here,
// so only these calls look inside.

#include <cstring>
#include <functional>
#include <memory>
#include <span>

#include <tenspace/core/axes.hpp>
#include <tenspace/core/detail/raw_tensor.hpp>

namespace tenspace::detail {

class Ranks;
struct Partition;
using PartitionHandle = std::shared_ptr<const Partition>;

/// Consecutive indices along the partitioned axis.
struct RowRange {
  Index start;
  Index count;
};

/// False for a product of unequal spaces, where a rank holds a piece of each part.
bool has_slabs(const Partition& partition);

/// The index of this rank's first row. Throws SpaceError unless there are slabs.
Index first_row(const char* call, const Partition* partition);

/// Negative if an array of this shape lacks the partitioned axis.
int partitioned_axis(const Partition& partition, const Shape& shape);

/// The rows that this rank reduces. Replicated rows count only once.
std::span<const RowRange> counted_rows(const Partition& partition);

/// This rank's slab of a replicated array.
RawTensor local_slab_of(const char* call, const Partition* partition, const RawTensor& array);

/// The partition that is not null. Throws SpaceError if the two have different communicators.
PartitionHandle common_partition(const char* call, const PartitionHandle& domain,
                                 const PartitionHandle& range);

bool is_same_partition(const Partition* a, const Partition* b);

/// Whether the array, or some part of a product, is replicated on every rank.
bool has_whole_part(const Partition* partition);

/// The local shape: that of this rank's slab.
Shape local_shape_of(const Partition* partition, const Shape& shape);

[[noreturn]] void refuse_partition(const char* call, const Partition& partition);

/// Throws SpaceError for a partition.
inline void require_whole(const char* call, const Partition* partition) {
  if (partition != nullptr) refuse_partition(call, *partition);
}

/// Throws SpaceError if the partition splits one of `axes`.
void require_whole_along(const char* call, const Partition* partition, const Shape& shape,
                         AxisSet axes);

/// Throws SpaceError unless the two partitions are equal.
void require_same_partition(const char* call, const Partition* expected, const Partition* given);

void run_together(const char* call, const Partition& partition, const std::function<void()>& work);

/// Runs `work`, which may make collective calls. If it throws on any rank, this throws on all.
template <class Work>
void together(const char* call, const Partition* partition, const Work& work) {
  partition != nullptr ? run_together(call, *partition, std::cref(work)) : work();
}

/// A max all-reduce. NaN on any rank is the result.
double largest_of_ranks(const char* call, const Partition* partition, double value);

bool holds_on_every_rank(const char* call, const Partition* partition, bool condition);

/// Whether arrays alias, given whether their local slabs do. It communicates only if some rank's
/// slab is empty.
bool overlaps_on_any_rank(const char* call, const Partition* partition, bool overlaps_here);

/// Sets `later` to the join of the two values.
using JoinBytes = std::function<void(const std::byte* earlier, std::byte* later)>;

/// Wraps `join` to work on the bytes of values like `sample`. It keeps references to both
/// arguments.
template <class T, class Join>
JoinBytes bytewise(const T& sample, const Join& join) {
  return [&](const std::byte* earlier, std::byte* later) {
    T pair[] = {sample, sample};  // NOLINT(modernize-avoid-c-arrays): T may lack a constructor
    std::memcpy(static_cast<void*>(pair), earlier, sizeof(T));
    std::memcpy(static_cast<void*>(pair + 1), later, sizeof(T));
    const T both = join(pair[0], pair[1]);
    std::memcpy(later, static_cast<const void*>(&both), sizeof(T));
  };
}

void all_reduce_bytes(const char* call, const Partition& partition, std::span<std::byte> value,
                      const JoinBytes& join);

/// Joins the values of all ranks in rank order. The result is bitwise identical on every rank.
template <class T, class Join>
T all_reduce(const char* call, const Partition* partition, const T& own, const Join& join) {
  T total = own;
  if (partition != nullptr) {
    all_reduce_bytes(call, *partition, std::as_writable_bytes(std::span(&total, 1)),
                     bytewise(own, join));
  }
  return total;
}

}  // namespace tenspace::detail
