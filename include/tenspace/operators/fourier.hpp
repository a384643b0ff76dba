#pragma once

// Fourier transforms as operators. Their adjoints are taken in the spaces' weighted inner products,
// so they are not their inverses.

#include <numeric>

#include <tenspace/linalg/fft.hpp>
#include <tenspace/operators/complex_parts.hpp>
#include <tenspace/operators/detail/factors.hpp>

namespace tenspace {

/// The sign of the exponent in the forward Fourier transform.
enum class FourierSign { minus, plus };

/// Options of `discrete_fourier_transform`.
struct DiscreteFourierOptions {
  Axes axes = all_axes;
  FourierSign sign = FourierSign::minus;

  /// Keeps frequencies 0 to n / 2 of the last of the axes. Needs real entries and the sign minus.
  bool half_complex = false;
};

/// Options of `fourier_transform`.
struct FourierOptions {
  Axes axes = all_axes;
  FourierSign sign = FourierSign::minus;

  /// Keeps the frequencies up to 0 of the last of the axes, which must be shifted. It also needs
  /// real entries and the sign minus. By default it is on where all of that holds.
  std::optional<bool> half_complex = {};

  /// Whether the frequencies start at -π / h, or half a step above: one for all axes, or one each.
  std::vector<bool> shifted = {true};
};

namespace detail {

/// A discrete transform whose options have been checked.
struct DftPlan {
  DftPlan(const char* call, const Shape& shape, bool is_real,
          const DiscreteFourierOptions& options);

  FftnOptions unscaled(FourierSign direction) const;
  Shape spectrum_shape() const;
  double points() const;

  /// How often each frequency of the halved axis occurs in the full Hermitian spectrum: 1 or 2.
  std::vector<double> multiplicities() const;

  Shape shape;
  std::vector<int> axes;
  FourierSign sign;
  bool is_halved;
};

/// The continuous transform along one axis is `after` · DFT(`before` · f): phase and scale factors.
struct FourierAxis {
  int axis;
  GridAxis frequencies;
  std::vector<complex<double>> before;
  std::vector<complex<double>> after;
};

/// The DFT that computes a continuous transform, and each axis's factors.
std::pair<DftPlan, std::vector<FourierAxis>> plan_fourier(const Shape& shape, const Grid& grid,
                                                          bool is_real,
                                                          const FourierOptions& options);

/// The same for a unitary DFT whose origins are at index n / 2.
std::vector<FourierAxis> plan_centred(const DftPlan& plan);

/// `values` as a tensor that broadcasts along `axis`. For a real `T` they are real.
template <class T, class Exec, class Value>
Tensor<T, Exec> along_axis(const std::vector<Value>& values, int axis, int rank) {
  std::vector<T> entries;
  for (const Value& value : values) {
    if constexpr (is_complex<T>) {
      entries.push_back(convert<T>(value));
    } else {
      entries.push_back(convert<T>(math::real(value)));
    }
  }
  std::vector<Index> extents(rank, 1);
  extents[axis] = std::ssize(values);
  return tensor<T, Exec>(Shape(extents), entries);
}

template <class Real, class Exec>
Operator<complex<Real>, Exec> dft(const TensorSpace<complex<Real>, Exec>& domain,
                                  const TensorSpace<complex<Real>, Exec>& range,
                                  const DftPlan& plan) {
  using T = complex<Real>;
  const auto with_sign = [&](FourierSign sign) {
    return
        [sign, options = plan.unscaled(sign)](const Input<T, Exec>& x, const Tensor<T, Exec>& out) {
          sign == FourierSign::minus ? fftn(x, out, options) : ifftn(x, out, options);
        };
  };
  const auto opposite = plan.sign == FourierSign::minus ? FourierSign::plus : FourierSign::minus;
  const auto forward = linear_operator(domain, range, with_sign(plan.sign), with_sign(opposite));
  return with_inverse(forward, 1 / plan.points() * forward.conj_transpose());
}

template <std::floating_point Real, class Exec>
Operator<Real, Exec, complex<Real>> dft(const TensorSpace<Real, Exec>& domain,
                                        const TensorSpace<complex<Real>, Exec>& range,
                                        const DftPlan& plan) {
  using T = complex<Real>;
  if (!plan.is_halved) return dft(domain.complex_space(), range, plan) * complex_embedding(domain);
  // The complex-to-real FFT also sums the omitted conjugate frequencies, which the transpose must
  // not.
  const auto counts = along_axis<T, Exec>(plan.multiplicities(), plan.axes.back(), domain.rank());
  const auto forward = linear_operator(
      domain, range,
      [options = plan.unscaled(FourierSign::minus)](
          const Input<Real, Exec>& x, const Tensor<T, Exec>& out) { rfftn(x, out, options); },
      [options = plan.unscaled(FourierSign::plus),
       shares = Tensor<T, Exec>(erased(range)->reciprocals(raw_of(counts)))](
          const Input<T, Exec>& y, const Tensor<Real, Exec>& out) {
        const auto spectrum = empty<T, Exec>(y.shape());
        multiply_entries<T, Exec>(shares, Conjugated::no, y, spectrum);
        irfftn(spectrum, out, options);
      });
  return with_inverse(forward,
                      1 / plan.points() * forward.conj_transpose() * multiplication(range, counts));
}

/// The multiplication by the outer product of one vector of factors for each axis.
template <class T, class Exec>
auto axis_factors(const TensorSpace<T, Exec>& space, std::span<const FourierAxis> axes,
                  std::vector<complex<double>> FourierAxis::* factors) {
  AxisSet others = AxisSet().set();
  for (const FourierAxis& line : axes) others.reset(line.axis);
  const auto product = ones<T, Exec>(reduced_shape(space.shape(), others, keepdims));
  for (const FourierAxis& line : axes) {
    multiply_entries<T, Exec>(along_axis<T, Exec>(line.*factors, line.axis, space.rank()),
                              Conjugated::no, product, product);
  }
  return multiplication(space, product);
}

template <class T, class Exec>
Operator<T, Exec, complex<real_t<T>>> continuous_transform(const TensorSpace<T, Exec>& domain,
                                                           DftPlan plan,
                                                           std::span<const FourierAxis> axes,
                                                           double exponent) {
  using Complex = complex<real_t<T>>;
  if constexpr (!is_complex<T>) {
    const auto has_real_factors = [](const FourierAxis& line) {
      return std::ranges::all_of(line.before, [](const auto& z) { return z.imag() == 0; });
    };
    if (!plan.is_halved) {
      return continuous_transform(domain.complex_space(), plan, axes, exponent) *
             complex_embedding(domain);
    }
    if (axes.size() > 1 && !std::ranges::all_of(axes, has_real_factors)) {
      DftPlan last = plan;
      last.axes = {plan.axes.back()};
      const auto halve = continuous_transform(domain, last, axes.last(1), exponent);
      plan.shape = plan.spectrum_shape();
      plan.axes.pop_back();
      plan.is_halved = false;
      return continuous_transform(halve.range(), plan, axes.first(axes.size() - 1), exponent) *
             halve;
    }
  }
  Grid grid = structure_of(domain)->grid.value();
  for (const FourierAxis& line : axes) grid[line.axis] = line.frequencies;
  const TensorSpace<Complex, Exec> range(
      std::in_place,
      Structure<real_t<T>, Exec>::on_grid(plan.spectrum_shape(), grid)->with_exponent(exponent));
  return axis_factors(range, axes, &FourierAxis::after) * dft(domain, range, plan) *
         axis_factors(domain, axes, &FourierAxis::before);
}

}  // namespace detail

/// The DFT F_k = Σ f_j exp(∓2πi jk / n) along the axes, unscaled and with frequency 0 first. The
/// range has weight 1.
template <class T, class Exec>
auto discrete_fourier_transform(const TensorSpace<T, Exec>& domain,
                                const DiscreteFourierOptions& options = {}) {
  const char* const call = "discrete_fourier_transform";
  detail::require_whole_spaces(call, domain);
  structure_of(domain)->require_axes(call);
  const detail::DftPlan plan(call, domain.shape(), !is_complex<T>, options);
  return detail::dft(domain, TensorSpace<complex<real_t<T>>, Exec>(plan.spectrum_shape()), plan);
}

/// The centred, unitary DFT of MRI, `fftshift(fftn(ifftshift(x), ortho))`, along the axes: by
/// default all but those that count a power's components. The range is the domain, as a complex
/// space, so with constant weights the adjoint is the inverse.
template <class T, class Exec>
Operator<T, Exec, complex<real_t<T>>> centred_fourier_transform(
    const TensorSpace<T, Exec>& domain, const std::optional<Axes>& axes = {}) {
  if constexpr (is_complex<T>) {
    const char* const call = "centred_fourier_transform";
    detail::require_whole_spaces(call, domain);
    std::vector<int> own(structure_of(domain)->channel(call).shape.rank());
    std::iota(own.begin(), own.end(), -static_cast<int>(own.size()));
    const detail::DftPlan plan(call, domain.shape(), false, {axes.value_or(Axes(own))});
    const auto lines = detail::plan_centred(plan);
    return detail::axis_factors(domain, lines, &detail::FourierAxis::after) *
           detail::dft(domain, domain, plan) *
           detail::axis_factors(domain, lines, &detail::FourierAxis::before);
  } else {
    return centred_fourier_transform(domain.complex_space(), axes) * complex_embedding(domain);
  }
}

/// The continuous Fourier transform (2π)^(-d/2) ∫ f(x) exp(∓i x ξ) dx on a grid, exact for an f
/// that is constant on each cell. A node on the boundary counts half. The range is the grid of the
/// frequencies, ascending, with the Hölder conjugate exponent.
template <class T, class Exec>
auto fourier_transform(const TensorSpace<T, Exec>& domain, const FourierOptions& options = {}) {
  const auto& space = *structure_of(domain);
  space.require_whole("fourier_transform");
  space.require_grid("fourier_transform");
  const double p = space.exponent;
  if (p < 1) detail::refuse("fourier_transform", "an exponent below 1 has no conjugate");
  const auto [plan, axes] =
      detail::plan_fourier(space.shape, space.grid.value(), !is_complex<T>, options);
  return detail::continuous_transform(domain, plan, axes, 1 / (1 - 1 / p));
}

}  // namespace tenspace
