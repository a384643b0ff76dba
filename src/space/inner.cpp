#include <tenspace/space/inner.hpp>

namespace tenspace::detail {

template <class T, class Exec>
wide_t<T> element_inner(const Element<T, Exec>& x, const Element<T, Exec>& y) {
  if (structure_of(x.space())->has_custom_metric()) return stored_inner(x, y);
  return inner_product(*structure_of(x.space()), x.local(), y.local());
}

#define TENSPACE_INSTANTIATE(T, Exec) \
  template wide_t<T> element_inner(const Element<T, Exec>&, const Element<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
