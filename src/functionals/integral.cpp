#include <tenspace/functionals/detail/called.hpp>
#include <tenspace/space/detail/weighted_sum.hpp>

namespace tenspace::detail {
namespace {

struct Weighted {
  TENSPACE_INLINE double operator()(double weight, double value) const { return weight * value; }
};

}  // namespace

template <class Real, class Exec>
double integral(const Structure<Real, Exec>& space, const Tensor<Real, Exec>& values) {
  return space.flat.constant * weighted_sum("integral", space, {space.held}, Weighted{}, values);
}

#define TENSPACE_INSTANTIATE(Real, Exec) \
  template double integral(const Structure<Real, Exec>&, const Tensor<Real, Exec>&);
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
