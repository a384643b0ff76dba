#pragma once

#include <tenspace/functionals/derived.hpp>

namespace tenspace {
namespace detail {

template <class Real>
struct ShrinkRule {
  Real factor;

  template <class V>
  TENSPACE_INLINE V operator()(const V& v, experimental::NoData /*data*/) const {
    return factor * v;
  }
};

/// coefficient ‖x‖².
template <class T, class Exec>
struct L2Squared {
  static constexpr auto locality = experimental::Locality::entrywise;

  TensorSpace<T, Exec> space;
  double coefficient;

  double value(const Element<T, Exec>& x) const {
    return coefficient * math::square(element_norm(x));
  }

  void gradient(const Element<T, Exec>& x, const Element<T, Exec>& out) const {
    lincomb(2 * coefficient, x, 0, x, out);
  }

  template <int N>
  auto local(double step) const {
    using Real = real_t<T>;
    return experimental::local_prox(
        ShrinkRule<Real>{static_cast<Real>(1 / (1 + 2 * coefficient * step))});
  }

  auto conjugate() const { return functional(L2Squared{space, 1 / (4 * coefficient)}); }
  double strong_convexity() const { return 2 * coefficient; }
};

}  // namespace detail

/// ‖x‖², with no factor ½.
template <class T, class Exec>
auto l2_squared(const TensorSpace<T, Exec>& space) {
  structure_of(space)->require_inner_product("l2_squared");
  return detail::functional(detail::L2Squared<T, Exec>{space, 1});
}

}  // namespace tenspace
