#pragma once

// What all pixel-driven back-projections share: a run of pixels, each of which collects the bins
// under its footprint from one line of the detector.

#include <tenspace/kernel/detail/gpu/tuning.hpp>
#include <tenspace/kernel/values.hpp>
#include <tenspace/math/complex.hpp>

namespace tenspace::detail {

/// The zeros at each end of a line of the detector, and the most bins that are read at once.
inline constexpr int line_margin = 3;

template <class Real>
TENSPACE_INLINE Real positive_part(Real x) {
#ifdef __CUDA_ARCH__
  return std::fmax(x, Real(0));
#else
  return x > 0 ? x : 0;  // which vectorises
#endif
}

/// `x` clamped to [0, `most`]. NaN gives 0.
template <class Real>
TENSPACE_INLINE Real clamped(Real x, Real most) {
#ifdef __CUDA_ARCH__
  return std::fmin(positive_part(x), most);
#else
  const Real positive = positive_part(x);
  return positive < most ? positive : most;
#endif
}

/// `positive_part` of an x that is at most 1.
template <class Real>
TENSPACE_INLINE Real saturated(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) return __saturatef(x);  // part of the instruction before
#endif
  return positive_part(x);
}

/// max(0, 1 - |x|).
template <class Real>
TENSPACE_INLINE Real tent(Real x) {
  return saturated(1 - std::fabs(x));
}

/// 1 / x within 2 ulp, for an x of moderate size. A GPU's exact division of floats would branch.
template <class Real>
TENSPACE_INLINE Real quick_reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) return __fdividef(1, x);
#endif
  return 1 / x;
}

/// The integer part of an x that is not negative, in both types.
template <class Real>
struct Floor {
  TENSPACE_INLINE explicit Floor(Real x)
      : index(static_cast<int>(x)), value(static_cast<Real>(index)) {}

  int index;
  Real value;
};

/// The first of the taps within `reach` of `centre`, or the one `skipped` after that. Clamping it
/// to `last` only ever leads to the zeros of the margins.
template <class Real>
TENSPACE_INLINE Floor<Real> first_tap(Real centre, Real reach, int last) {
  return Floor(clamped(centre + (1 - reach), static_cast<Real>(last)));
}

template <class Real>
TENSPACE_INLINE Floor<Real> first_tap(Real centre, Real reach, int last, int skipped) {
  return Floor(clamped(first_tap(centre, reach, last).value + static_cast<Real>(skipped),
                       static_cast<Real>(last)));
}

/// How many taps can lie within `reach`, on a line whose last window starts at `last`.
template <class Real>
TENSPACE_INLINE int tap_count(Real reach, int last) {
  return static_cast<int>(clamped(std::ceil(2 * reach), static_cast<Real>(last)));
}

/// The footprint `height tent(sharpness (bin - centre))`, where bins count the margin too.
template <class Real, bool ConfinesNan = false>
struct Tent {
  /// Whether a NaN keeps to the pixels that its ray weighs, which costs each tap a test.
  static constexpr bool confines_nan = ConfinesNan;

  Real centre;
  Real sharpness;
  Real height;

  TENSPACE_INLINE Real weight(Real first, int tap) const {
    const Real distance = (first - centre) * sharpness;
    return tent(tap == 0 ? distance : distance + static_cast<Real>(tap) * sharpness);
  }
};

/// The sums of up to `Run` pixels: in a GPU's registers, or a CPU's vector loop.
template <class Real, int Run>
class PixelRun {
 public:
  /// The pixels from `first` up to `end`, `stride` apart.
  TENSPACE_INLINE PixelRun(int first, int end, int stride)
      : stride_(stride), live_(math::minimum(Run, (end - first + stride - 1) / stride)) {}

  /// Pixel r collects the `bins` of a `line` that are within `reach` of the centre of
  /// `footprint_of(r)`, which has the members of a Tent but for its sharpness.
  template <class F>
  TENSPACE_INLINE void collect(const Real* line, int bins, Real reach, const F& footprint_of) {
    const int last = bins + line_margin;
    if (reach <= 1) return add_taps<2, false>(line, last, reach, 0, footprint_of);
    if (2 * reach <= line_margin)
      return add_taps<line_margin, false>(line, last, reach, 0, footprint_of);
    const auto width = tap_count(reach, last);
    TENSPACE_DO_NOT_UNROLL
    for (int done = 0; done < width; done += line_margin)
      add_taps<line_margin, true>(line, last, reach, done, footprint_of);
  }

  /// Calls `f(r, sum)` for each pixel. A GPU also calls it for those beyond the end.
  template <class F>
  TENSPACE_INLINE void add(const F& f) {
    each([&](int r) TENSPACE_FLAT { f(static_cast<Real>(r), sums_[r]); });
  }

  TENSPACE_INLINE int size() const { return live_; }

  TENSPACE_INLINE void store(Real* first) const {
    each([&](int r) TENSPACE_FLAT {
      if (r < live_) first[Index{r} * stride_] = sums_[r];
    });
  }

 private:
  template <class F>
  TENSPACE_INLINE void each(const F& f) const {
#ifdef __CUDA_ARCH__
    repeat<Run>(f);
#else
    const int live = live_;
#pragma omp simd
    for (int r = 0; r < live; ++r) f(r);
#endif
  }

  template <int Taps, bool IsWide, class F>
  TENSPACE_INLINE void add_taps(const Real* line, int last, Real reach, int done,
                                const F& footprint_of) {
    add([&](Real r, Real& total) TENSPACE_FLAT {
      const auto footprint = footprint_of(r);
      const Floor first = IsWide ? first_tap(footprint.centre, reach, last, done)
                                 : first_tap(footprint.centre, reach, last);
      Real sum = 0;
      repeat<Taps>([&](int tap) TENSPACE_FLAT {
        const Real weight = footprint.weight(first.value, tap);
        const Real value = (line + tap)[first.index];
        sum = blend(!footprint.confines_nan || weight > 0, sum + weight * value, sum);
      });
      total += footprint.height * sum;
    });
  }

  Vector<Real, Run> sums_{};
  int stride_;
  int live_;
};

/// The threads that share `count` tasks: a warp, unless they are fewer.
inline int lanes_for(Index count) {
  return static_cast<int>(
      std::bit_ceil(static_cast<unsigned>(std::min<Index>(count, gpu::warp_size))));
}

}  // namespace tenspace::detail
