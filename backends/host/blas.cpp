#include <cstdlib>

#include <dlfcn.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "core/host_memory.hpp"
#include "fortran.hpp"
#include "linalg/blas_scope.hpp"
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

namespace {

/// Which BLAS a program gets is settled only when it is loaded, so ask the loader.
const char* blas_file() {
  Dl_info library{};
  const void* const routine = dlsym(RTLD_DEFAULT, "dgemm_");
  return routine != nullptr && dladdr(routine, &library) != 0 ? library.dli_fname : nullptr;
}

/// A function of the BLAS in use, or null. Another BLAS may be loaded too, and never run.
template <class Function>
Function* blas_function(const char* name) {
  const char* const file = blas_file();
  void* const library = file != nullptr ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (library == nullptr) return nullptr;
  void* const function = dlsym(library, name);
  dlclose(library);
  return reinterpret_cast<Function*>(function);
}

void prepare_blas() {
  // OpenBLAS maps this much in its first call, and tries for ever if it cannot.
  if (blas_function<const char*()>("openblas_get_config") != nullptr) {
    require_room("OpenBLAS", std::size_t{129} << 20);
  }
#if defined(_OPENMP) && defined(__GNUC__) && !defined(__clang__)
  // MKL's single library would take Intel's OpenMP, whose results are wrong beside GNU's.
  constexpr int gnu_threads = 3;
  auto* const set_layer = blas_function<int(int)>("MKL_Set_Threading_Layer");
  if (set_layer != nullptr && std::getenv("MKL_THREADING_LAYER") == nullptr) set_layer(gnu_threads);
#endif
}

}  // namespace

BlasScope::BlasScope() {
  static const bool is_prepared [[maybe_unused]] = (prepare_blas(), true);
#ifdef _OPENMP
  if (on_starting_thread()) return;
  threads_before_ = omp_get_max_threads();
  omp_set_num_threads(1);
#endif
}

BlasScope::~BlasScope() {
#ifdef _OPENMP
  if (threads_before_ > 0) omp_set_num_threads(threads_before_);
#endif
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

template <class Exec>
std::string vendor_blas_description() {
  const host::BlasScope scope;
  if (auto* const describe = host::blas_function<const char*()>("openblas_get_config")) {
    return describe();
  }
  if (auto* const describe = host::blas_function<void(char*, int)>("MKL_Get_Version_String")) {
    std::array<char, 256> text{};
    describe(text.data(), static_cast<int>(text.size()) - 1);
    return text.data();
  }
  const char* const file = host::blas_file();
  return file != nullptr ? file : "a static BLAS";
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct VendorBlas<T, Exec>;
#define TENSPACE_OWN_BACKENDS TENSPACE_FOR_EACH_HOST_BACKEND
#include "core/instantiate_for_scalars.inc"

#define TENSPACE_INSTANTIATE(Exec) template std::string vendor_blas_description<Exec>();
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
