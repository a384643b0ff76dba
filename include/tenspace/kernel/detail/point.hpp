#pragma once

// A formula (the kernel-side form of an expression template) is written once, as a function of a
// point. The launchers choose the type of the point, and with it the memory access pattern. After
// inlining, constant indices, offsets and lanes fold away and equal loads merge: that is all the
// tuning a formula needs.

#include <tenspace/core/shape.hpp>
#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/kernel/detail/gpu/tuning.hpp>
#include <tenspace/kernel/values.hpp>

namespace tenspace::detail {

/// The `Width` of a point says what is known of the last axis's stride in every array. Above 1, it
/// is also aligned for packets: vectorised loads and stores of that many entries.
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

/// The point at `column` of a row, as the CPU's loops visit them.
template <int Width>
TENSPACE_INLINE Point<1, Index, Width> in_row(Index column) {
  return {{{column}}};
}

/// A point on a CPU whose row runs along the last axis of every stencil. It has a margin `along`
/// that axis, and one `across` all others, to their ends.
struct StencilPoint : Point<1, Index, unit_stride> {
  int along = 0;
  int across = 0;
};

/// A point at which stencils widen the margins of `reach` to their offsets.
struct ProbePoint : Point<1, Index, unit_stride> {
  StencilPoint* reach;
};

/// A point on a GPU in a column of `Rows`, `above` rows above the last, which is at `origin`. Its
/// loops are the axes of every stencil, whose rows are contiguous.
template <int Rows>
struct ColumnPoint {
  static constexpr int width = any_stride;
  static constexpr int rows = Rows;

  Vector<std::int32_t, 4> origin;
  int above;

  TENSPACE_INLINE std::int32_t index(int axis) const {
    return origin[axis] - (axis == 2 ? above : 0);
  }
  TENSPACE_INLINE static int lane() { return 0; }
};

/// A stretch of a CPU's row. Preloading at it only has the cache fetch each array's entries some
/// way further on.
template <int Count>
struct PrefetchPoint : Point<1, Index, unit_stride> {};

/// A lane of a packet in arrays that are each aligned, or else broadcast along the last axis.
template <int Rank, int Width>
struct BroadcastPoint : Point<Rank, std::int32_t, Width> {
  using allows_broadcasts = void;
};

/// A point that has one offset in all arrays, since they have the same strides.
template <int Rank, class Int>
struct CommonPoint : Point<Rank, Int, any_stride> {
  Int offset;
};

template <class T, int Width>
struct alignas(sizeof(T) * Width) Packet {
  Vector<T, Width> lanes;
};

/// Where an array's entries are, relative to its first.
template <int Rank, class Int>
struct Offsets {
  Vector<Int, Rank> strides;

  /// The offset in an array that is read at the point, and so has the last stride that the point
  /// promises.
  template <class P>
  TENSPACE_INLINE Int operator()(const P& point) const {
    if constexpr (std::is_same_v<P, CommonPoint<Rank, Int>>) {
      return point.offset;
    } else if constexpr (requires { point.above; }) {
      return (*this)(Point<Rank, Int, any_stride>{point.origin}) - point.above * strides[2];
    } else if constexpr (requires { typename P::allows_broadcasts; }) {
      return of_row(point) + point.index(Rank - 1) * strides[Rank - 1];
    } else if constexpr (Rank == 1 && P::width != any_stride) {
      return point.origin.entries[0];  // spelled out for unoptimised builds
    } else {
      return of_row(point) +
             point.index(Rank - 1) * (P::width == any_stride ? strides[Rank - 1] : 1);
    }
  }

  /// The offset in any array, including the point's lane.
  template <class P>
  TENSPACE_INLINE Int exact(const P& point) const {
    return of_row(point) + (point.index(Rank - 1) + point.lane()) * strides[Rank - 1];
  }

 private:
  template <class P>
  TENSPACE_INLINE Int of_row(const P& point) const {
    Int offset = 0;
    if constexpr (Rank > 1) {
      repeat<Rank - 1>([&](int axis)
                           TENSPACE_FLAT { offset += point.index(axis) * strides[axis]; });
    }
    return offset;
  }
};

/// Each point's offset in an array that is not read.
template <int Rank, class Int>
struct Counter {
  Index start;
  Offsets<Rank, Int> offset;

  template <class P>
  TENSPACE_INLINE Index operator()(const P& point) const {
    return start + offset.exact(point);
  }
};

/// A number, the same at every point.
template <class T>
struct Uniform {
  T value;

  template <class P>
  TENSPACE_INLINE T operator()(const P& /*point*/) const {
    return value;
  }
};

/// The entries of a packet, in registers.
template <class T, int Width>
struct HeldPacket {
  Vector<T, Width> lanes;

  template <class P>
  TENSPACE_INLINE T operator()(const P& point) const {
    return lanes[point.lane()];
  }
};

/// `field` with its arrays already read at `point`, or in all of its packet. nvcc moves no load
/// across a branch or a call, and a division or a root has one.
template <class Field, class P>
TENSPACE_INLINE auto preloaded(const Field& field, [[maybe_unused]] const P& point) {
  if constexpr (requires { typename Field::reads_memory; }) {
    return field.preloaded(point);
  } else {
    return field;
  }
}

/// The values of `formula` in `Count` packets, one after another. All loads come first.
template <int Count, class Formula, class PacketAt>
TENSPACE_INLINE auto values_of_packets(const Formula& formula, const PacketAt& packet_at) {
  constexpr int width = decltype(packet_at(0))::width;
  const auto loaded =
      tabulate<Count>([&](int k) TENSPACE_FLAT { return preloaded(formula, packet_at(k)); });
  return tabulate<Count * width>([&](int k) TENSPACE_FLAT {
    auto point = packet_at(k / width);
    point.packet_lane = k % width;
    return loaded[k / width](point);
  });
}

/// An array as a kernel sees it.
template <class T, int Rank, class Int>
struct Accessor {
  using value_type = std::remove_const_t<T>;
  using reads_memory = void;

  T* data;
  Offsets<Rank, Int> offset;

  /// Packets are read only through `preloaded`.
  template <class P>
    requires(P::width <= 1)
  TENSPACE_INLINE value_type operator()(const P& point) const {
    if constexpr (std::same_as<value_type, bool>) {  // g++ 12 seldom vectorises a load of bool
      return reinterpret_cast<const unsigned char*>(data)[offset(point)] != 0;
    } else {
      return data[offset(point)];
    }
  }

  template <class P>
    requires(P::width <= 1)
  TENSPACE_INLINE Uniform<value_type> preloaded(const P& point) const {
    return {(*this)(point)};
  }

  template <class P>
    requires(P::width > 1)
  TENSPACE_INLINE HeldPacket<value_type, P::width> preloaded(const P& point) const {
    const T* const first = data + offset(point);
    if constexpr (requires { typename P::allows_broadcasts; }) {
      if (offset.strides[Rank - 1] == 0) {
        return {tabulate<P::width>([&](int /*lane*/) TENSPACE_FLAT { return *first; })};
      }
    }
    return {tabulate<P::width>(
        [&](int lane) TENSPACE_FLAT { return gpu::load_lane<P::width>(first, lane); })};
  }

  template <int Count>
  TENSPACE_INLINE Accessor preloaded([[maybe_unused]] const PrefetchPoint<Count>& point) const {
    TENSPACE_ON_HOST(host::prefetch_ahead<Count * sizeof(T)>(data + offset(point));)
    return *this;
  }

  /// Stores member `K` of one value for each lane of a packet.
  template <int K, class P, class Value, int Lanes>
  TENSPACE_INLINE void store_packet(const P& point, const Vector<Value, Lanes>& values) const {
    *reinterpret_cast<Packet<T, Lanes>*>(data + offset(point)) = {tabulate<Lanes>(
        [&](int lane) TENSPACE_FLAT { return stored_as<T>(member<K>(values[lane])); })};
  }
};

}  // namespace tenspace::detail
