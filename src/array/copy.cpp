#include <tenspace/array/assign.hpp>

namespace tenspace::detail {

template <class T, class Exec>
void copy_entries(const char* call, const RawTensor& from, const RawTensor& to) {
  if (from.shape == to.shape && same_entries(from, to)) return;
  assign<Exec>(call, Stored<T, Exec>{from}, Outputs<T>{{&to}});
}

template <class T, class Exec>
void fill_entries(const T& value, const RawTensor& to) {
  launch<Exec>("fill", constant(value), Outputs<T>{{&to}});
}

#define TENSPACE_INSTANTIATE(T, Exec)                                                   \
  template void copy_entries<T, Exec>(const char*, const RawTensor&, const RawTensor&); \
  template void fill_entries<T, Exec>(const T&, const RawTensor&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
