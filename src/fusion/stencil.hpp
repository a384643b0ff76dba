#pragma once

// Stencils: local linear maps on a grid, as lists of taps. Axes count from the last, so one stencil
// serves an image and any stack of images. A boundary condition adds a few taps, whose boxes cover
// only the entries near a face.

#include <array>
#include <limits>
#include <vector>

#include <tenspace/array/boundary.hpp>

#include "fusion/tile_program.hpp"

namespace tenspace::detail::fusion {

/// The longest shift of a tap, and the most axes along which one may shift or end.
inline constexpr int max_shift = 8;
inline constexpr int max_shifted_axes = 3;

/// Along one axis, an index i in [begin, end) reads index i + shift, and any other gets 0. An
/// unbounded Offset applies everywhere, and wraps around periodically.
struct Offset {
  static constexpr Index endless = std::numeric_limits<Index>::max();

  int axis = 0;
  int shift = 0;
  Index begin = 0;
  Index end = endless;

  bool is_bounded() const { return end != endless; }
  bool operator==(const Offset&) const = default;
};

/// Where a value is read, with an Offset for each axis that has one. By default at its own point.
class Neighbour {
 public:
  /// Returns a copy with one more Offset, on an axis of this extent.
  Neighbour with(Offset offset, Index extent) const;

  Neighbour transposed() const;

  /// The point itself, in the same box.
  Neighbour unshifted() const;

  bool is_nowhere() const;
  bool is_own_point() const { return count_ == 0; }
  const Offset* begin() const { return offsets_.data(); }
  const Offset* end() const { return offsets_.data() + count_; }
  bool operator==(const Neighbour&) const = default;

 private:
  std::array<Offset, max_shifted_axes> offsets_{};
  int count_ = 0;
};

/// The Offsets that together read index i + `shift` for every i, with `pad` beyond the ends.
std::vector<Offset> padded_offsets(int axis, int shift, Index extent, Pad pad);

class Stencil {
 public:
  struct Tap {
    double coefficient;
    TapKind kind;
    Neighbour first;
    Neighbour second;
  };

  void add(double coefficient, const Neighbour& at);
  void add_difference(double coefficient, const Neighbour& at, const Neighbour& minus);

  /// Adds the entry `shifts` away along the last axes of `shape`, with `pad` beyond its faces.
  void add_padded(double coefficient, const Shape& shape, std::span<const int> shifts, Pad pad);

  Stencil transposed() const;

  /// How many of the last axes the stencil involves.
  int rank() const;

  const std::vector<Tap>& taps() const { return taps_; }

 private:
  std::vector<Tap> taps_;
};

}  // namespace tenspace::detail::fusion
