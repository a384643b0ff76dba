#pragma once

// The exact inverse of a shifted Laplacian, by cosine, sine and Fourier transforms.

#include <variant>

#include <tenspace/operators/differences.hpp>
#include <tenspace/pde/boundaries.hpp>

namespace tenspace {
namespace detail {

OperatorHandle fast_poisson_on(const Channels& channels, const std::variant<Boundaries, Pad>& rule,
                               complex<double> shift);

}  // namespace detail

/// (shift - Δ)⁻¹, where Δ is the linear part of `laplacian(space, boundaries)`. No face may be
/// Robin's. A null space, such as the constants under Neumann conditions, is mapped to 0. As a
/// preconditioner it makes the iterations of an elliptic problem independent of the grid.
template <class T, class Exec, Scalar Shift = double>
Operator<T, Exec> fast_poisson(const TensorSpace<T, Exec>& space, const Boundaries& boundaries,
                               const Shift& shift = 0) {
  return Operator<T, Exec>(detail::fast_poisson_on({"fast_poisson", space}, boundaries,
                                                   detail::coefficient_for<T>(shift)));
}

/// The same for `laplacian(space, {.pad = pad})`.
template <class T, class Exec, Scalar Shift = double>
Operator<T, Exec> fast_poisson(const TensorSpace<T, Exec>& space, Pad pad, const Shift& shift = 0) {
  return Operator<T, Exec>(
      detail::fast_poisson_on({"fast_poisson", space}, pad, detail::coefficient_for<T>(shift)));
}

}  // namespace tenspace
