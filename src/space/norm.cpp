#include <tenspace/space/norm.hpp>

namespace tenspace::detail {

Window narrowed(const Window& window, int axis, Index part) {
  Window block{with_extent(window.shape, axis, 1), window.origin};
  block.origin[axis] += part;
  return block;
}

template <class T, class Exec>
double element_norm(const Element<T, Exec>& x) {
  if (structure_of(x.space())->measures_stored_parts()) return stored_norm(x);
  return distance("norm", *structure_of(x.space()), {x.space().local_shape()}, x.local(),
                  constant(real_t<T>(0)));
}

#define TENSPACE_INSTANTIATE(T, Exec) template double element_norm(const Element<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
