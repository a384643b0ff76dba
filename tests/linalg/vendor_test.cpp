// The public calls check their arguments, so a vendor's refusal must be provoked from within.

#include "linalg/kernels_version.hpp"
#include "linalg/vendor_fft.hpp"
#include "linalg/vendor_lapack.hpp"
#include "linalg/vendor_sparse.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(Vendors, DefaultBackend);

TYPED_TEST(Vendors, RefusalsBecomeErrors) {
  USING_TYPES;
  namespace detail = ts::detail;
  const auto a = ts::ones<T, Exec>({2, 2});
  T* const data = a.data();
  const detail::FftLayout no_points{detail::FftKind::forward, 1, {-1}, 1, {{1}}, {{1}}, true};
  EXPECT_ERROR((detail::VendorFft<T, Exec>::plan(no_points, data, data)), DeviceError, "FFT");

  if constexpr (!detail::is_host<Exec>) {  // the host's BLAS may end the program instead
    const detail::BlasMatrix<const T> no_pitch{data, 0, 'N', 0};
    EXPECT_ERROR((detail::VendorBlas<T, Exec>::gemm_batched(
                     {2, 2, 2, 2, 1, 0, no_pitch, no_pitch, {data, 2, 'N', 0}})),
                 DeviceError, "cuBLAS", "gemm");
    EXPECT_ERROR((detail::VendorLapack<T, Exec>::factor_qr({data, -2, -2, 1}, {data, 2, 1, 1})),
                 DeviceError, "cuSOLVER", "geqrf");
    EXPECT_ERROR((detail::VendorSparse<T, Exec>::multiply({{-2, 1, nullptr, nullptr, data},
                                                           2,
                                                           ts::Op::none,
                                                           1,
                                                           0,
                                                           {data, 2, 1, 1, 1},
                                                           {data, 2, 1, 1, 1}})),
                 DeviceError, "cuSPARSE");

    if (kokkos_kernels_is_before(4, 0)) {  // which borrows the queue's handle
      const auto blas = detail::vendor_blas_handle<Exec>();
      void* const handle = std::exchange(blas.object, nullptr);
      EXPECT_ERROR(ts::matmul(a, a), DeviceError, "BLAS", "gemm");
      blas.object = handle;
    }
  }
  EXPECT_TRUE(equals(ts::matmul(a, a), {2, 2, 2, 2}));
}

}  // namespace
}  // namespace tests
