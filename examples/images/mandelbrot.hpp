#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// Whether z ← z² + c, from 0, stays within `bound` for `steps` steps. Each real part of c gets a
/// column, and each imaginary part a row.
template <class T, class Exec>
ts::Tensor<bool, Exec> mandelbrot(const ts::Tensor<T, Exec>& reals,
                                  const ts::Tensor<T, Exec>& imaginaries, ts::Index steps,
                                  T bound) {
  const auto stays = KOKKOS_LAMBDA(T real, T imaginary) {
    ts::complex<T> z = 0;
    for (ts::Index step = 0; step < steps; ++step) {
      z = z * z + ts::complex<T>(real, imaginary);
      if (z.real() * z.real() + z.imag() * z.imag() > bound * bound) return false;
    }
    return true;
  };
  return ts::eval(ts::map(stays, reals, imaginaries(ts::whole, ts::newaxis)));
}

}  // namespace examples
