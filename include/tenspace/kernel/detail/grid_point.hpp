#pragma once

// The points of stencil kernels. Shifts wrap around, so every read is in bounds and needs no
// branch; a stencil applies its own boundary rule with `is_first` and `is_last`.

#include <cstdint>

#include <tenspace/kernel/detail/point.hpp>

namespace tenspace::detail {

/// The largest stencil radius, which the code calls its reach.
inline constexpr int max_reach = 16;

/// A stencil's neighbourhood: the indices along each axis, from `Reach` behind the origin to
/// `Reach` ahead of the last of `Lanes` points. Along a vectorised axis they count in whole
/// packets. The compiler removes the unused ones.
template <int Rank, int Reach, int Width, int Lanes = 1, class Int = Index>
struct StencilWindow {
  using index_type = Int;
  static constexpr int rank = Rank;
  static constexpr int reach = Reach;
  static constexpr int width = Width;

  TENSPACE_INLINE StencilWindow(const Vector<Int, Rank>& origin, const Vector<Int, Rank>& extents) {
    repeat<Rank>([&](int axis) TENSPACE_FLAT {
      const Int step = Width > 1 && axis == Rank - 1 ? Width : 1;
      const Int end = last[axis] = extents[axis] - step;
      Int ahead = indices[axis][Reach] = origin[axis];
      Int behind = ahead;
      // Step by step, this is right however short the axis is.
      repeat<Reach + Lanes - 1>([&](int k) TENSPACE_FLAT {
        indices[axis][Reach + 1 + k] = ahead = ahead == end ? 0 : ahead + step;
      });
      repeat<Reach>([&](int k) TENSPACE_FLAT {
        indices[axis][Reach - 1 - k] = behind = behind == 0 ? end : behind - step;
      });
    });
  }

  // NOLINTBEGIN(modernize-avoid-c-arrays): std::array is not device code
  Int indices[Rank][2 * Reach + Lanes];
  Int last[Rank];
  // NOLINTEND(modernize-avoid-c-arrays)
};

/// A point within some StencilWindow. An `Inside` (interior) point has its own column, which is at
/// least the stencil radius away from both ends of the last axis.
template <class Around, bool Inside = false>
class GridPoint {
  using Int = typename Around::index_type;

 public:
  static constexpr int width = Around::width;

  TENSPACE_INLINE explicit GridPoint(const Around& around, Int column = 0)
      : around_(&around), column_(column) {}

  TENSPACE_INLINE GridPoint shifted(int axis, int by) const {
    GridPoint moved = *this;
    moved.shifts_ += static_cast<std::uint64_t>(by) << 8 * axis;
    return moved;
  }

  TENSPACE_INLINE bool is_first(int axis) const {
    return both(may_be_edge(axis, 0), index(axis) == 0);
  }

  TENSPACE_INLINE bool is_last(int axis) const {
    return both(may_be_edge(axis, packet - 1), index(axis) == around_->last[axis]);
  }

  /// The index along `axis`; along a packed axis, that of the packet's first entry.
  TENSPACE_INLINE Int index(int axis) const {
    if (Inside && axis == last_axis) return column_ + shift(axis);
    const int steps = is_packed(axis) ? (shift(axis) - lane()) / packet : shift(axis);
    return around_->indices[axis][Around::reach + steps];
  }

  /// How far it is from the origin of its surroundings.
  TENSPACE_INLINE int shift(int axis) const {
    return static_cast<int>(shifts_ >> 8 * axis & 255) - 128;
  }

  TENSPACE_INLINE int lane() const { return shift(last_axis) & (packet - 1); }

 private:
  static constexpr int last_axis = Around::rank - 1;
  static constexpr int packet = width > 1 ? width : 1;

  TENSPACE_INLINE static bool is_packed(int axis) { return width > 1 && axis == last_axis; }

  /// Known while compiling: only one lane of a packet can be at a given end.
  TENSPACE_INLINE bool may_be_edge(int axis, int edge_lane) const {
    if (axis != last_axis) return true;
    return Inside ? shift(axis) * shift(axis) >= Around::reach * Around::reach
                  : lane() == edge_lane;
  }

  const Around* around_;
  Int column_;
  // A byte for each axis. Compilers follow constants through one integer far better than an array.
  std::uint64_t shifts_ = 0x8080808080808080;
};

}  // namespace tenspace::detail
