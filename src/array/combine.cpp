#include <tenspace/array/detail/combine.hpp>
#include <tenspace/math/complex.hpp>

namespace tenspace::detail {
namespace {

template <class Coefficient, class T, class Exec>
void combine_with(const char* call, const Coefficient& a, const Tensor<const T, Exec>& x,
                  const Coefficient& b, const Tensor<const T, Exec>& y,
                  const Tensor<T, Exec>& out) {
  const Coefficient zero(0);
  if (a != zero && b != zero)
    return store(call, pointwise(call, Combine<Coefficient>{a, b}, x, y), out);
  const Coefficient& factor = a != zero ? a : b;
  const auto& term = a != zero ? x : y;
  if (factor == zero) return store(call, T(0), out);
  if (factor == Coefficient(1)) return store(call, term, out);
  store(call, pointwise(call, Scale<Coefficient>{factor}, term), out);
}

}  // namespace

template <class T, class Exec>
void combine(const char* call, const T& a, const Tensor<const T, Exec>& x, const T& b,
             const Tensor<const T, Exec>& y, const Tensor<T, Exec>& out) {
  // A real coefficient must not turn (∞, 0) into (∞, NaN).
  if (math::imag(a) == 0 && math::imag(b) == 0) {
    combine_with(call, math::real(a), x, math::real(b), y, out);
  } else {
    combine_with(call, a, x, b, y, out);
  }
}

#define TENSPACE_INSTANTIATE(T, Exec)                                                           \
  template void combine<T, Exec>(const char*, const T&, const Tensor<const T, Exec>&, const T&, \
                                 const Tensor<const T, Exec>&, const Tensor<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
