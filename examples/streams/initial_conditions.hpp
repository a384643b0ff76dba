#pragma once

#include <numbers>

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

enum class Transform { forward, inverse };

/// An out-of-core FFT of a cube on the host. The device holds a slab for each lane.
template <class T, class Exec>
void out_of_core_fft(const ts::Tensor<ts::complex<T>, ts::Host>& cube, Transform way,
                     const ts::Pipeline<Exec>& pipeline, ts::Index thickness) {
  const auto along = [way](const ts::Axes& axes) {
    return [=](const ts::Chunk& /*chunk*/, auto slab) {
      way == Transform::forward ? ts::fftn(slab, slab, {.axes = axes})
                                : ts::ifftn(slab, slab, {.axes = axes});
    };
  };
  pipeline.run({.size = thickness, .axis = 2}, along(0), ts::in_out(cube));
  pipeline.run({.size = thickness, .axis = 0}, along({1, 2}), ts::in_out(cube));
}

/// A periodic box with Gaussian fluctuations.
template <class T, class Exec = ts::Device>
struct Universe {
  ts::Index cells;  ///< along each side
  double side;
  ts::Tensor<T, Exec> wavenumbers;  ///< ascending
  ts::Tensor<T, Exec> powers;       ///< at those wavenumbers
  double smoothing = 0;             ///< the radius of a Gaussian filter
  std::uint64_t seed = 0;
};

/// Every `stride`th cell of the density, or of the velocity along an axis. Each mode draws its
/// noise by its place in the whole cube, so the thickness of the slabs changes nothing.
template <class T, class Exec>
ts::Tensor<T, ts::Host> initial_field(const Universe<T, Exec>& universe,
                                      std::optional<int> velocity_axis, ts::Index stride,
                                      const ts::Pipeline<Exec>& pipeline, ts::Index thickness) {
  const ts::Index n = universe.cells;
  const auto cube = ts::empty_pinned<ts::complex<T>>({n, n, n});
  const double cell = universe.side / static_cast<double>(n);
  const ts::Tensor<const T, Exec> line = ts::fftfreq<T, Exec>(n, cell / (2 * std::numbers::pi));
  const auto odd_line = line.copy();  // the Nyquist mode has no sign, so its derivative is 0
  if (n % 2 == 0) odd_line(n / 2).assign(0);
  // Taking the real part halves the power, and the inverse transform divides by n³.
  const double scale = std::sqrt(2 * static_cast<double>(cube.size()) / (cell * cell * cell));

  const auto draw_modes = [&](const ts::Chunk& chunk, ts::Tensor<ts::complex<T>, Exec> modes) {
    const auto along_axes = [&](const ts::Tensor<const T, Exec>& values) {
      return std::array{
          values(ts::slice(chunk.start, chunk.start + chunk.size), ts::newaxis, ts::newaxis),
          values(ts::whole, ts::newaxis), values};
    };
    const auto components = along_axes(line);
    const auto k = ts::eval(ts::hypot(ts::hypot(components[0], components[1]), components[2]));
    const auto amplitudes = scale * ts::sqrt(ts::interp(k, universe.wavenumbers, universe.powers)) *
                            ts::exp(-0.5 * ts::square(universe.smoothing * k));
    ts::Generator generator(universe.seed);
    generator.seek(chunk.start * n * n);
    modes.assign(ts::where(k > 0, amplitudes, 0) *
                 generator.normal<ts::complex<T>, Exec>(modes.shape()));
    if (velocity_axis)
      modes *= ts::complex<T>(0, 1) *
               ts::where(k > 0, along_axes(odd_line).at(*velocity_axis) / (k * k), 0);
  };
  pipeline.run({.size = thickness, .axis = 0}, draw_modes, ts::output(cube));
  out_of_core_fft(cube, Transform::inverse, pipeline, thickness);
  const auto kept = ts::slice({}, {}, stride);
  return cube.real()(kept, kept, kept).copy();
}

}  // namespace examples
