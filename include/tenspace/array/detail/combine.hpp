#pragma once

#include <tenspace/array/tensor.hpp>

namespace tenspace::detail {

/// `out = a x + b y` on tensors of one shape, with any aliasing. A term whose coefficient is 0 is
/// not read. Explicitly instantiated.
template <class T, class Exec>
void combine(const char* call, const T& a, const Tensor<const T, Exec>& x, const T& b,
             const Tensor<const T, Exec>& y, const Tensor<T, Exec>& out);

template <class Coefficient>
struct Scale {
  Coefficient a;

  template <class X>
  TENSPACE_INLINE auto operator()(const X& x) const {
    return a * x;
  }
};

template <class Coefficient>
struct Combine {
  Coefficient a;
  Coefficient b;

  template <class X>
  TENSPACE_INLINE auto operator()(const X& x, const X& y) const {
    return a * x + b * y;
  }
};

}  // namespace tenspace::detail
