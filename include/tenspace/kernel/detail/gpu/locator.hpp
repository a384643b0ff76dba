#pragma once

// From a GPU thread's flat index to a point.

#include <cstdint>

#include <tenspace/kernel/detail/fast_divisor.hpp>
#include <tenspace/kernel/detail/source.hpp>

namespace tenspace::detail {

/// The row-major index along each axis.
template <int Rank>
TENSPACE_INLINE Vector<Index, Rank> unravel(Index flat, const Vector<Index, Rank>& extents) {
  Vector<Index, Rank> index{};
  repeat<Rank - 1>([&](int back) TENSPACE_FLAT {
    const Index extent = extents[Rank - 1 - back];
    const Index outer = flat / extent;
    index.entries[Rank - 1 - back] = flat - outer * extent;
    flat = outer;
  });
  index.entries[0] = flat;
  return index;
}

/// Turns flat indices into row-major ones, for fixed extents.
template <int Rank, class Int = Index>
class Unravel {
 public:
  explicit Unravel(const Vector<Int, Rank>& extents) : extents_(extents) {}

  TENSPACE_INLINE const Vector<Int, Rank>& extents() const { return extents_; }

  TENSPACE_INLINE Vector<Int, Rank> operator()(Index flat) const { return unravel(flat, extents_); }

 private:
  Vector<Int, Rank> extents_;
};

/// A size below 2^31 needs no division.
template <int Rank>
class Unravel<Rank, std::int32_t> {
 public:
  explicit Unravel(const Vector<std::int32_t, Rank>& extents) : extents_(extents) {
    for (int axis = 0; axis < Rank; ++axis)
      divisors_[axis] = FastDivisor<std::uint32_t>(extents[axis]);
  }

  TENSPACE_INLINE const Vector<std::int32_t, Rank>& extents() const { return extents_; }

  TENSPACE_INLINE Vector<std::int32_t, Rank> operator()(Index flat) const {
    Vector<std::int32_t, Rank> index{};
    auto rest = static_cast<std::int32_t>(flat);
    repeat<Rank - 1>([&](int back) TENSPACE_FLAT {
      const int axis = Rank - 1 - back;
      const std::int32_t outer = divisors_[axis].quotient(rest);
      index[axis] = rest - outer * extents_[axis];
      rest = outer;
    });
    index[0] = rest;
    return index;
  }

 private:
  Vector<std::int32_t, Rank> extents_;
  Vector<FastDivisor<std::uint32_t>, Rank> divisors_{};
};

/// The `Lanes` items of one thread, out of `size`, in a warp-striped arrangement: they lie a warp
/// apart, so that each load is coalesced.
template <int Lanes>
class WarpStriped {
 public:
  static Index thread_count(Index size) {
    return divide_up(size, Index{gpu::warp_size} * Lanes) * gpu::warp_size;
  }

  TENSPACE_INLINE WarpStriped(Index thread, Index size)
      : first_(thread * Lanes - (thread & (gpu::warp_size - 1)) * (Lanes - 1)), size_(size) {}

  TENSPACE_INLINE bool is_idle() const { return first_ >= size_; }

  /// The lanes from here on are beyond the end, and repeat the first.
  TENSPACE_INLINE Index live() const { return (size_ - first_ - 1) / gpu::warp_size + 1; }

  TENSPACE_INLINE Index operator[](int lane) const {
    const Index item = first_ + Index{lane} * gpu::warp_size;
    return item < size_ ? item : first_;
  }

 private:
  Index first_;
  Index size_;
};

/// Locates packets (vectorised loads and stores) in operands that are contiguous and aligned.
template <int Width>
struct PacketLocator {
  using binder = Binder<1>;

  static bool suits(const Traversal& traversal) {
    return traversal.loop_count <= 1 && traversal.is_aligned;
  }

  explicit PacketLocator(const Traversal& /*traversal*/) {}

  TENSPACE_INLINE auto operator()(Index flat) const {
    return Point<1, Index, unit_stride>{{{flat}}};
  }

  /// `first` is a multiple of the width.
  TENSPACE_INLINE auto packet(Index first) const { return Point<1, Index, Width>{{{first}}}; }
};

/// Locates entries of nearly all strided views and broadcasts. In 32 bits, the index arithmetic
/// hides behind the loads' latency.
template <int Rank>
class CompactLocatorOf {
 public:
  using binder = Binder<Rank, std::int32_t>;

  static bool suits(const Traversal& traversal) {
    return traversal.loop_count <= Rank && traversal.fits_32_bits;
  }

  explicit CompactLocatorOf(const Traversal& traversal)
      : unravel_(innermost<Rank, std::int32_t>(traversal.extents.data())) {}

  TENSPACE_INLINE auto operator()(Index flat) const {
    return Point<Rank, std::int32_t, any_stride>{unravel_(flat)};
  }

 private:
  Unravel<Rank, std::int32_t> unravel_;
};

using CompactLocator = CompactLocatorOf<4>;

/// The fallback for any operands, with 64-bit indices.
struct GeneralLocator {
  using binder = Binder<max_rank>;

  explicit GeneralLocator(const Traversal& traversal)
      : extents(innermost<max_rank>(traversal.extents.data())) {}

  TENSPACE_INLINE auto operator()(Index flat) const {
    return Point<max_rank, Index, any_stride>{unravel(flat, extents)};
  }

  Vector<Index, max_rank> extents;
};

}  // namespace tenspace::detail
