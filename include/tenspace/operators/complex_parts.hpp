#pragma once

// Maps between complex spaces and their real counterparts. They are real-linear, so their adjoints
// hold for the real parts of inner products.

#include <tenspace/operators/algebra.hpp>
#include <tenspace/operators/user_operator.hpp>

namespace tenspace {
namespace detail {

OperatorHandle complex_part_of(const ErasedSpace::Handle& domain, const ErasedSpace::Handle& range,
                               bool is_real);

}  // namespace detail

/// z ↦ Re z, into `space.real_space()`.
template <class T, class Exec>
Operator<T, Exec, real_t<T>> real_part(const TensorSpace<T, Exec>& space) {
  return Operator<T, Exec, real_t<T>>(
      detail::complex_part_of(detail::erased(space), detail::erased(space.real_space()), true));
}

/// z ↦ Im z, into `space.real_space()`.
template <class T, class Exec>
Operator<T, Exec, real_t<T>> imag_part(const TensorSpace<T, Exec>& space) {
  return Operator<T, Exec, real_t<T>>(
      detail::complex_part_of(detail::erased(space), detail::erased(space.real_space()), false));
}

/// x ↦ x + 0i, into `space.complex_space()`. Its inverse drops the imaginary part.
template <class T, class Exec>
Operator<T, Exec, complex<real_t<T>>> complex_embedding(const TensorSpace<T, Exec>& space) {
  if constexpr (is_complex<T>) {
    return identity(space);
  } else {
    const auto back = real_part(space.complex_space());
    return with_inverse(back.conj_transpose(), back);
  }
}

/// x ↦ |x|, entry by entry. At 0 its derivative is taken as 0.
template <class T, class Exec>
auto modulus(const TensorSpace<T, Exec>& space) {
  return nonlinear_operator(
      space, space.real_space(),
      detail::on_slabs([](const detail::Input<T, Exec>& x, const Tensor<real_t<T>, Exec>& out) {
        out.assign(absolute(x));
      }),
      [](const Element<T, Exec>& x) {
        return real_part(x.space()) * multiplication(x.space(), conj(sign(x)));
      });
}

}  // namespace tenspace
