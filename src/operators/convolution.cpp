#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/operators/convolution.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// Even, since FFTW is far slower on an odd number of real entries, and with only small factors.
bool is_fast_length(Index number) {
  if (number % 2 != 0) return false;
  for (const Index prime : {2, 3, 5, 7}) {
    while (number % prime == 0) number /= prime;
  }
  return number == 1;
}

struct DirectSumIfUnreliable {
  WeightedTaps taps;

  /// An FFT's error is a few ε of `bound`. Entries that are kept thus have over two right digits.
  template <class T>
  TENSPACE_INLINE T operator()(const T* entries, const T* weights, const Index* offsets,
                               Index position, const T& estimate, real_t<T> bound) const {
    constexpr auto margin = 1024 * math::epsilon<real_t<T>>;
    const real_t<T> size = math::absolute(estimate);
    return size > margin * bound && math::isfinite(size)
               ? estimate
               : taps(entries, weights, offsets, position);
  }
};

}  // namespace

std::vector<PadWidth> kernel_margins(const Shape& space, const Shape& kernel, Pad pad) {
  require_array_pad("convolution", pad);
  if (kernel.rank() != space.rank() || kernel.rank() == 0 || kernel.size() == 0 ||
      space.size() == 0) {
    throw ShapeError(message("convolution: a kernel of shape ", kernel, " does not suit shape ",
                             space,
                             "; both need entries, and the kernel no more axes than the space"));
  }
  std::vector<PadWidth> margins;
  for (const Index extent : kernel) margins.push_back({(extent - 1) / 2, extent / 2});
  return margins;
}

Shape with_margins(const Shape& shape, const std::vector<PadWidth>& margins) {
  std::vector<Index> extents;
  for (const auto& [before, after] : margins) {
    extents.push_back(before + shape[static_cast<int>(extents.size())] + after);
  }
  return Shape(extents);
}

std::vector<Index> kernel_offsets(const Shape& kernel, const Shape& shape) {
  const Strides strides = row_major_strides(shape);
  std::vector<Index> offsets{0};
  for (int axis = 0; axis < kernel.rank(); ++axis) {
    std::vector<Index> longer;
    for (const Index outer : offsets) {
      for (Index k = 0; k < kernel[axis]; ++k) longer.push_back(outer + k * strides[axis]);
    }
    offsets = std::move(longer);
  }
  return offsets;
}

FftnOptions transform_for(const Shape& kernel, const Shape& shape) {
  std::vector<int> axes;
  std::vector<Index> points;
  for (int axis = 0; axis < kernel.rank(); ++axis) {
    if (kernel[axis] == 1 && (axis < kernel.rank() - 1 || !axes.empty())) continue;
    Index length = shape[axis];
    while (kernel[axis] > 1 && !is_fast_length(length)) ++length;
    axes.push_back(axis);
    points.push_back(length);
  }
  return {.s = points, .axes = Axes(axes), .overwrite_input = true};
}

// Both costs are counted in multiply-adds (taps). Near the crossover, the direct sum's local
// rounding error is worth more than the time, so an FFT counts several times what it takes.
bool is_faster_by_fft(const Shape& space, const Shape& kernel) {
  constexpr double taps_per_butterfly = 4;
  constexpr double taps_to_start = 1e5;
  const auto direct = static_cast<double>(space.size()) * static_cast<double>(kernel.size());
  double entries = 1;
  double stages = 4;  // for the copies and the product
  for (int axis = 0; axis < space.rank(); ++axis) {
    const auto length = static_cast<double>(space[axis] + kernel[axis] - 1);
    entries *= length;
    if (kernel[axis] > 1) stages += std::log2(length);
  }
  return !is_small_kernel(kernel) && taps_to_start + taps_per_butterfly * entries * stages < direct;
}

RawTensor corner(RawTensor array, const Shape& shape) {
  for (int axis = 0; axis < shape.rank(); ++axis) array = narrow(array, axis, 0, shape[axis]);
  return array;
}

template <class T, class Exec>
void recompute_unreliable_entries(const Tensor<T, Exec>& x, const Tensor<T, Exec>& weights,
                                  const Tensor<Index, Exec>& offsets, const Tensor<T, Exec>& out) {
  const auto bound = eval(max(abs(x), all_axes) * sum(abs(weights), all_axes));
  store("convolution",
        pointwise("convolution", DirectSumIfUnreliable{{weights.size()}}, Table<T, Exec>{raw_of(x)},
                  Table<T, Exec>{raw_of(weights)}, Table<Index, Exec>{raw_of(offsets)},
                  Positions(corner(raw_of(x), out.shape())), out, bound),
        out);
}

#define TENSPACE_INSTANTIATE(T, Exec)                                             \
  template void recompute_unreliable_entries<T, Exec>(                            \
      const Tensor<T, Exec>&, const Tensor<T, Exec>&, const Tensor<Index, Exec>&, \
      const Tensor<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
