#pragma once

// A formula (the kernel-side form of an expression template) is written once, as a function of a
// point. The launchers choose the type of the point, and with it the memory access pattern. After
// inlining, constant indices, offsets and lanes fold away and equal loads merge: that is all the
// tuning a formula needs.

#include <tenspace/core/shape.hpp>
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

/// A point on a CPU whose row runs along the last axis of every stencil, at least `margin` entries
/// from the ends of that axis.
struct StencilPoint : Point<1, Index, unit_stride> {
  int margin = 0;
};

/// A point at which stencils note how far they reach along their last axis.
struct ProbePoint : Point<1, Index, unit_stride> {
  int* reach;
};

/// A point on a GPU at which no near offset of any stencil leaves its array.
template <int Rank>
struct InnerPoint : Point<Rank, std::int32_t, any_stride> {};

template <class P>
inline constexpr bool is_inner_point = false;

template <int Rank>
inline constexpr bool is_inner_point<InnerPoint<Rank>> = true;

/// Whether `point` is an InnerPoint for the stencils of `field`.
template <class Field, class P>
TENSPACE_INLINE bool is_inner([[maybe_unused]] const Field& field,
                              [[maybe_unused]] const P& point) {
  if constexpr (requires { field.is_inner(point); }) {
    return field.is_inner(point);
  } else {
    return true;
  }
}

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

/// `field` with its arrays already read at `point`. nvcc moves no load across a branch, and a
/// division or a root has one.
template <class Field, class P>
TENSPACE_INLINE auto preloaded(const Field& field, [[maybe_unused]] const P& point) {
  if constexpr (requires { typename Field::reads_memory; }) {
    return field.preloaded(point);
  } else {
    return field;
  }
}

/// An array as a kernel sees it.
template <class T, int Rank, class Int>
struct Accessor {
  using value_type = std::remove_const_t<T>;
  using reads_memory = void;

  T* data;
  Offsets<Rank, Int> offset;

  template <class P>
  TENSPACE_INLINE value_type operator()(const P& point) const {
    if constexpr (P::width > 1) {
      return gpu::load_lane<P::width>(data + offset(point), point.lane());
    } else {
      return data[offset(point)];
    }
  }

  template <class P>
  TENSPACE_INLINE Uniform<value_type> preloaded(const P& point) const {
    return {(*this)(point)};
  }

  /// Stores member `K` of one value for each lane of a packet.
  template <int K, class P, class Value, int Lanes>
  TENSPACE_INLINE void store_packet(const P& point, const Vector<Value, Lanes>& values) const {
    *reinterpret_cast<Packet<T, Lanes>*>(data + offset(point)) = {tabulate<Lanes>(
        [&](int lane) TENSPACE_FLAT { return stored_as<T>(member<K>(values[lane])); })};
  }
};

}  // namespace tenspace::detail
