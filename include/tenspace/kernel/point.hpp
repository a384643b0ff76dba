#pragma once

// A formula is written once, as a function of a point. The launchers choose the type of the point,
// and with it how memory is reached. Indices, shifts and lanes that are constant after inlining
// fold away, and equal loads merge: that is all the tuning a formula needs.

#include <tenspace/core/shape.hpp>
#include <tenspace/kernel/values.hpp>

namespace tenspace::detail {

/// The `Width` of a point says what is known of the last axis in every array. Above 1, it is also
/// aligned to packets of that many entries.
inline constexpr int any_stride = 0;
inline constexpr int unit_stride = 1;

/// A place in an entrywise kernel.
template <int Rank, class Int, int Width>
struct Point {
  static constexpr int width = Width;

  Vector<Int, Rank> origin;  // of the packet, if there are packets
  int packet_lane = 0;

  TENSPACE_INLINE Int index(int axis) const { return origin[axis]; }
  TENSPACE_INLINE int lane() const { return packet_lane; }
};

/// A place in a stencil kernel. Shifts wrap around, so every read is in bounds and needs no
/// branch; a stencil applies its own boundary rule with `is_first` and `is_last`.
///
/// A `Margin` above 0 promises that the origin is that far from both ends of the last axis.
template <int Rank, int Width, int Margin = 0>
class GridPoint {
 public:
  static constexpr int width = Width;

  TENSPACE_INLINE GridPoint(const Vector<Index, Rank>& origin, const Vector<Index, Rank>& extents)
      : origin_(origin), extents_(extents) {}

  TENSPACE_INLINE GridPoint shifted(int axis, int by) const {
    GridPoint moved = *this;
    moved.shift_.entries[axis] += by;
    return moved;
  }

  TENSPACE_INLINE bool is_first(int axis) const {
    if (is_inside_margin(axis)) return false;
    return (!is_packed(axis) || lane() == 0) && index(axis) == 0;
  }

  TENSPACE_INLINE bool is_last(int axis) const {
    if (is_inside_margin(axis)) return false;
    return (!is_packed(axis) || lane() == Width - 1) && index(axis) + step(axis) == extents_[axis];
  }

  /// The index along `axis`; along a packed axis, that of the packet's first entry.
  TENSPACE_INLINE Index index(int axis) const {
    if (Margin > 0 && axis == last_axis) return origin_[axis] + shift_[axis];
    const int stride = step(axis);
    const int steps = (shift_[axis] - (is_packed(axis) ? lane() : 0)) / stride;
    const Index last = extents_[axis] - stride;
    Index at = origin_[axis];
    // Step by step, this is right for any extent, and neighbours share their common steps.
    for (int taken = 0; taken < steps; ++taken) at = at == last ? 0 : at + stride;
    for (int taken = 0; taken > steps; --taken) at = at == 0 ? last : at - stride;
    return at;
  }

  TENSPACE_INLINE int lane() const { return shift_[last_axis] & (step(last_axis) - 1); }

 private:
  static constexpr int last_axis = Rank - 1;

  TENSPACE_INLINE static bool is_packed(int axis) { return Width > 1 && axis == last_axis; }
  TENSPACE_INLINE static int step(int axis) { return is_packed(axis) ? Width : 1; }

  TENSPACE_INLINE bool is_inside_margin(int axis) const {
    return axis == last_axis && -Margin < shift_[axis] && shift_[axis] < Margin;
  }

  Vector<Index, Rank> origin_;
  Vector<Index, Rank> extents_;
  Vector<int, Rank> shift_{};
};

template <class T, int Width>
struct alignas(sizeof(T) * Width) Packet {
  Vector<T, Width> lanes;
};

/// Where an array's entries are, relative to its first.
template <int Rank, class Int>
struct Offsets {
  Vector<Int, Rank> strides;

  template <class P>
  TENSPACE_INLINE Int operator()(const P& point) const {
    return sum(point, std::make_integer_sequence<int, Rank - 1>{});
  }

 private:
  template <class P, int... Outer>
  TENSPACE_INLINE Int sum(const P& point, std::integer_sequence<int, Outer...> /*axes*/) const {
    const Int inner = point.index(Rank - 1) * (P::width == any_stride ? strides[Rank - 1] : 1);
    return (Int{0} + ... + (point.index(Outer) * strides[Outer])) + inner;
  }
};

/// An array as a kernel sees it.
template <class T, int Rank, class Int>
struct Accessor {
  using value_type = std::remove_const_t<T>;

  T* data;
  Offsets<Rank, Int> offset;

  template <class P>
  TENSPACE_INLINE value_type operator()(const P& point) const {
    if constexpr (P::width > 1) {
      const auto packet = *reinterpret_cast<const Packet<value_type, P::width>*>(data + offset(point));
      return packet.lanes[point.lane()];
    } else {
      return data[offset(point)];
    }
  }

  /// Stores member `K` of one value for each lane of the point.
  template <int K, class P, class Value, int Lanes>
  TENSPACE_INLINE void store(const P& point, const Vector<Value, Lanes>& values) const {
    if constexpr (Lanes > 1) {
      *reinterpret_cast<Packet<T, Lanes>*>(data + offset(point)) = {tabulate<Lanes>(
          [&](int lane) TENSPACE_FLAT { return convert<T>(member<K>(values[lane])); })};
    } else {
      data[offset(point)] = convert<T>(member<K>(values[0]));
    }
  }
};

}  // namespace tenspace::detail
