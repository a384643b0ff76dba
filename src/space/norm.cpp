#include <tenspace/space/norm.hpp>

namespace tenspace::detail {

Window narrowed(const Window& window, int axis, Index part) {
  std::vector<Index> extents(window.shape.begin(), window.shape.end());
  extents[axis] = 1;
  Window block{Shape(extents), window.origin};
  block.origin[axis] += part;
  return block;
}

template <class T, class Exec>
double element_norm(const Element<T, Exec>& x) {
  return distance("norm", *structure_of(x.space()), {x.shape()}, x.tensor(),
                  constant(real_t<T>(0)));
}

#define TENSPACE_INSTANTIATE(T, Exec) template double element_norm(const Element<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
