#pragma once

// Index arithmetic between a tile and the grid. The CPU kernel uses it too.

#include <tenspace/kernel/detail/gpu/tuning.hpp>
#include <tenspace/math/real.hpp>

#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

/// The half-open interval [begin, end).
struct Span {
  int begin;
  int end;

  TENSPACE_INLINE bool has(int index) const { return both(index >= begin, index < end); }
  TENSPACE_INLINE bool covers(const Span& other) const {
    return both(begin <= other.begin, end >= other.end);
  }
  TENSPACE_INLINE int size() const { return end - begin; }

  TENSPACE_INLINE Span within(const Span& other) const {
    return {math::maximum(begin, other.begin), math::minimum(end, other.end)};
  }
};

/// The position of one tile of a launch. A "place" is a tile-local index, counted from its corner.
class TilePlace {
  using Program = TileLayout;

 public:
  /// The tile with this index. Tiles adjacent in memory get consecutive indices, so their
  /// overlapping halos hit in the cache.
  template <Role Inner, Role Outer>
  TENSPACE_INLINE static TilePlace of(const Program& program, unsigned index) {
    TilePlace tile(program);
    tile.place<Inner>(index), tile.place<Outer>(index), tile.place<march>(index);
    tile.origin_[batch] = program.axes[batch].corner + index;
    return tile;
  }

  template <Role R>
  TENSPACE_INLINE Span kept() const {
    return {program_.axes[R].before, program_.axes[R].before + count_[R]};
  }

  template <Role R>
  TENSPACE_INLINE Span on_grid() const {
    const auto extent = static_cast<int>(program_.axes[R].extent - program_.axes[R].left_out);
    return {-folded_[R], extent - folded_[R]};
  }

  /// The kept places widened by `halo`, and clipped to a bounded axis.
  template <Role R>
  TENSPACE_INLINE Span needed(const Program::Halo& halo) const {
    const Span span{kept<R>().begin - halo.before[R], kept<R>().end + halo.after[R]};
    return program_.axes[R].ends == Program::Ends::bounded ? span.within(on_grid<R>()) : span;
  }

  template <Role R>
  TENSPACE_INLINE Span in(const Program::Box& box) const {
    return {box.begin[R] - folded_[R], box.end[R] - folded_[R]};
  }

  /// Whether these places do not wrap around the end of a periodic axis.
  template <Role R>
  TENSPACE_INLINE bool is_unwrapped(const Span& span) const {
    return program_.axes[R].ends != Program::Ends::periodic || on_grid<R>().covers(span);
  }

  template <Role R>
  TENSPACE_INLINE Index index(int place) const {
    return origin_[R] + place;
  }

  /// The grid index of a place, wrapped around if the axis is periodic.
  template <Role R>
  TENSPACE_INLINE Index wrapped_index(int place) const {
    const Program::Axis& axis = program_.axes[R];
    Index own = index<R>(place);
    if (axis.ends != Program::Ends::periodic) return own;
    TENSPACE_DO_NOT_UNROLL
    while (own < 0 || own >= axis.extent) own += own < 0 ? axis.extent : -axis.extent;
    return own;
  }

 private:
  TENSPACE_INLINE explicit TilePlace(const Program& program) : program_(program) {}

  template <Role R>
  TENSPACE_INLINE void place(unsigned& index) {
    const Program::Axis& axis = program_.axes[R];
    unsigned own = 0;
    if (axis.tiles > 1) {
      own = index % axis.tiles;
      index /= axis.tiles;
    }
    origin_[R] = axis.corner + Index{own} * axis.kept;
    count_[R] = own + 1 < static_cast<unsigned>(axis.tiles) ? axis.kept : axis.last_kept;
    folded_[R] = static_cast<int>(math::maximum(
        origin_[R] - axis.left_out, math::minimum(origin_[R], Index{Program::fold_start})));
  }

  const Program& program_;
  Vector<Index, 4> origin_{};
  Vector<int, 3> count_{};   // of the kept entries
  Vector<int, 3> folded_{};  // the origin in the boxes' folded coordinates
};

}  // namespace tenspace::detail::fusion
