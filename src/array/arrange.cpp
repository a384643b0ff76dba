// concatenate, stack, pad, tile and roll, each as a few block copies.

#include <tenspace/array/arrange.hpp>
#include <tenspace/array/neighbours.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// Fills the padding of one axis of `array`, whose entries from `first` to `end - 1` are set.
template <class Exec>
class PadFiller {
 public:
  PadFiller(RawTensor array, int axis, Index first, Index end)
      : array_(std::move(array)), axis_(axis), first_(first), end_(end) {}

  void fill(Pad pad, const void* value) {
    const Index extent = end_ - first_;
    const Index period = period_of(pad, extent);
    for (int side = 0; side < 2; ++side) {
      if (pad == Pad::constant) {
        fill_entries<Exec>("pad", value, block(end_, room()));
      } else if (pad == Pad::edge) {
        append(block(end_ - 1, 1), room());
      } else {
        const Index mirrored = std::min(room(), std::max<Index>(period - (end_ - first_), 0));
        const Index skipped = pad == Pad::reflect ? 1 : 0;
        append(flip(block(end_ - skipped - mirrored, mirrored), axis_), mirrored);
        while (room() > 0) {  // whole periods, so that each copy doubles what is there
          const Index known = (end_ - first_) / period * period;
          append(block(end_ - known, std::min(known, room())), std::min(known, room()));
        }
      }
      flip_sides(extent);
    }
  }

 private:
  Index room() const { return array_.shape[axis_] - end_; }
  RawTensor block(Index start, Index count) const { return narrow(array_, axis_, start, count); }

  void append(const RawTensor& values, Index count) {
    if (count > 0) copy_entries<Exec>("pad", values, block(end_, count));
    end_ += count;
  }

  /// Flips the axis, so that the other side's padding follows the original `extent` entries.
  void flip_sides(Index extent) {
    array_ = flip(array_, axis_);
    end_ = array_.shape[axis_] - first_;
    first_ = end_ - extent;
  }

  RawTensor array_;
  int axis_;
  Index first_;
  Index end_;
};

template <class Exec>
void roll_into(const RawTensor& from, const RawTensor& to, const Strides& shifts, int axis) {
  if (axis == from.shape.rank()) return copy_entries<Exec>("roll", from, to);
  const Index shift = shifts[axis];
  const Index rest = from.shape[axis] - shift;
  roll_into<Exec>(narrow(from, axis, 0, rest), narrow(to, axis, shift, rest), shifts, axis + 1);
  if (shift > 0) {
    roll_into<Exec>(narrow(from, axis, rest, shift), narrow(to, axis, 0, shift), shifts, axis + 1);
  }
}

Index checked_sum(const char* call, Index a, Index b) {
  Index sum = 0;
  if (__builtin_add_overflow(a, b, &sum))
    throw ShapeError(message(call, ": the result is too large"));
  return sum;
}

}  // namespace

template <class Exec>
Joined allocate_joined(Join how, const std::vector<Shape>& parts, int given_axis, int entry_bytes) {
  const bool stacks = how == Join::stack;
  const char* call = stacks ? "stack" : "concatenate";
  if (parts.empty()) throw ValueError(message(call, ": needs at least one array"));
  const Shape first = stacks ? expand_dims(layout_of(parts[0], {}), given_axis).shape : parts[0];
  const int axis = resolve_axis(first, given_axis);

  std::vector<Index> starts{0};
  for (const Shape& part : parts) {
    const bool fits =
        stacks ? part == parts[0]
               : part.rank() == first.rank() && with_extent(part, axis, first[axis]) == first;
    if (!fits) {
      throw ShapeError(message(call, ": shapes ", parts[0], " and ", part,
                               " do not fit together along axis ", axis));
    }
    starts.push_back(checked_sum(call, starts.back(), stacks ? 1 : part[axis]));
  }

  Joined room{allocate<Exec>(with_extent(first, axis, starts.back()), entry_bytes), {}};
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const RawTensor part = narrow(room.whole, axis, starts[k], starts[k + 1] - starts[k]);
    room.parts.push_back(stacks ? squeeze(part, axis) : part);
  }
  return room;
}

void require_array_pad(const char* call, Pad pad) {
  if (pad > Pad::periodic) {
    throw ValueError(message(call, ": takes Pad::constant, edge, symmetric, reflect or periodic; ",
                             "the other modes are for finite differences"));
  }
}

PaddedAxis padded_axis(Pad pad, Index extent, Index stride) {
  PaddedAxis axis{extent, stride, {}, {}};
  for (int k = 0; k < near_offset && pad != Pad::constant && extent > 0; ++k) {
    axis.before[k] = boundary_index(pad, extent, -1 - k) * stride;
    axis.after[k] = boundary_index(pad, extent, extent + k) * stride;
  }
  return axis;
}

template <class Exec>
RawTensor padded(const RawTensor& array, std::vector<PadWidth> widths, Pad pad, const void* value) {
  require_array_pad("pad", pad);
  const int rank = array.shape.rank();
  if (widths.size() == 1) widths.assign(rank, PadWidth(widths[0]));
  if (static_cast<int>(widths.size()) != rank) {
    throw ShapeError(
        message("pad: shape ", array.shape, " cannot take ", widths.size(), " pairs of widths"));
  }
  std::vector<Index> extents;
  for (int axis = 0; axis < rank; ++axis) {
    const auto [before, after] = widths[axis];
    if (before < 0 || after < 0) {
      throw ValueError(message("pad: the widths (", before, ", ", after, ") must not be negative"));
    }
    extents.push_back(checked_sum("pad", array.shape[axis], checked_sum("pad", before, after)));
    if (pad != Pad::constant && array.shape[axis] == 0 && extents.back() > 0) {
      throw ValueError(message("pad: axis ", axis, " of shape ", array.shape,
                               " has no entries to repeat; use Pad::constant"));
    }
  }

  RawTensor result = allocate<Exec>(Shape(extents), array.entry_bytes);
  // The part of the result that is padded along the axes from `first_padded` on.
  const auto stage = [&](int first_padded) {
    RawTensor part = result;
    for (int axis = 0; axis < first_padded; ++axis) {
      part = narrow(part, axis, widths[axis].before, array.shape[axis]);
    }
    return part;
  };
  copy_entries<Exec>("pad", array, stage(rank));
  for (int axis = rank - 1; axis >= 0 && result.shape.size() > 0; --axis) {
    const Index first = widths[axis].before;
    PadFiller<Exec>(stage(axis), axis, first, first + array.shape[axis]).fill(pad, value);
  }
  return result;
}

template <class Exec>
RawTensor tiled(const RawTensor& array, const Shape& repeats) {
  const int rank = std::max(array.shape.rank(), repeats.rank());
  const auto widened = [&](const Shape& shape) {
    return concatenate(Shape(std::vector<Index>(rank - shape.rank(), 1)), shape);
  };
  RawTensor first = reshape(array, widened(array.shape));
  std::vector<PadWidth> widths;
  for (int axis = 0; axis < rank; ++axis) {
    const Index extent = Shape{first.shape[axis], widened(repeats)[axis]}.size();
    if (extent == 0) first = narrow(first, axis, 0, 0);
    widths.push_back({0, extent - first.shape[axis]});
  }
  return padded<Exec>(first, widths, Pad::periodic, nullptr);
}

template <class Exec>
RawTensor rolled(const RawTensor& array, const std::vector<Index>& shifts, const Axes& axes) {
  const std::vector<int> listed = resolve_axes("roll", axes, array.shape.rank());
  if (shifts.size() != 1 && shifts.size() != listed.size()) {
    throw ShapeError(message("roll: got ", shifts.size(), " shifts for ", listed.size(), " axes"));
  }
  RawTensor result = allocate<Exec>(array.shape, array.entry_bytes);
  if (array.shape.size() == 0) return result;
  Strides forward{};
  for (std::size_t k = 0; k < listed.size(); ++k) {
    forward[listed[k]] =
        boundary_index(Pad::periodic, array.shape[listed[k]], shifts[k % shifts.size()]);
  }
  roll_into<Exec>(array, result, forward, 0);
  return result;
}

#define TENSPACE_INSTANTIATE(Exec)                                                            \
  template Joined allocate_joined<Exec>(Join, const std::vector<Shape>&, int, int);           \
  template RawTensor padded<Exec>(const RawTensor&, std::vector<PadWidth>, Pad, const void*); \
  template RawTensor tiled<Exec>(const RawTensor&, const Shape&);                             \
  template RawTensor rolled<Exec>(const RawTensor&, const std::vector<Index>&, const Axes&);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
