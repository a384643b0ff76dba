#include <tenspace/imaging/orthogonal_wavelet.hpp>

#include "core/message.hpp"
#include "imaging/wavelet_filters.hpp"
#include "kernel/tasks.hpp"

namespace tenspace::detail {
namespace {

/// One level along the middle axis of (outer, extent, inner). A task is two entries of a line. Of
/// an odd extent, the last entry joins the coarse ones as it is, which keeps the matrix orthogonal.
template <class T, bool IsInverse>
struct FilterBank {
  Vector<real_t<T>, 2 * most_vanishing_moments> taps;
  int length;
  Index extent;
  Index inner;
  const T* in;
  T* out;

  TENSPACE_INLINE void operator()(Index task) const {
    const Index pairs = extent / 2;
    const Index coarse = extent - pairs;
    const Index column = take_index(task, inner);
    const Index k = take_index(task, coarse);
    const T* const from = in + task * extent * inner + column;
    T* const to = out + task * extent * inner + column;
    if (k == pairs) {
      to[(IsInverse ? 2 * k : k) * inner] = from[(IsInverse ? k : 2 * k) * inner];
    } else if constexpr (IsInverse) {
      to[2 * k * inner] = synthesised(from, 2 * k);
      to[(2 * k + 1) * inner] = synthesised(from, 2 * k + 1);
    } else {
      T low = 0;
      T high = 0;
      Index place = wrapped(2 * k + 1 - length / 2, 2 * pairs);
      for (int j = 0; j < length; ++j, place = place + 1 < 2 * pairs ? place + 1 : 0)
        low += taps[j] * from[place * inner], high += mirrored(j) * from[place * inner];
      to[k * inner] = low, to[(coarse + k) * inner] = high;
    }
  }

  TENSPACE_INLINE T synthesised(const T* from, Index entry) const {
    const Index pairs = extent / 2;
    const Index reach = entry + length / 2 - 1;
    T sum = 0;
    Index place = wrapped(reach / 2, pairs);
    for (auto j = static_cast<int>(reach % 2); j < length;
         j += 2, place = (place > 0 ? place : pairs) - 1)
      sum += taps[j] * from[place * inner] + mirrored(j) * from[(extent - pairs + place) * inner];
    return sum;
  }

  /// The high-pass filter.
  TENSPACE_INLINE real_t<T> mirrored(int j) const {
    return j % 2 == 0 ? taps[length - 1 - j] : -taps[length - 1 - j];
  }

  TENSPACE_INLINE static Index wrapped(Index place, Index period) {
    return place >= 0 && place < period ? place : (place % period + period) % period;
  }
};

}  // namespace

template <class T, class Exec>
WaveletCascade<T, Exec>::WaveletCascade(const TensorSpace<T, Exec>& space, std::string_view name,
                                        const OrthogonalWaveletOptions& options)
    : low_pass_(scaling_filter(name)) {
  const char* const call = "orthogonal_wavelet";
  require_whole_spaces(call, space);
  const Shape& shape = space.shape();
  for (int axis = shape.rank() - structure_of(space)->channel(call).shape.rank();
       axis < shape.rank(); ++axis) {
    if (shape[axis] > 1) axes_.push_back(axis);
  }
  if (options.axes) axes_ = resolve_axes(call, *options.axes, shape.rank());
  Index shortest = axes_.empty() ? 0 : shape[axes_[0]];
  for (const int axis : axes_) shortest = std::min(shortest, shape[axis]);
  const auto filters = static_cast<std::uint64_t>(shortest / (std::ssize(low_pass_) - 1));
  levels_ = options.levels.value_or(std::max(static_cast<int>(std::bit_width(filters)) - 1, 1));
  require_within(call, "levels", levels_, 1, 62);
}

/// It reads and writes only the coarse corner of the level before.
template <class T, class Exec>
template <bool IsInverse>
void WaveletCascade<T, Exec>::run_level(int level, const Input<T, Exec>& from,
                                        const Tensor<T, Exec>& to) const {
  std::vector<Subscript> corner(to.rank(), whole);
  for (const int axis : axes_)
    corner[axis] = slice(0, divide_up(to.shape()[axis], Index{1} << level));
  const Subscripted part = resolve(to.shape(), std::span<const Subscript>(corner));
  const Tensor<T, Exec> target(raw_of(to).selected(part));
  Input<T, Exec> in = contiguous(Input<T, Exec>(raw_of(from).selected(part)));
  const Shape shape = in.shape();
  for (const int axis : axes_) {
    const bool is_direct =
        axis == axes_.back() && target.is_contiguous() && raw_of(in).data != raw_of(target).data;
    const auto out = is_direct ? target : empty<T, Exec>(shape);
    FilterBank<T, IsInverse> bank{{},          static_cast<int>(low_pass_.size()),
                                  shape[axis], row_major_strides(shape)[axis],
                                  in.data(),   out.data()};
    for (int j = 0; j < bank.length; ++j) bank.taps[j] = static_cast<real_t<T>>(low_pass_[j]);
    launch_tasks<Exec>("orthogonal_wavelet", shape.size() / shape[axis] * divide_up(shape[axis], 2),
                       bank.length, bank);
    in = out;
  }
  if (raw_of(in).data != raw_of(target).data) target.assign(in);
}

template <class T, class Exec>
void WaveletCascade<T, Exec>::analyse(const Input<T, Exec>& x,
                                      const Tensor<T, Exec>& coefficients) const {
  for (int level = 0; level < levels_ && x.size() > 0; ++level)
    run_level<false>(level, level == 0 ? x : Input<T, Exec>(coefficients), coefficients);
}

template <class T, class Exec>
void WaveletCascade<T, Exec>::synthesise(const Input<T, Exec>& coefficients,
                                         const Tensor<T, Exec>& x) const {
  x.assign(coefficients);
  for (int level = levels_ - 1; level >= 0 && x.size() > 0; --level) run_level<true>(level, x, x);
}

#define TENSPACE_INSTANTIATE(T, Exec) template class WaveletCascade<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
