#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

template <class T, class Exec = ts::Device>
struct Telescope {
  ts::Tensor<const T, Exec> antennas;   ///< (antennas, 3); times the frequency, a phase
  ts::Tensor<const T, Exec> beams;      ///< (antennas, n, n), over x and y from -1 to 1
  ts::Tensor<const T, Exec> rotations;  ///< (times, 3, 3), from the sky's frame to the local one
  double frequency;
};

/// The gain of each antenna towards each of the local directions (3, pixels).
template <class T, class Exec>
ts::Tensor<T, Exec> beam_gains(const ts::Tensor<const T, Exec>& beams,
                               const ts::Tensor<T, Exec>& directions) {
  const auto antennas = ts::arange<ts::Index, Exec>(beams.shape()[0])(ts::whole, ts::newaxis);
  const auto index = [&](int axis) { return (beams.shape()[1] - 1) * (directions(axis) + 1) / 2; };
  return ts::eval(
      ts::where(directions(2) > 0, ts::interpolate(beams, antennas, index(1), index(0)), 0));
}

/// V = v vᴴ for each time. The sky stays on the host, and passes through the device in chunks.
template <class T, class Exec>
ts::Tensor<ts::complex<T>, Exec> visibilities(const Telescope<T, Exec>& telescope,
                                              const ts::Tensor<T, ts::Host>& directions,
                                              const ts::Tensor<T, ts::Host>& intensities,
                                              const ts::Pipeline<Exec>& pipeline,
                                              ts::Index chunk_size) {
  const ts::Index times = telescope.rotations.shape()[0];
  const ts::Index count = telescope.antennas.shape()[0];
  const ts::Index side = telescope.beams.shape()[-1];
  if (side == 0 || telescope.beams.shape() != ts::Shape(count, side, side)) {
    throw ts::ShapeError("each antenna needs a square beam, got " +
                         to_string(telescope.beams.shape()));
  }
  if (telescope.antennas.rank() != 2 || telescope.rotations.shape() != ts::Shape(times, 3, 3) ||
      intensities.rank() != 1) {
    throw ts::ShapeError(
        "antennas must be (A, 3), rotations (times, 3, 3), and intensities a vector");
  }
  const auto of_lanes = ts::zeros<ts::complex<T>, Exec>({pipeline.lanes(), times, count, count});
  const auto add_chunk = [&](const ts::Chunk& chunk, auto sky, auto brightness) {
    for (ts::Index time = 0; time < times; ++time) {
      const auto local = ts::matmul(telescope.rotations(time), sky);
      const auto phases =
          ts::complex<double>(0, telescope.frequency) * ts::matmul(telescope.antennas, local);
      const auto v =
          ts::eval(beam_gains(telescope.beams, local) * ts::sqrt(brightness) * ts::exp(phases));
      ts::gemm(v, v, of_lanes(chunk.lane, time), {.beta = 1, .op_b = ts::Op::conj_transpose});
    }
  };
  pipeline.run({.size = chunk_size, .axis = 1}, add_chunk, ts::input(directions),
               ts::input(intensities(ts::newaxis)));
  return ts::sum(of_lanes, 0);
}

}  // namespace examples
