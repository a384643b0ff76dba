#include <tenspace/core/hash.hpp>
#include <tenspace/operators/operator_norm.hpp>

namespace tenspace::detail {
namespace {

struct Noise {
  TENSPACE_INLINE double operator()(Index position) const {
    return (static_cast<double>(scramble(position) >> 12) + 0.5) * 0x1p-51 - 1;
  }
};

}  // namespace

template <class T, class Exec>
void fill_with_noise(const Tensor<T, Exec>& out) {
  store("noise", map(Noise{}, Positions(out.shape())), out);
}

#define TENSPACE_INSTANTIATE(T, Exec) template void fill_with_noise(const Tensor<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
