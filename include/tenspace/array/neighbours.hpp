#pragma once

// Stencils: an operand for `map` that reads an array around each point.

#include <tenspace/array/boundary.hpp>
#include <tenspace/array/eval.hpp>

namespace tenspace {
namespace detail {

/// Offsets up to this size take no branch and no division.
inline constexpr int near_offset = 4;

struct PaddedAxis {
  Index extent;
  Index stride;
  Vector<Index, near_offset> before;  ///< the offsets that stand for indices -1, -2, ...
  Vector<Index, near_offset> after;   ///< and for `extent`, `extent + 1`, ...
};

PaddedAxis padded_axis(Pad pad, Index extent, Index stride);

template <class T, int Rank>
struct PaddedArray {
  Vector<PaddedAxis, Rank> axes;
  Pad pad;
  T outside;
  const T* entries = nullptr;
};

}  // namespace detail

/// The stencil accessor that `neighbours` passes to a functor: `u(-1, 0)` is the entry one row up.
/// It is valid during that call.
template <class T, int Rank>
class Neighbours {
 public:
  Neighbours() = default;

  template <class P>
  TENSPACE_INLINE Neighbours(const detail::PaddedArray<T, Rank>& array,
                             const Vector<Index, Rank>& here, [[maybe_unused]] const P& point)
      : array_(&array),
        here_(here),
        avoids_branches_(sizeof point.index(0) == sizeof(std::int32_t)) {
    if constexpr (std::is_same_v<P, detail::StencilPoint>) {
      avoids_branches_ = true;
      along_ = point.along;
      across_ = point.across;
    } else if constexpr (std::is_same_v<P, detail::ProbePoint>) {
      avoids_branches_ = true;
      reach_ = point.reach;
    } else if constexpr (requires { point.above; }) {
      rows_ = P::rows;
      above_ = point.above;
    }
  }

  template <std::integral... Offset>
    requires(sizeof...(Offset) == Rank)
  TENSPACE_INLINE T operator()(Offset... offset) const {
#ifdef __OPTIMIZE__
    if (avoids_branches_ && (is_near(static_cast<Index>(offset)) && ...)) {
      return read_near(std::make_integer_sequence<int, Rank>{}, static_cast<int>(offset)...);
    }
#endif
    return read_far({{static_cast<Index>(offset)...}});
  }

 private:
#ifdef __CUDA_ARCH__
  using Int = std::int32_t;
#else
  using Int = Index;
#endif

  TENSPACE_INLINE static bool is_near(Index offset) {
    return offset >= -detail::near_offset && offset <= detail::near_offset;
  }

  TENSPACE_INLINE static int size_of(int offset) { return offset < 0 ? -offset : offset; }

  template <int Axis>
  TENSPACE_INLINE void note_reach(int offset) const {
    int& reach = Axis == Rank - 1 ? reach_->along : reach_->across;
    reach = detail::math::maximum(reach, size_of(offset));
  }

  template <int Axis>
  TENSPACE_INLINE bool is_within_margin(int offset) const {
    const int margin = Axis == Rank - 1 ? along_ : across_;
    return margin > 0 && size_of(offset) <= margin;
  }

  template <int Axis>
  TENSPACE_INLINE bool is_known_inside(int offset) const {
    const bool is_in_column = Axis == Rank - 2 && offset <= above_ && above_ - offset < rows_;
    return offset == 0 || is_in_column || is_within_margin<Axis>(offset);
  }

  /// For constant offsets, all but a few selections fold away.
  template <int... Axis, class... Offset>
  TENSPACE_INLINE T read_near(std::integer_sequence<int, Axis...> /*axes*/,
                              Offset... offset) const {
    if (reach_ != nullptr) (note_reach<Axis>(offset), ...);
    if ((is_known_inside<Axis>(offset) && ...)) return array_->entries[(place<Axis>(offset) + ...)];
    const bool is_outside = ((beyond<Axis>(offset) >= 0) | ...);
    return detail::blend(is_outside & (array_->pad == Pad::constant), array_->outside,
                         array_->entries[(place<Axis>(offset) + ...)]);
  }

  /// How many entries lie between the end of the axis and the one at `offset`; negative inside.
  template <int Axis>
  TENSPACE_INLINE Int beyond(int offset) const {
    if (is_known_inside<Axis>(offset)) return -1;
    const Int index = static_cast<Int>(here_[Axis]) + offset;
    return offset < 0 ? -1 - index : index - static_cast<Int>(array_->axes[Axis].extent);
  }

  template <int Axis>
  TENSPACE_INLINE Int place(int offset) const {
    const detail::PaddedAxis& line = array_->axes[Axis];
    const Int index = static_cast<Int>(here_[Axis]) + offset;
    if (Axis == Rank - 1 && is_within_margin<Axis>(offset)) return index;
    const auto stride = Axis == Rank - 1 && rows_ > 0 ? 1 : static_cast<Int>(line.stride);
    const auto& wrapped = offset < 0 ? line.before : line.after;
    const int size = size_of(offset);
    const Int gap = beyond<Axis>(offset);
    Int own = index * stride;
    static_assert(detail::near_offset == 4);
    if (size > 0) own = detail::blend(gap == 0, static_cast<Int>(wrapped[0]), own);
    if (size > 1) own = detail::blend(gap == 1, static_cast<Int>(wrapped[1]), own);
    if (size > 2) own = detail::blend(gap == 2, static_cast<Int>(wrapped[2]), own);
    if (size > 3) own = detail::blend(gap == 3, static_cast<Int>(wrapped[3]), own);
    return own;
  }

  TENSPACE_HOT KOKKOS_FUNCTION T read_far(Vector<Index, Rank> offsets) const {
    Index total = 0;
    for (int axis = 0; axis < Rank; ++axis) {
      const detail::PaddedAxis& line = array_->axes[axis];
      Index index = here_[axis] + offsets[axis];
      if (index < 0 || index >= line.extent) {
        if (array_->pad == Pad::constant) return array_->outside;
        index = detail::boundary_index(array_->pad, line.extent, index);
      }
      total += index * line.stride;
    }
    return array_->entries[total];
  }

  const detail::PaddedArray<T, Rank>* array_;
  Vector<Index, Rank> here_;

  // What the kernel knows about its point while it is compiled. With a margin along the last
  // axis, or with rows, that axis has stride 1.
  bool avoids_branches_ = false;  ///< on a GPU in 32 bits, or along a CPU's row
  int along_ = 0;                 ///< a StencilPoint's margin, as is the next
  int across_ = 0;
  detail::StencilPoint* reach_ = nullptr;  ///< a ProbePoint's
  int rows_ = 0;                           ///< a ColumnPoint's, as is the next
  int above_ = 0;
};

namespace detail {

template <class T, int Rank, class Coordinate>
struct NeighbourField {
  PaddedArray<T, Rank> array;
  Vector<Coordinate, Rank> coordinates;

  template <class P>
  TENSPACE_INLINE Neighbours<T, Rank> operator()(const P& point) const {
    return {array, tabulate<Rank>([&](int axis) TENSPACE_FLAT { return index_along(axis, point); }),
            point};
  }

  template <class P>
  TENSPACE_INLINE Index index_along(int axis, const P& point) const {
    return coordinates[axis](point);
  }

  TENSPACE_INLINE Index index_along(int axis, const StencilPoint& point) const {
    return coordinates[axis].start + (axis == Rank - 1 ? point.index(0) : 0);
  }

  template <int Rows>
    requires(Rank <= 4)
  TENSPACE_INLINE Index index_along(int axis, const ColumnPoint<Rows>& point) const {
    return static_cast<int>(coordinates[axis].start) + point.index(4 - Rank + axis);
  }

  /// Whether its axes are the innermost of four loops, and its rows are contiguous.
  bool suits_columns() const {
    bool suits = Rank >= 2 && Rank <= 4 && array.axes[Rank - 1].stride == 1;
    for (int axis = 0; axis < Rank; ++axis) {
      for (int loop = 0; loop < 4; ++loop) {
        suits &= coordinates[axis].offset.strides[loop] == (loop == 4 - Rank + axis ? 1 : 0);
      }
    }
    return suits;
  }

  void narrow(StencilRow& row) const {
    const PaddedAxis& last = array.axes[Rank - 1];
    row.follows_last_axis &= last.stride == 1;
    repeat<Rank>([&](int axis) TENSPACE_FLAT {
      row.follows_last_axis &= coordinates[axis].offset.strides[0] == (axis == Rank - 1 ? 1 : 0);
    });
    repeat<Rank - 1>([&](int axis) TENSPACE_FLAT {
      const Index index = coordinates[axis].start;
      row.beside = std::min(row.beside, std::min(index, array.axes[axis].extent - 1 - index));
    });
    const Index start = coordinates[Rank - 1].start;
    row.before = std::min(row.before, start);
    row.end = std::min(row.end, last.extent - start);
  }
};

/// The leaf whose values are Neighbours.
template <class T, class Exec, int Rank>
struct Neighbourhoods : Viewable<Neighbourhoods<T, Exec, Rank>> {
  using value_type = Neighbours<T, Rank>;
  using execution_space = Exec;
  static constexpr int operand_count = 1 + Rank;
  static constexpr int widest_entry = sizeof(T);
  static constexpr int loaded_bytes = sizeof(T);
  static constexpr bool is_stencil = true;

  RawTensor array;
  PaddedArray<T, Rank> padded;
  std::array<RawTensor, Rank> coordinates;

  const Shape& shape() const { return array.shape; }
  static NoDomain domain() { return {}; }

  void collect(Operand*& next) const {
    *next++ = {&array, Use::anywhere};
    for (const RawTensor& layout : coordinates) *next++ = {&layout, Use::nowhere};
  }

  template <class Binder>
  auto bind(const Binder& binder) const {
    NeighbourField<T, Rank, decltype(binder.counter(array))> field{padded, {}};
    field.array.entries = binder.template table<T>(array);
    [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
      field.coordinates = {{binder.counter(coordinates[Axis])...}};
    }(std::make_integer_sequence<int, Rank>{});
    if constexpr (std::same_as<Binder, RowBinder>) {
      if (binder.stencils != nullptr) field.narrow(*binder.stencils);
    } else if constexpr (std::same_as<Binder, ColumnBinder>) {
      binder.suits_columns &= field.suits_columns();
    }
    return field;
  }
};

}  // namespace detail

/// The expression whose values read `x` at any offset from their index, with the boundary condition
/// `pad`. `outside` is the value of `Pad::constant`. Constant offsets of at most 4 are the fastest.
template <int Rank, Expression X, Scalar Value = value_t<X>>
auto neighbours(const X& x, Pad pad = Pad::constant, const Value& outside = {}) {
  using T = value_t<X>;
  detail::require_rank("neighbours", Rank, x.shape());
  detail::require_array_pad("neighbours", pad);
  detail::Neighbourhoods<T, detail::backend_t<X>, Rank> leaf{
      {},
      raw_of(detail::stored("neighbours", x)),
      {{}, pad, detail::number_to_store<T>("neighbours", outside)},
      {}};
  for (int axis = 0; axis < Rank; ++axis) {
    leaf.padded.axes[axis] = detail::padded_axis(pad, x.shape()[axis], leaf.array.strides[axis]);
    leaf.coordinates[axis] = detail::layout_along(x.shape(), axis);
  }
  return leaf;
}

}  // namespace tenspace
