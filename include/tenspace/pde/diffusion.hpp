#pragma once

#include <tenspace/operators/differences.hpp>
#include <tenspace/pde/boundaries.hpp>

namespace tenspace {
namespace detail {

/// `reals` is the real counterpart of the channels' space.
OperatorHandle diffusion_on(const char* call, const Channels& channels,
                            const ErasedSpace::Handle& reals, const GridValues& coefficient,
                            const Boundaries& boundaries);

}  // namespace detail

/// u ↦ div(k grad u) by finite volumes, on a grid of 1 to 3 axes. k ≥ 0 is a number, or its values
/// at the nodes, between which their harmonic mean holds. It is second-order accurate, and affine
/// if a boundary value is not 0. Its linear part is self-adjoint unless a Robin α is complex.
template <class T, class Exec>
Operator<T, Exec> diffusion(const TensorSpace<T, Exec>& space, const GridValues& k,
                            const Boundaries& boundaries) {
  const char* const call = "diffusion";
  return Operator<T, Exec>(
      detail::diffusion_on(call, {call, space}, detail::erased(space.real_space()), k, boundaries));
}

/// The Laplacian with a condition on each face of the grid's box: `diffusion` with k = 1.
template <class T, class Exec>
Operator<T, Exec> laplacian(const TensorSpace<T, Exec>& space, const Boundaries& boundaries) {
  const char* const call = "laplacian";
  return Operator<T, Exec>(
      detail::diffusion_on(call, {call, space}, detail::erased(space.real_space()), 1, boundaries));
}

}  // namespace tenspace
