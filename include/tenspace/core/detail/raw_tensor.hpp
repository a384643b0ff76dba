#pragma once

#include <compare>
#include <cstddef>
#include <memory>

#include <tenspace/core/shape.hpp>
#include <tenspace/core/slice.hpp>

namespace tenspace::detail {

class Buffer;

using Strides = std::array<Index, max_rank>;

Strides row_major_strides(const Shape& shape);

/// `data + bytes`, also for the layout of an array that has no memory.
inline std::byte* displaced(std::byte* data, Index bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): arithmetic on a null pointer is undefined
  return reinterpret_cast<std::byte*>(reinterpret_cast<Index>(data) + bytes);
}

/// A type-erased strided array, without entry type or backend, so that all the work on views is
/// compiled once. Strides count entries.
struct RawTensor {
  std::shared_ptr<Buffer> buffer;
  std::byte* data = nullptr;
  int entry_bytes = 1;
  Shape shape;
  Strides strides{};

  /// The stride along `axis` of an array of rank `rank` that this one is broadcast to.
  Index broadcast_stride(int axis, int rank) const {
    const int own_axis = axis - (rank - shape.rank());
    return own_axis < 0 || shape.begin()[own_axis] == 1 ? 0 : strides[own_axis];
  }

  template <class T>
  T* entries() const {
    return reinterpret_cast<T*>(data);
  }

  bool is_contiguous() const;
  RawTensor selected(const Selection& selection) const;
  RawTensor selected(const Subscripted& subscripts) const;
  RawTensor transposed() const;
};

/// The addresses of an array's lowest and highest byte.
struct ByteRange {
  Index first;
  Index last;

  auto operator<=>(const ByteRange&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// The bytes that `array` spans. It must not be empty.
ByteRange byte_range(const RawTensor& array);

/// Whether both visit the same addresses in the same order, once `input` is broadcast.
bool same_entries(const RawTensor& input, const RawTensor& output);

/// Whether the two alias in any byte. Exact, except that a pair of layouts too complex to decide
/// quickly counts as aliasing.
bool shares_memory(const RawTensor& a, const RawTensor& b);

}  // namespace tenspace::detail
