#pragma once

#include <tenspace/array/real_math.hpp>
#include <tenspace/backends/cuda.hpp>

#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

/// From `begin` up to `end`.
struct Span {
  int begin;
  int end;

  TENSPACE_INLINE bool has(int index) const { return both(index >= begin, index < end); }
  TENSPACE_INLINE int size() const { return end - begin; }

  TENSPACE_INLINE Span within(const Span& other) const {
    return {math::maximum(begin, other.begin), math::minimum(end, other.end)};
  }
};

/// Where one tile of a launch lies. Places count from its corner.
class TilePlace {
  using Program = TileProgram;

 public:
  /// Neighbours in memory get neighbouring indices, so that they share their halos in a cache.
  template <Role Inner, Role Outer>
  TENSPACE_INLINE static TilePlace of(const Program& program, unsigned index) {
    TilePlace tile(program);
    tile.place<Inner>(index), tile.place<Outer>(index), tile.place<march>(index);
    tile.origin_[batch] = program.axes[batch].begin + index;
    return tile;
  }

  template <Role R>
  TENSPACE_INLINE Span kept() const {
    return {program_.axes[R].before, program_.axes[R].before + count_[R]};
  }

  template <Role R>
  TENSPACE_INLINE Span on_grid() const {
    const auto extent = static_cast<int>(math::minimum<Index>(program_.axes[R].extent, Program::folded_extent));
    return {-folded_[R], extent - folded_[R]};
  }

  /// The places within a halo that exist.
  template <Role R>
  TENSPACE_INLINE Span needed(const Program::Halo& halo) const {
    const Span span{kept<R>().begin - halo.before[R], kept<R>().end + halo.after[R]};
    return program_.axes[R].ends == Program::Ends::bounded ? span.within(on_grid<R>()) : span;
  }

  template <Role R>
  TENSPACE_INLINE Span in(const Program::Box& box) const {
    return {box.begin[R] - folded_[R], box.end[R] - folded_[R]};
  }

  /// Whether a load finds these places side by side in memory.
  template <Role R>
  TENSPACE_INLINE bool is_straight(const Span& span) const {
    return program_.axes[R].ends != Program::Ends::periodic || span.within(on_grid<R>()).size() == span.size();
  }

  template <class Real>
  TENSPACE_INLINE Real* address(const Program::Port& port, int row, int column, int slice) const {
    return at<Real>(port, origin_[along] + row, origin_[across] + column, origin_[march] + slice);
  }

  /// The same for places that may lie beyond the end of a periodic axis.
  template <class Real>
  TENSPACE_INLINE Real* wrapped_address(const Program::Port& port, int row, int column, int slice) const {
    return at<Real>(port, index_at<along>(row), index_at<across>(column), index_at<march>(slice));
  }

 private:
  TENSPACE_INLINE explicit TilePlace(const Program& program) : program_(program) {}

  template <Role R>
  TENSPACE_INLINE void place(unsigned& index) {
    const Program::Axis& axis = program_.axes[R];
    const unsigned rest = axis.tiles == 1 ? index : index / axis.tiles;
    const Index first = axis.begin + Index{index - rest * axis.tiles} * axis.kept;
    index = rest;
    origin_[R] = first - axis.before;
    count_[R] = static_cast<int>(math::minimum<Index>(axis.kept, axis.end - first));
    const Index left_out = math::maximum<Index>(axis.extent - Program::folded_extent, 0);
    folded_[R] = static_cast<int>(math::maximum(origin_[R] - left_out, math::minimum<Index>(origin_[R], Program::fold_start)));
  }

  template <Role R>
  TENSPACE_INLINE Index index_at(int place) const {
    const Program::Axis& axis = program_.axes[R];
    Index index = origin_[R] + place;
    if (axis.ends != Program::Ends::periodic) return index;
    TENSPACE_DO_NOT_UNROLL
    while (index < 0 || index >= axis.extent) index += index < 0 ? axis.extent : -axis.extent;
    return index;
  }

  template <class Real>
  TENSPACE_INLINE Real* at(const Program::Port& port, Index row, Index column, Index slice) const {
    const Index entry = row * port.strides[along] + column * port.strides[across] + slice * port.strides[march] +
                        origin_[batch] * port.strides[batch];
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a slab does not hold the grid's origin
    return reinterpret_cast<Real*>(port.origin + entry * sizeof(Real));
  }

  const Program& program_;
  Vector<Index, 4> origin_{};
  Vector<int, 3> count_{};   // of the kept entries
  Vector<int, 3> folded_{};  // the origin, as boxes count
};

}  // namespace tenspace::detail::fusion
