#pragma once

// DLPack's types, with those of version 1 also where the system's header is older.

#include <cstdint>

#include <dlpack/dlpack.h>

#include <tenspace/core/detail/raw_tensor.hpp>
#include <tenspace/core/entry_type.hpp>

#ifndef DLPACK_MAJOR_VERSION
struct DLPackVersion {
  std::uint32_t major;
  std::uint32_t minor;
};

struct DLManagedTensorVersioned {
  DLPackVersion version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned* self);
  std::uint64_t flags;
  DLTensor dl_tensor;
};
#endif

namespace tenspace::detail {

inline constexpr DLPackVersion dlpack_version{1, 0};
inline constexpr std::uint64_t dlpack_read_only = 1;

DLDataType dlpack_type(EntryType type);

/// A conservative self-overlap test: whether a stride lies within the span of the smaller ones.
/// Broadcasts do not count, since each write checks for them.
bool may_overlap_itself(const RawTensor& array);

}  // namespace tenspace::detail
