#include "linalg/real_transform.hpp"

#include <numbers>

#include <tenspace/array/detail/combine.hpp>

#include "kernel/tasks.hpp"

namespace tenspace::detail {
namespace {

/// The whole offset of the transforms of types 2 and 3.
double makhoul_offset(const RealTransform& t) { return t.wave == Wave::sine ? 1 : 0; }

bool is_type_two(const RealTransform& t) {
  return t.period == 2 * t.size && t.input_offset == 0.5 && t.output_offset == makhoul_offset(t);
}

bool is_type_three(const RealTransform& t) {
  return t.period == 2 * t.size && t.output_offset == 0.5 && t.input_offset == makhoul_offset(t);
}

/// Entry k of the result is the real part of a twiddle factor times entry `first + step k` of the
/// FFT of `length` points.
struct Bins {
  Index length;
  Index first;
  Index step;
};

Bins bins_of(const RealTransform& t) {
  if (is_type_two(t) || is_type_three(t))
    return t.wave == Wave::sine ? Bins{t.size, t.size - 1, -1} : Bins{t.size, 0, 1};
  if (t.output_offset == 0.5) return {2 * t.period, 1, 2};
  return {t.period, static_cast<Index>(t.output_offset), 1};
}

template <class Real>
struct Twiddle {
  Bins bins;
  Index size;
  double turn;  // the angle for each bin
  complex<double> factor;
  Vector<double, 2> ends;
  complex<Real>* out;

  TENSPACE_INLINE void operator()(Index k) const {
    const double angle = turn * static_cast<double>(bins.first + bins.step * k);
    const double own = (k == 0 ? ends[0] : 1) * (k == size - 1 ? ends[1] : 1);
    out[k] =
        convert<complex<Real>>(own * factor * complex<double>(std::cos(angle), std::sin(angle)));
  }
};

template <class Real>
struct FromHalfSpectrum {
  Bins bins;

  TENSPACE_INLINE Real operator()(const complex<Real>* spectra, Index line, Index k,
                                  const complex<Real>& twiddle) const {
    const Index bin = bins.first + bins.step * k;
    const bool is_mirrored = 2 * bin > bins.length;
    const complex<Real> z = spectra[line + (is_mirrored ? bins.length - bin : bin)];
    return twiddle.real() * z.real() - twiddle.imag() * (is_mirrored ? -z.imag() : z.imag());
  }
};

/// The Hermitian part of the entries times their twiddle factors.
template <class Real>
struct ToHalfSpectrum {
  Bins bins;

  TENSPACE_INLINE complex<Real> operator()(const Real* values, const complex<Real>* twiddles,
                                           Index line, Index bin) const {
    const Index own = (bin - bins.first) * bins.step;
    const Index mirror = ((bin == 0 ? 0 : bins.length - bin) - bins.first) * bins.step;
    return Real(0.5) * (values[line + own] * twiddles[own] +
                        values[line + mirror] * math::conj(twiddles[mirror]));
  }
};

/// The offset of each line of a contiguous array, for all entries of one of this shape.
Positions line_starts(const RawTensor& lines, const Shape& shape) {
  Strides strides = row_major_strides(lines.shape);
  strides[shape.rank() - 1] = 0;
  return Positions(layout_of(shape, strides));
}

Positions places_in_line(const Shape& shape) {
  return Positions(layout_along(shape, shape.rank() - 1));
}

}  // namespace

template <class Real, class Exec>
RealTransformPlan<Real, Exec>::RealTransformPlan(const char* call, const RealTransform& transform)
    : call_(call), transform_(transform), twiddles_(empty<complex<Real>, Exec>(transform.size)) {
  const RealTransform& t = transform;
  const Bins bins = bins_of(t);
  double turn = -2 * std::numbers::pi * t.input_offset / static_cast<double>(bins.length);
  complex<double> factor(t.wave == Wave::sine ? 0 : 1, t.wave == Wave::cosine ? 0 : 1);
  if (is_type_two(t) || is_type_three(t))
    factor = 1, turn = (is_type_two(t) ? -1 : 1) * std::numbers::pi / static_cast<double>(t.period);
  launch_tasks<Exec>(
      call, t.size, 16,
      Twiddle<Real>{bins, t.size, turn, t.scale * factor,
                    is_type_three(t) ? t.input_ends : t.output_ends, twiddles_.data()});
}

template <class Real, class Exec>
void RealTransformPlan<Real, Exec>::scale(const Values& values, double factor) const {
  if (factor != 1) combine<Real, Exec>(call_, static_cast<Real>(factor), values, 0, values, values);
}

template <class Real, class Exec>
RawTensor RealTransformPlan<Real, Exec>::operator()(const RawTensor& x, int axis) const {
  const Values lines(move_axis(x, axis, -1));
  return move_axis(
      raw_of(is_type_three(transform_) ? from_spectrum(lines) : through_spectrum(lines)), -1, axis);
}

// Type 2 takes the even entries, and then the odd ones backwards. For sines those change sign.
template <class Real, class Exec>
auto RealTransformPlan<Real, Exec>::through_spectrum(const Values& lines) const -> Values {
  const RealTransform& t = transform_;
  const Bins bins = bins_of(t);
  Values signal = empty<Real, Exec>(with_extent(lines.shape(), lines.rank() - 1, bins.length));
  if (is_type_two(t)) {
    const Values odd = signal(ellipsis, slice({}, (t.size - 1) / 2, -1));
    signal(ellipsis, slice({}, (t.size + 1) / 2)).assign(lines(ellipsis, slice({}, {}, 2)));
    combine<Real, Exec>(call_, t.wave == Wave::sine ? -1 : 1, lines(ellipsis, slice(1, {}, 2)), 0,
                        odd, odd);
  } else {
    signal(ellipsis, slice({}, t.size)).assign(lines);
    signal(ellipsis, slice(t.size, {})).assign(0);
    scale(signal(ellipsis, 0), t.input_ends[0]);
    scale(signal(ellipsis, t.size - 1), t.input_ends[1]);
  }
  const auto spectra = AlongOneAxis<FftKind::from_real>{call_}(std::exchange(signal, {}));
  const Shape& shape = lines.shape();
  return evaluated(
      call_,
      pointwise(call_, FromHalfSpectrum<Real>{bins}, Table<complex<Real>, Exec>{raw_of(spectra)},
                line_starts(raw_of(spectra), shape), places_in_line(shape), twiddles_));
}

// Type 3 is the transpose of type 2.
template <class Real, class Exec>
auto RealTransformPlan<Real, Exec>::from_spectrum(const Values& lines) const -> Values {
  const RealTransform& t = transform_;
  const Shape half = with_extent(lines.shape(), lines.rank() - 1, t.size / 2 + 1);
  const auto spectra = evaluated(
      call_, pointwise(call_, ToHalfSpectrum<Real>{bins_of(t)},
                       Table<Real, Exec>{raw_of(lines.is_contiguous() ? lines : lines.copy())},
                       Table<complex<Real>, Exec>{raw_of(twiddles_)},
                       line_starts(raw_of(lines), half), places_in_line(half)));
  const Values signal = AlongOneAxis<FftKind::to_real>{call_}(
      spectra, {.n = t.size, .norm = FftNorm::forward, .overwrite_input = true});
  const Values out = empty<Real, Exec>(lines.shape());
  const Values odd = out(ellipsis, slice(1, {}, 2));
  out(ellipsis, slice({}, {}, 2)).assign(signal(ellipsis, slice({}, (t.size + 1) / 2)));
  combine<Real, Exec>(call_, t.wave == Wave::sine ? -1 : 1,
                      signal(ellipsis, slice({}, (t.size - 1) / 2, -1)), 0, odd, odd);
  return out;
}

RawTensor real_planes(const RawTensor& array, int real_bytes) {
  if (array.entry_bytes == real_bytes) return array;
  RawTensor planes = expand_dims(complex_part(array, 0), 0);
  planes.shape = with_extent(planes.shape, 0, 2);
  planes.strides[0] = 1;
  return planes;
}

#define TENSPACE_INSTANTIATE(Real, Exec) template class RealTransformPlan<Real, Exec>;
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
