#include <tenspace/space/norm.hpp>

namespace tenspace::detail {

template <class T, class Exec>
double element_distance(const Element<T, Exec>& x, const Element<T, Exec>& y) {
  if (structure_of(x.space())->measures_stored_parts()) return stored_distance(x, y);
  return distance("dist", *structure_of(x.space()), {x.space().local_shape()}, x.local(),
                  y.local());
}

#define TENSPACE_INSTANTIATE(T, Exec) \
  template double element_distance(const Element<T, Exec>&, const Element<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
