#pragma once

#include <tenspace/functionals/derived.hpp>

namespace tenspace {
namespace detail {

template <class Prox, class Real>
struct EachEntryRule {
  Prox prox;
  Real step;

  template <Scalar T>
  TENSPACE_INLINE T operator()(const T& x, experimental::NoData /*data*/) const {
    return convert<T>(prox(step, x));
  }

  template <class T, int N>
  TENSPACE_INLINE Vector<T, N> operator()(const Vector<T, N>& v, experimental::NoData data) const {
    return tabulate<N>([&](int k) TENSPACE_FLAT { return (*this)(v[k], data); });
  }
};

template <class T, class Exec, class Value, class Prox>
struct PointwiseFunctional {
  static constexpr auto locality = experimental::Locality::entrywise;

  TensorSpace<T, Exec> space;
  Value value_of_entry;
  Prox prox_of_entry;

  double value(const Element<T, Exec>& x) const {
    return integrate("functional", *structure_of(space), map(value_of_entry, x.tensor()));
  }

  template <int N>
  auto local(double step) const {
    using Real = real_t<T>;
    return experimental::local_prox(
        EachEntryRule<Prox, Real>{prox_of_entry, static_cast<Real>(step)});
  }
};

}  // namespace detail

/// Σ w value(x_i), for a convex function of one entry whose proximal is `prox(step, x_i)`. Both are
/// functors that kernels can call. Solvers fuse this like the library's own functionals.
template <class T, class Exec, class Value, class Prox>
auto pointwise_functional(const TensorSpace<T, Exec>& space, const Value& value, const Prox& prox) {
  structure_of(space)->require_inner_product("pointwise_functional");
  return detail::functional(detail::PointwiseFunctional<T, Exec, Value, Prox>{space, value, prox});
}

}  // namespace tenspace
