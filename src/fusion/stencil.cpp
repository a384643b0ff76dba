#include "fusion/stencil.hpp"

#include <algorithm>

namespace tenspace::detail::fusion {

Neighbour Neighbour::with(Offset offset, Index extent) const {
  Neighbour longer = *this;
  if (offset.shift == 0 && offset.begin == 0 && offset.end >= extent) return longer;
  longer.offsets_.at(longer.count_++) = offset;
  return longer;
}

Neighbour Neighbour::transposed() const {
  Neighbour back = *this;
  for (Offset& offset : back.offsets_) {
    if (offset.is_bounded()) offset.begin += offset.shift, offset.end += offset.shift;
    offset.shift = -offset.shift;
  }
  return back;
}

Neighbour Neighbour::unshifted() const {
  Neighbour own;
  for (const Offset& offset : *this)
    own = own.with({offset.axis, 0, offset.begin, offset.end}, Offset::endless);
  return own;
}

bool Neighbour::is_nowhere() const {
  return std::any_of(begin(), end(),
                     [](const Offset& offset) { return offset.end <= offset.begin; });
}

std::vector<Offset> padded_offsets(int axis, int shift, Index extent, Pad pad) {
  if (extent == 0) return {};
  if (pad == Pad::periodic) return {{axis, static_cast<int>(shift % extent)}};
  const Index begin = std::clamp<Index>(-shift, 0, extent);
  const Index end = std::clamp<Index>(extent - shift, 0, extent);
  std::vector<Offset> offsets;
  if (begin < end) offsets.push_back({axis, shift, begin, end});
  if (pad == Pad::constant) return offsets;
  for (Index index = shift < 0 ? 0 : end; index < (shift < 0 ? begin : extent); ++index) {
    const Index source = boundary_index(pad, extent, index + shift);
    offsets.push_back({axis, static_cast<int>(source - index), index, index + 1});
  }
  return offsets;
}

void Stencil::add(double coefficient, const Neighbour& at) {
  if (coefficient == 0 || at.is_nowhere()) return;
  const auto twin = std::ranges::find_if(
      taps_, [&](const Tap& tap) { return tap.kind == TapKind::single && tap.first == at; });
  if (twin == taps_.end()) return taps_.push_back({coefficient, TapKind::single, at, at});
  twin->coefficient += coefficient;
}

void Stencil::add_difference(double coefficient, const Neighbour& at, const Neighbour& minus) {
  if (at.is_nowhere()) return add(-coefficient, minus);
  if (minus.is_nowhere()) return add(coefficient, at);
  if (coefficient != 0 && at != minus)
    taps_.push_back({coefficient, TapKind::difference, at, minus});
}

void Stencil::add_padded(double coefficient, const Shape& shape, std::span<const int> shifts,
                         Pad pad) {
  std::vector<Neighbour> pieces(1);
  for (int axis = 0; axis < std::ssize(shifts); ++axis) {
    const Index extent = shape[-1 - axis];
    std::vector<Neighbour> finer;
    for (const Offset& offset :
         padded_offsets(axis, shifts[shifts.size() - 1 - axis], extent, pad)) {
      for (const Neighbour& piece : pieces) finer.push_back(piece.with(offset, extent));
    }
    pieces = std::move(finer);
  }
  for (const Neighbour& piece : pieces) add(coefficient, piece);
}

Stencil Stencil::transposed() const {
  Stencil back = *this;
  for (Tap& tap : back.taps_)
    tap.first = tap.first.transposed(), tap.second = tap.second.transposed();
  return back;
}

int Stencil::rank() const {
  int rank = 0;
  for (const Tap& tap : taps_) {
    for (const Offset& offset : tap.first) rank = std::max(rank, offset.axis + 1);
    for (const Offset& offset : tap.second) rank = std::max(rank, offset.axis + 1);
  }
  return rank;
}

}  // namespace tenspace::detail::fusion
