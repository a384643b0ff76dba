#include <tenspace/operators/resizing.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// `array` without what the negative margins cut off.
RawTensor cropped(RawTensor array, const std::vector<PadWidth>& margins) {
  for (int axis = 0; axis < array.shape.rank(); ++axis) {
    const Index before = std::max<Index>(-margins[axis].before, 0);
    const Index after = std::max<Index>(-margins[axis].after, 0);
    array = narrow(array, axis, before, array.shape[axis] - before - after);
  }
  return array;
}

/// Adds the entries from `begin` to `end` of the first axis, a margin, to those that they repeat.
/// Index 0 of the array without its margins is `origin`.
template <class T, class Exec>
void fold_margin(const Tensor<T, Exec>& lines, Index begin, Index end, Index origin, Index extent,
                 Pad pad) {
  const auto add = [&](Index from, Index count, Index to, Index step) {
    const auto source = lines(slice(from, from + count));
    const auto target =
        step > 0 ? lines(slice(to, to + count)) : flip(lines(slice(to - count + 1, to + 1)), 0);
    combine<T, Exec>("resizing", T(1), source, T(1), target, target);
  };
  const auto source_of = [&](Index index) {
    return origin + boundary_index(pad, extent, index - origin);
  };
  if (pad == Pad::edge || extent == 1) {  // all copy one entry, so sum them pairwise
    for (; end - begin > 1; end -= (end - begin) / 2) {
      add(end - (end - begin) / 2, (end - begin) / 2, begin, 1);
    }
  }
  for (Index count = 0; begin < end; begin += count) {
    const Index step = source_of(begin + 1) == source_of(begin) - 1 ? -1 : 1;
    count = 1;
    while (begin + count < end && source_of(begin + count) == source_of(begin) + step * count)
      ++count;
    add(begin, count, source_of(begin), step);
  }
}

}  // namespace

template <class T, class Exec>
void Extension<T, Exec>::extend(const Input<T, Exec>& x, const std::vector<PadWidth>& margins,
                                Pad pad, const Tensor<T, Exec>& out) {
  std::vector<PadWidth> added;
  for (const auto& [before, after] : margins) {
    added.push_back({std::max<Index>(before, 0), std::max<Index>(after, 0)});
  }
  out.assign(tenspace::pad(Input<T, Exec>(cropped(raw_of(x), margins)), added, pad));
}

template <class T, class Exec>
void Extension<T, Exec>::fold(const Tensor<T, Exec>& extended, const std::vector<PadWidth>& margins,
                              Pad pad, const Tensor<T, Exec>& out) {
  Tensor<T, Exec> rest = extended;
  for (int axis = 0; axis < out.rank(); ++axis) {
    const Index before = std::max<Index>(margins[axis].before, 0);
    const Index total = rest.shape()[axis];
    const Index extent = total - before - std::max<Index>(margins[axis].after, 0);
    if (pad != Pad::constant && extent > 0) {
      fold_margin(moveaxis(rest, axis, 0), 0, before, before, extent, pad);
      fold_margin(moveaxis(rest, axis, 0), before + extent, total, before, extent, pad);
    }
    rest = Tensor<T, Exec>(narrow(raw_of(rest), axis, before, extent));
  }
  if (rest.shape() != out.shape()) out.assign(0);
  Tensor<T, Exec>(cropped(raw_of(out), margins)).assign(rest);
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct Extension<T, Exec>;
#include "core/instantiate_for_scalars.inc"

std::vector<PadWidth> resizing_margins(const Shape& from, const Shape& to,
                                       const ResizingOptions& options) {
  const char* const call = "resizing";
  require_array_pad(call, options.pad);
  require_rank(call, from.rank(), to);
  if (!options.offset.empty() && std::ssize(options.offset) != from.rank()) {
    throw ShapeError(message(call, ": got ", options.offset.size(), " offsets for shape ", from));
  }
  std::vector<PadWidth> margins;
  for (int axis = 0; axis < from.rank(); ++axis) {
    const Index change = std::abs(to[axis] - from[axis]);
    const Index offset = options.offset.empty() ? change / 2 : options.offset[axis];
    require_within(call, "an offset", static_cast<double>(offset), 0, static_cast<double>(change));
    if (from[axis] == 0 && change > 0 && options.pad != Pad::constant) {
      throw ValueError(
          message(call, ": shape ", from, " has no entries to repeat; use Pad::constant"));
    }
    const Index sign = to[axis] < from[axis] ? -1 : 1;
    margins.push_back({sign * offset, sign * (change - offset)});
  }
  return margins;
}

}  // namespace tenspace::detail
