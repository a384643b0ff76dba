#pragma once

// Integrals of a user's scalar function. The weights cancel in the gradient and the proximal
// operator.

#include <tenspace/functionals/detail/called.hpp>

namespace tenspace {
namespace detail {

/// A functor whose result is converted to `To`.
template <class To, class F>
struct Converting {
  F function;

  template <class... Arguments>
  TENSPACE_INLINE To operator()(const Arguments&... arguments) const {
    return convert<To>(function(arguments...));
  }
};

template <class T, class Exec, class Value, class Prox, class Derivative = std::nullptr_t>
struct UserIntegral {
  using Point = Element<T, Exec>;
  using Real = real_t<T>;

  TensorSpace<T, Exec> space;
  Value value_of_entry;
  Prox prox_of_entry;
  Derivative derivative = {};

  double value(const Point& x) const {
    const auto values = pointwise("functional", Converting<Real, Value>{value_of_entry}, x.local());
    return integral(*structure_of(space), evaluated("functional", values));
  }

  void prox(double step, const Point& x, const Point& out) const {
    const Converting<T, Prox> rule{prox_of_entry};
    store("prox", pointwise("prox", rule, constant(static_cast<Real>(step)), x.local()),
          out.local());
  }

  void gradient(const Point& x, const Point& out) const
    requires(!std::is_null_pointer_v<Derivative>)
  {
    store("gradient", pointwise("gradient", Converting<T, Derivative>{derivative}, x.local()),
          out.local());
  }
};

}  // namespace detail

/// The separable functional Σ w value(x_i), for a convex scalar function whose proximal operator is
/// `prox(step, x_i)`. With a `derivative(x_i)` it has a gradient too. All three are functors that
/// kernels can call.
template <class T, class Exec, class Value, class Prox, class Derivative = std::nullptr_t>
Functional<T, Exec> pointwise_functional(const TensorSpace<T, Exec>& space, const Value& value,
                                         const Prox& prox, const Derivative& derivative = nullptr) {
  structure_of(space)->require_inner_product("pointwise_functional");
  return detail::functional(
      detail::UserIntegral<T, Exec, Value, Prox, Derivative>{space, value, prox, derivative});
}

}  // namespace tenspace
