#include <tenspace/operators/pointwise.hpp>

namespace tenspace::detail {
namespace {

template <class Real>
struct ExtendLength {
  Real root_of_weight;

  template <class T>
  TENSPACE_INLINE Real operator()(Real so_far, const T& component) const {
    return length(Vector<T, 2>{{T(so_far), root_of_weight * component}});
  }
};

}  // namespace

template <class T, class Exec>
Tensor<real_t<T>, Exec> euclidean_lengths(const Input<T, Exec>& v, const std::vector<double>& c) {
  using Real = real_t<T>;
  const auto lengths = zeros<Real, Exec>(reduced_shape(v.shape(), AxisSet(1), {}));
  for (Index k = 0; k < std::ssize(c); ++k) {
    const ExtendLength<Real> extend{static_cast<Real>(std::sqrt(c[k]))};
    store("lengths", map(extend, lengths, v(k)), lengths);
  }
  return lengths;
}

#define TENSPACE_INSTANTIATE(T, Exec)                                                \
  template Tensor<real_t<T>, Exec> euclidean_lengths<T, Exec>(const Input<T, Exec>&, \
                                                              const std::vector<double>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
