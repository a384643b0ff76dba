#include <dlfcn.h>

#include <tenspace/core/kokkos.hpp>

#include "linalg/kokkos_kernels.hpp"

namespace tenspace::detail {

// Which BLAS a program gets is settled only when it is loaded, so ask the loader.
template <class Exec>
std::string vendor_blas_description() {
  if (void* describe = dlsym(RTLD_DEFAULT, "openblas_get_config")) {
    return reinterpret_cast<const char* (*)()>(describe)();
  }
  Dl_info library{};
  const void* routine = dlsym(RTLD_DEFAULT, "dgemm_");
  return routine != nullptr && dladdr(routine, &library) != 0 ? library.dli_fname : "a static BLAS";
}

#define TENSPACE_INSTANTIATE(Exec) template std::string vendor_blas_description<Exec>();
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
