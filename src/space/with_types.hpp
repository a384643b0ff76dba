#pragma once

#include <tenspace/core/backend.hpp>
#include <tenspace/space/detail/erased_space.hpp>

namespace tenspace::detail {

/// Calls `f.template operator()<T, Exec>()` with the entry type and the backend of `space`.
template <class F>
void with_types_of(const ErasedSpace& space, const F& f) {
  for_each_backend([&]<class Exec>(Backend<Exec> backend) {
    if (backend.name() != space.backend) return;
    if (space.type == entry_type<float>) f.template operator()<float, Exec>();
    if (space.type == entry_type<double>) f.template operator()<double, Exec>();
    if (space.type == entry_type<complex<float>>) f.template operator()<complex<float>, Exec>();
    if (space.type == entry_type<complex<double>>) f.template operator()<complex<double>, Exec>();
  });
}

}  // namespace tenspace::detail
