#pragma once

// Between complex spaces and their real counterparts. These maps are linear over the real numbers,
// so their adjoints hold for the real parts of inner products.

#include <tenspace/operators/algebra.hpp>
#include <tenspace/operators/user_operator.hpp>

namespace tenspace {
namespace detail {

/// Part 0 is the real one.
template <class T, class Exec>
AnyOperator<T, Exec, real_t<T>> complex_part_operator(const TensorSpace<T, Exec>& space, int part) {
  using Real = real_t<T>;
  if constexpr (is_complex<T>) {
    return linear_operator(space, space.real_space(),
                           on_slabs([part](const Input<T, Exec>& z, const Tensor<Real, Exec>& out) {
                             out.assign(part == 0 ? z.real() : z.imag());
                           }),
                           on_slabs([part](const Input<Real, Exec>& x, const Tensor<T, Exec>& out) {
                             out.assign(0);
                             (part == 0 ? out.real() : out.imag()).assign(x);
                           }));
  } else {
    return scaling(space, part == 0 ? 1 : 0);
  }
}

}  // namespace detail

/// z ↦ Re z, into `space.real_space()`.
template <class T, class Exec>
auto real_part(const TensorSpace<T, Exec>& space) {
  return detail::complex_part_operator(space, 0);
}

/// z ↦ Im z, into `space.real_space()`.
template <class T, class Exec>
auto imag_part(const TensorSpace<T, Exec>& space) {
  return detail::complex_part_operator(space, 1);
}

/// x ↦ x + 0i, into `space.complex_space()`. Its inverse drops the imaginary part.
template <class T, class Exec>
AnyOperator<T, Exec, complex<real_t<T>>> complex_embedding(const TensorSpace<T, Exec>& space) {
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
