#include <tenspace/operators/detail/factors.hpp>

namespace tenspace::detail {
namespace {

template <class T>
struct TimesFactor {
  real_t<T> imag_sign;

  TENSPACE_INLINE T operator()(T v, const T& x) const {
    if constexpr (is_complex<T>) v.imag() *= imag_sign;
    return v * x;
  }
};

}  // namespace

template <class T, class Exec>
void multiply_entries(const Input<T, Exec>& v, Conjugated conjugated, const Input<T, Exec>& x,
                      const Tensor<T, Exec>& out) {
  const TimesFactor<T> times{real_t<T>(conjugated == Conjugated::yes ? -1 : 1)};
  store("multiplication", pointwise("multiplication", times, v, x), out);
}

#define TENSPACE_INSTANTIATE(T, Exec)                                        \
  template void multiply_entries<T, Exec>(const Input<T, Exec>&, Conjugated, \
                                          const Input<T, Exec>&, const Tensor<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
