#include <tenspace/operators/diagonal.hpp>
#include <tenspace/space/norm.hpp>

namespace tenspace::detail {
namespace {

template <class T>
struct TimesFactor {
  T alpha;
  real_t<T> imag_sign;

  TENSPACE_INLINE T operator()(T v, const T& x) const {
    if constexpr (is_complex<T>) v.imag() *= imag_sign;
    return alpha * (v * x);
  }

  TENSPACE_INLINE T operator()(const T& v, const T& x, const T& beta, const T& y) const {
    return (*this)(v, x) + beta * y;
  }
};

}  // namespace

template <class T, class Exec>
void Factors<T, Exec>::multiply(const T& alpha, const Input<T, Exec>& v, Conjugated conjugated,
                                const Input<T, Exec>& x, const T& beta, const Tensor<T, Exec>& y) {
  const char* const call = "multiplication";
  const TimesFactor<T> times{alpha, real_t<T>(conjugated == Conjugated::yes ? -1 : 1)};
  beta == T(0) ? store(call, pointwise(call, times, v, x), y)
               : store(call, pointwise(call, times, v, x, beta, y), y);
}

template <class T, class Exec>
Tensor<T, Exec> Factors<T, Exec>::reciprocals(const Input<T, Exec>& v) {
  const auto result = evaluated("inverse", reciprocal(v));
  if (!std::isfinite(largest_modulus(result))) {
    refuse("inverse", "the operator has a factor of 0 or NaN");
  }
  return result;
}

template <class T, class Exec>
double Factors<T, Exec>::largest_modulus(const Input<T, Exec>& v) {
  const auto space = TensorSpace<T, Exec>(v.shape()).with_exponent(math::infinity<double>);
  return element_norm(space.element(Tensor<T, Exec>(raw_of(v))));
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct Factors<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
