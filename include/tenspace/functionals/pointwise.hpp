#pragma once

// Integrals ∫ ψ(x) of a function of one entry, in whose gradient and proximal the weights cancel.
// A ψ has `value(x, data...)` and `prox(step, x, data...)`, and may have `slope(x, data...)`, a
// `Dual` and a `lipschitz`. Each datum is a number or a tensor.

#include <tenspace/functionals/derived.hpp>

namespace tenspace {
namespace detail {

template <class Psi, class Real>
struct EachEntryRule {
  Psi psi;
  Real step;

  template <Scalar T, class Data>
  TENSPACE_INLINE T operator()(const T& x, const Data& data, int k = 0) const {
    return data.unpack([&](const auto&... datum) TENSPACE_FLAT {
      return convert<T>(psi.prox(step, x, component(datum, k)...));
    });
  }

  template <class T, int N, class Data>
  TENSPACE_INLINE Vector<T, N> operator()(const Vector<T, N>& v, const Data& data) const {
    return tabulate<N>([&](int k) TENSPACE_FLAT { return (*this)(v[k], data, k); });
  }
};

template <class Psi>
struct ValueOfEntry {
  Psi psi;

  template <class T, class... Data>
  TENSPACE_INLINE real_t<T> operator()(const T& x, const Data&... data) const {
    return convert<real_t<T>>(psi.value(x, data...));
  }
};

template <class Psi>
struct SlopeOfEntry {
  Psi psi;

  template <class T, class... Data>
  TENSPACE_INLINE T operator()(const T& x, const Data&... data) const {
    return convert<T>(psi.slope(x, data...));
  }
};

template <int N, std::floating_point Real>
Constant<Real> point_values(Real number) {
  return constant(number);
}

template <class Psi, class T, class... Data>
concept HasSlope =
    requires(const Psi& psi, const T& entry) { psi.slope(entry, (void(sizeof(Data)), entry)...); };

template <class Psi, class T, class Exec, class... Data>
struct Integral {
  static constexpr auto locality = experimental::Locality::entrywise;
  using Point = Element<T, Exec>;
  using Real = real_t<T>;
  static constexpr bool has_slope = HasSlope<Psi, T, Data...>;

  TensorSpace<T, Exec> space;
  Psi psi;
  Tuple<Data...> data;

  double value(const Point& x) const {
    return integral(*structure_of(space),
                    evaluated("functional", of(ValueOfEntry<Psi>{psi}, x.local())));
  }

  void gradient(const Point& x, const Point& out) const
    requires has_slope
  {
    store("gradient", of(SlopeOfEntry<Psi>{psi}, x.local()), out.local());
  }

  template <Expression X, class Visitor>
  bool visit_gradient(const X& x, const Visitor& visitor) const
    requires(has_slope && point_components<X> == 0)
  {
    return visitor(of(SlopeOfEntry<Psi>{psi}, x));
  }

  template <int N>
  auto local(double step) const {
    const EachEntryRule<Psi, Real> rule{psi, static_cast<Real>(step)};
    if constexpr (sizeof...(Data) == 0) {
      return experimental::local_prox(rule, constant(data));
    } else {
      return experimental::local_prox(rule, data.unpack_on_host([](const Data&... datum) {
        return zip("prox", point_values<N>(datum)...);
      }));
    }
  }

  auto conjugate() const
    requires requires { typename Psi::Dual; }
  {
    return functional(Integral<typename Psi::Dual, T, Exec, Data...>{space, {}, data});
  }

  std::optional<double> lipschitz(Norms /*norms*/) const
    requires requires { Psi::lipschitz; }
  {
    return Psi::lipschitz;
  }

  bool reads(const RawTensor& array) const {
    return data.unpack_on_host(
        [&](const Data&... datum) { return (lies_in(datum, array) || ...); });
  }

 private:
  template <class F, Expression X>
  auto of(const F& function, const X& x) const {
    return data.unpack_on_host(
        [&](const Data&... datum) { return pointwise("functional", function, x, datum...); });
  }

  static bool lies_in(Real /*number*/, const RawTensor& /*array*/) { return false; }

  static bool lies_in(const Tensor<T, Exec>& values, const RawTensor& array) {
    return shares_memory(raw_of(values), array);
  }
};

/// A number in the precision of `space`, or the tensor of an element of it.
template <class T, class Exec, ExpressionOrScalar X>
auto datum_in([[maybe_unused]] const char* call, [[maybe_unused]] const TensorSpace<T, Exec>& space,
              const X& datum) {
  if constexpr (Scalar<X>) {
    return convert<real_t<T>>(datum);
  } else {
    return argument_in(call, space, datum).local();
  }
}

/// Whether a comparison of such data is true for every entry.
template <class Space, ExpressionOrScalar X>
bool holds_everywhere([[maybe_unused]] const char* call, [[maybe_unused]] const Space& space,
                      const X& condition) {
  if constexpr (Scalar<X>) {
    return condition;
  } else {
    return holds_on_every_rank(call, partition_of(space), all(evaluated(call, condition)));
  }
}

template <class Psi, class T, class Exec, class... Data>
auto integral_of(const char* call, const TensorSpace<T, Exec>& space, const Psi& psi,
                 const Data&... data) {
  structure_of(space)->require_inner_product(call);
  return functional(Integral<Psi, T, Exec, Data...>{space, psi, {{{data}...}}});
}

template <class Value, class Prox>
struct UserPsi {
  Value value;
  Prox prox;
};

template <class Value, class Prox, class Slope>
struct SmoothUserPsi {
  Value value;
  Prox prox;
  Slope slope;
};

}  // namespace detail

/// Σ w value(x_i), for a convex function of one entry whose proximal is `prox(step, x_i)`. Both are
/// functors that kernels can call. Solvers fuse this like the library's own functionals.
template <class T, class Exec, class Value, class Prox>
auto pointwise_functional(const TensorSpace<T, Exec>& space, const Value& value, const Prox& prox) {
  return detail::integral_of("pointwise_functional", space,
                             detail::UserPsi<Value, Prox>{value, prox});
}

/// The same with a gradient, from the function's derivative `slope(x_i)`.
template <class T, class Exec, class Value, class Prox, class Slope>
auto pointwise_functional(const TensorSpace<T, Exec>& space, const Value& value, const Prox& prox,
                          const Slope& slope) {
  return detail::integral_of("pointwise_functional", space,
                             detail::SmoothUserPsi<Value, Prox, Slope>{value, prox, slope});
}

}  // namespace tenspace
