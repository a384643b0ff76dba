#include <tenspace/imaging/wavelet.hpp>

#include "imaging/spline_smoothing.hpp"

namespace tenspace::detail {
namespace {

constexpr const char* wavelet = "undecimated_wavelet";

/// H_j, on contiguous tensors whose last `rank` axes are an image.
template <class T, class Exec>
struct Smoother {
  using Addend = std::optional<Input<T, Exec>>;

  int rank;
  int scale;

  /// `out = factor H in + addend`. Two axes take one pass, and each further axis one more.
  void operator()(real_t<T> factor, Input<T, Exec> in, const Addend& addend,
                  const Tensor<T, Exec>& out) const {
    const Shape shape = in.shape();
    const Index step = Index{1} << scale;
    Index inner = rank > 2 ? shape[-2] * shape[-1] : 0;
    for (int axis = -3; axis >= -rank; inner *= shape[axis--]) {
      const auto smoothed = empty<T, Exec>(shape);
      pass<false>(1, in, nullptr, smoothed, {shape[axis], step}, {inner, 0});
      in = smoothed;
    }
    const SmoothedAxis rows{rank > 1 ? shape[-2] : 1, step};
    const SmoothedAxis columns{shape[-1], step};
    addend ? pass<true>(factor, in, addend->data(), out, rows, columns)
           : pass<false>(factor, in, nullptr, out, rows, columns);
  }

 private:
  template <bool HasAddend>
  static void pass(real_t<T> factor, const Input<T, Exec>& in, const T* addend,
                   const Tensor<T, Exec>& out, SmoothedAxis rows, SmoothedAxis columns) {
    const SplineSmoothing<T, HasAddend> filter{in.data(), addend, out.data(), factor};
    const auto launch = [&](const auto& kernel) {
      launch_tasks<Exec>(wavelet, kernel.tiles.count(out.size()), kernel.tiles.entries_of_tile(),
                         kernel);
    };
    if constexpr (is_host<Exec>) {
      launch(SmoothRows<T, HasAddend>{filter, rows, columns});
    } else if (out.size() < 1 << 30 && rows.extent < 1 << 26) {
      launch(SmoothColumns<T, HasAddend, std::int32_t>(filter, rows, columns));
    } else {
      launch(SmoothColumns<T, HasAddend, Index>(filter, rows, columns));
    }
  }
};

}  // namespace

Index wavelet_planes(const WaveletOptions& options) {
  require_within(wavelet, "scales", options.scales, 1, 32);
  require_within(wavelet, "skipped", options.skipped, 0,
                 options.scales - (options.keep_coarse ? 0 : 1));
  return options.scales - options.skipped + (options.keep_coarse ? 1 : 0);
}

template <class T, class Exec>
WaveletPlanes<T, Exec>::WaveletPlanes(const TensorSpace<T, Exec>& images,
                                      const WaveletOptions& options, WaveletFilter filter)
    : image_rank_(structure_of(images)->channel(wavelet).shape.rank()),
      options_(options),
      filter_(filter) {
  require_whole_spaces(wavelet, images);
}

template <class T, class Exec>
void WaveletPlanes<T, Exec>::multiply(const Input<T, Exec>& image,
                                      const Tensor<T, Exec>& planes) const {
  if (image.size() == 0) return;
  Input<T, Exec> fine = image;
  for (int scale = 0; scale < options_.scales; ++scale) {
    const Smoother<T, Exec> smooth{image_rank_, scale};
    const bool is_kept = scale == options_.scales - 1 && options_.keep_coarse;
    const auto coarse = is_kept ? planes(-1) : empty<T, Exec>(image.shape());
    smooth(1, fine, {}, coarse);
    if (scale >= options_.skipped) {
      const auto details = planes(scale - options_.skipped);
      filter_ == WaveletFilter::analysis ? smooth(-1, coarse, fine, details) : details.assign(fine);
    }
    fine = coarse;
  }
}

template <class T, class Exec>
void WaveletPlanes<T, Exec>::multiply_conj_transpose(const Input<T, Exec>& planes,
                                                     const Tensor<T, Exec>& image) const {
  if (image.size() == 0) return;
  Input<T, Exec> coarse =
      options_.keep_coarse ? planes(-1) : Input<T, Exec>(zeros<T, Exec>(image.shape()));
  for (int scale = options_.scales - 1; scale >= 0; --scale) {
    const Smoother<T, Exec> smooth{image_rank_, scale};
    std::optional<Input<T, Exec>> details;
    if (scale >= options_.skipped) details = planes(scale - options_.skipped);
    if (details && filter_ == WaveletFilter::analysis) {
      const auto rest = empty<T, Exec>(image.shape());
      smooth(-1, *details, coarse, rest);
      coarse = rest;
    }
    const auto fine = scale == 0 ? image : empty<T, Exec>(image.shape());
    smooth(1, coarse, details, fine);
    coarse = fine;
  }
}

#define TENSPACE_INSTANTIATE(T, Exec) template class WaveletPlanes<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
