#pragma once

#include <tenspace/core/detail/kokkos.hpp>
#include <tenspace/core/shape.hpp>

namespace tenspace {

/// A boundary condition: what lies beyond the ends of an axis. The examples continue 1 2 3.
enum class Pad {
  constant,   ///< 0 0 0, or another value where one can be given
  edge,       ///< 3 3 3
  symmetric,  ///< 3 2 1
  reflect,    ///< 2 1 2
  periodic,   ///< 1 2 3; NumPy's "wrap"

  // The rest is for finite differences.
  order1,          ///< 4 5 6: the line through the last two
  order2,          ///< the difference at each end is one-sided, and of second order
  order0_adjoint,  ///< with the opposite method, minus the transpose of the difference with
                   ///< `order0`
  order1_adjoint,
  order2_adjoint,
  order0 = edge,
  symmetric_adjoint = order0_adjoint,
};

namespace detail {

/// Throws ValueError for a mode that only finite differences have.
void require_array_pad(const char* call, Pad pad);

/// The period of an axis under symmetric, reflecting or periodic extension.
TENSPACE_INLINE Index period_of(Pad pad, Index extent) {
  if (pad == Pad::periodic || extent == 1) return extent;
  return pad == Pad::symmetric ? 2 * extent : 2 * extent - 2;
}

/// Maps an out-of-range `index` into the axis by the boundary condition. Not for `Pad::constant`.
TENSPACE_INLINE Index boundary_index(Pad pad, Index extent, Index index) {
  if (pad == Pad::edge) return index < 0 ? 0 : extent - 1;
  const Index period = period_of(pad, extent);
  const Index phase = (index % period + period) % period;
  return phase < extent ? phase : period - phase - (pad == Pad::symmetric ? 1 : 0);
}

}  // namespace detail
}  // namespace tenspace
