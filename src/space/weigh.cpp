#include <tenspace/array/eval.hpp>
#include <tenspace/array/ufuncs/functions.hpp>
#include <tenspace/space/detail/erased_space.hpp>

namespace tenspace::detail {
namespace {

struct ApplyWeight {
  Weigh how;

  template <class T>
  TENSPACE_INLINE T operator()(const T& x, real_t<T> weight) const {
    return how == Weigh::multiply ? weight * x : math::divide(x, weight);
  }
};

}  // namespace

template <class T, class Exec>
void weigh(Weigh how, const FlatWeights<real_t<T>, Exec>& weights, const Tensor<const T, Exec>& x,
           const Tensor<T, Exec>& out) {
  Tensor<const T, Exec> source = x;
  for (const auto& factor : weights.factors) {
    store("adjoint", map(ApplyWeight{how}, source, factor), out);
    source = out;
  }
  store("adjoint", source, out);
}

#define TENSPACE_INSTANTIATE(T, Exec)                                      \
  template void weigh<T, Exec>(Weigh, const FlatWeights<real_t<T>, Exec>&, \
                               const Tensor<const T, Exec>&, const Tensor<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
