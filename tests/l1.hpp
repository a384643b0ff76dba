#pragma once

#include "support.hpp"

namespace tests {

struct Modulus {
  template <class T>
  KOKKOS_FUNCTION auto operator()(const T& x) const {
    return ts::detail::math::absolute(x);
  }
};

struct Soft {
  template <class Real, class T>
  KOKKOS_FUNCTION T operator()(Real step, const T& x) const {
    const Real size = Modulus{}(x);
    return size > step ? x * (1 - step / size) : T(0);
  }
};

/// ∫ |x|, as a user would define it.
template <class Space>
auto l1(const Space& space) {
  return ts::pointwise_functional(space, Modulus{}, Soft{});
}

}  // namespace tests
