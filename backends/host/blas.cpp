#include <dlfcn.h>

#include "fortran.hpp"
#include "linalg/vendor_blas.hpp"

namespace tenspace::detail {
namespace host {

template <class T>
using Gemm = void(Letter op_a, Letter op_b, In m, In n, In k, const T* alpha, const T* a, In lda,
                  const T* b, In ldb, const T* beta, T* c, In ldc, LetterCount, LetterCount);

extern "C" {
Gemm<float> sgemm_;
Gemm<double> dgemm_;
Gemm<Complex8> cgemm_;
Gemm<Complex16> zgemm_;
}

}  // namespace host

template <class T, class Exec>
void VendorBlas<T, Exec>::gemm_batched(const BlasProduct<T>& product) {
  using namespace host;
  const BlasProduct<T>& p = product;
  for_each_item<Exec>("gemm", p.count, 1.0 * p.m * p.n * p.k, [&](Index item) {
    fortran(routine_for<T>(sgemm_, dgemm_, cgemm_, zgemm_), p.a.operation, p.b.operation, p.m, p.n,
            p.k, p.alpha, p.a.data + item * p.a.step, p.a.pitch, p.b.data + item * p.b.step,
            p.b.pitch, p.beta, p.c.data + item * p.c.step, p.c.pitch);
  });
}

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

#define TENSPACE_INSTANTIATE(T, Exec) template struct VendorBlas<T, Exec>;
#define TENSPACE_OWN_BACKENDS TENSPACE_FOR_EACH_HOST_BACKEND
#include "core/instantiate_for_scalars.inc"

#define TENSPACE_INSTANTIATE(Exec) template std::string vendor_blas_description<Exec>();
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
