#include <cublas_v2.h>

#include <tenspace/core/kokkos.hpp>

#include "core/message.hpp"
#include "linalg/kokkos_kernels.hpp"

namespace tenspace::detail {

template <>
std::string vendor_blas_description<Kokkos::Cuda>() {
  return message("cuBLAS ", CUBLAS_VER_MAJOR, '.', CUBLAS_VER_MINOR, '.', CUBLAS_VER_PATCH);
}

}  // namespace tenspace::detail
