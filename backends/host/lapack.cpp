#include <cmath>
#include <vector>

#include "core/message.hpp"
#include "fortran.hpp"
#include "linalg/vendor_lapack.hpp"

namespace tenspace::detail {
namespace host {

template <class T>
using Getrf = void(In m, In n, T* a, In lda, int* pivots, int* info);
template <class T>
using Getrs = void(Letter op, In n, In columns, const T* a, In lda, const int* pivots, T* b, In ldb,
                   int* info, LetterCount);
template <class T>
using Trsm = void(Letter side, Letter triangle, Letter op, Letter diagonal, In m, In n,
                  const T* alpha, const T* a, In lda, T* b, In ldb, LetterCount, LetterCount,
                  LetterCount, LetterCount);
template <class T>
using Potrf = void(Letter triangle, In n, T* a, In lda, int* info, LetterCount);
template <class T>
using Geqrf = void(In m, In n, T* a, In lda, T* scales, T* work, In lwork, int* info);
template <class T>
using Orgqr = void(In m, In n, In k, T* a, In lda, const T* scales, T* work, In lwork, int* info);

// For complex types these two take more workspace.
template <class T, class... RealWork>
using Gesdd = void(Letter job, In m, In n, T* a, In lda, real_t<T>* s, T* u, In ldu, T* vh, In ldvh,
                   T* work, In lwork, RealWork..., int* iwork, int* info, LetterCount);
template <class T, class... RealWork>
using Syevd = void(Letter job, Letter triangle, In n, T* a, In lda, real_t<T>* values, T* work,
                   In lwork, RealWork..., int* iwork, In liwork, int* info, LetterCount,
                   LetterCount);

// clang-format off
extern "C" {
Getrf<float> sgetrf_; Getrf<double> dgetrf_; Getrf<Complex8> cgetrf_; Getrf<Complex16> zgetrf_;
Getrs<float> sgetrs_; Getrs<double> dgetrs_; Getrs<Complex8> cgetrs_; Getrs<Complex16> zgetrs_;
Trsm<float> strsm_; Trsm<double> dtrsm_; Trsm<Complex8> ctrsm_; Trsm<Complex16> ztrsm_;
Potrf<float> spotrf_; Potrf<double> dpotrf_; Potrf<Complex8> cpotrf_; Potrf<Complex16> zpotrf_;
Geqrf<float> sgeqrf_; Geqrf<double> dgeqrf_; Geqrf<Complex8> cgeqrf_; Geqrf<Complex16> zgeqrf_;
Orgqr<float> sorgqr_; Orgqr<double> dorgqr_; Orgqr<Complex8> cungqr_; Orgqr<Complex16> zungqr_;
Gesdd<float> sgesdd_; Gesdd<Complex8, float*> cgesdd_;
Gesdd<double> dgesdd_; Gesdd<Complex16, double*> zgesdd_;
Syevd<float> ssyevd_; Syevd<Complex8, float*, In> cheevd_;
Syevd<double> dsyevd_; Syevd<Complex16, double*, In> zheevd_;
}
// clang-format on

namespace {

template <class Exec, class T, class Work>
void for_each_matrix(const char* label, const Matrices<T>& a, const Work& work) {
  for_each_item<Exec>(label, a.count, static_cast<double>(a.step()) * a.rows, work);
}

/// For routines that can only fail on a wrong argument.
void require_accepted(const char* routine, int info) {
  if (info < 0) throw DeviceError(message("LAPACK's ", routine, " refused its argument ", -info));
}

/// Makes LAPACK's workspace query through `call(work, size)`, and then the real call. It runs
/// inside a kernel, so it must not use the pool: freeing a block makes Kokkos fence on that kernel.
template <class T, class Call>
void with_workspace(const Call& call) {
  T wanted{};
  call(&wanted, -1);
  // A float cannot hold every size, and may have been rounded down.
  const double size = Kokkos::complex<double>(wanted).real() * (1 + 0x1p-22) + 1;
  std::vector<T> work(std::min<Index>(static_cast<Index>(size), blas_limit));
  call(work.data(), static_cast<int>(work.size()));
}

}  // namespace
}  // namespace host

using namespace host;

template <class T, class Exec>
void VendorLapack<T, Exec>::factor_lu(Matrices<T> a, Matrices<int> pivots) {
  for_each_matrix<Exec>("getrf", a, [&](Index item) {
    int info = 0;
    fortran(routine_for<T>(sgetrf_, dgetrf_, cgetrf_, zgetrf_), a.rows, a.rows, a[item], a.rows,
            pivots[item], &info);
    require_accepted("getrf", info);
  });
}

template <class T, class Exec>
void VendorLapack<T, Exec>::solve_lu(Matrices<T> lu, Matrices<int> pivots, Matrices<T> b) {
  for_each_matrix<Exec>("getrs", b, [&](Index item) {
    int info = 0;
    fortran(routine_for<T>(sgetrs_, dgetrs_, cgetrs_, zgetrs_), 'N', b.rows, b.columns, lu[item],
            b.rows, pivots[item], b[item], b.rows, &info);
    require_accepted("getrs", info);
  });
}

template <class T, class Exec>
void VendorLapack<T, Exec>::solve_triangular(Matrices<T> a, const TriangularOptions& options,
                                             Matrices<T> b) {
  const char op = options.op == Op::none ? 'N' : options.op == Op::transpose ? 'T' : 'C';
  for_each_matrix<Exec>("trsm", b, [&](Index item) {
    fortran(routine_for<T>(strsm_, dtrsm_, ctrsm_, ztrsm_), 'L', options.lower ? 'L' : 'U', op,
            options.unit_diagonal ? 'U' : 'N', b.rows, b.columns, T(1), a[item], b.rows, b[item],
            b.rows);
  });
}

template <class T, class Exec>
void VendorLapack<T, Exec>::cholesky(Matrices<T> a, int* status) {
  for_each_matrix<Exec>("potrf", a, [&](Index item) {
    fortran(routine_for<T>(spotrf_, dpotrf_, cpotrf_, zpotrf_), 'L', a.rows, a[item], a.rows,
            status + item);
  });
}

template <class T, class Exec>
void VendorLapack<T, Exec>::factor_qr(Matrices<T> a, Matrices<T> scales) {
  for_each_matrix<Exec>("geqrf", a, [&](Index item) {
    with_workspace<T>([&](T* work, int size) {
      int info = 0;
      fortran(routine_for<T>(sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_), a.rows, a.columns, a[item],
              a.rows, scales[item], work, size, &info);
      require_accepted("geqrf", info);
    });
  });
}

template <class T, class Exec>
void VendorLapack<T, Exec>::form_q(Matrices<T> q, Matrices<T> scales) {
  for_each_matrix<Exec>("orgqr", q, [&](Index item) {
    with_workspace<T>([&](T* work, int size) {
      int info = 0;
      fortran(routine_for<T>(sorgqr_, dorgqr_, cungqr_, zungqr_), q.rows, q.columns, scales.rows,
              q[item], q.rows, scales[item], work, size, &info);
      require_accepted("orgqr", info);
    });
  });
}

template <class T, class Exec>
void VendorLapack<T, Exec>::svd(Matrices<T> a, Matrices<T> u, Matrices<Real> s, Matrices<T> vh,
                                int* status) {
  const Index m = a.rows;
  const Index n = a.columns;
  const Index real_size = svd_job(u) == 'N' ? 7 * n : n * std::max(5 * n + 7, 2 * m + 2 * n + 1);
  for_each_matrix<Exec>("gesdd", a, [&](Index item) {
    std::vector<Real> reals(is_complex<T> ? real_size : 0);
    std::vector<int> integers(8 * n);
    with_workspace<T>([&](T* work, int size) {
      const auto call = [&](auto... real_work) {
        fortran(routine_for<T>(sgesdd_, dgesdd_, cgesdd_, zgesdd_), svd_job(u), a.rows, a.columns,
                a[item], a.rows, s[item], u[item], u.rows, vh[item], vh.rows, work, size,
                real_work..., integers.data(), status + item);
      };
      if constexpr (is_complex<T>) {
        call(reals.data());
      } else {
        call();
      }
    });
  });
}

template <class T, class Exec>
void VendorLapack<T, Exec>::eigh(Matrices<T> a, Matrices<Real> values, bool with_vectors,
                                 int* status) {
  const int n = a.rows;
  const int real_size = with_vectors ? 1 + 5 * n + 2 * n * n : n;
  const int integer_size = 3 + 5 * n;
  for_each_matrix<Exec>("syevd", a, [&](Index item) {
    std::vector<Real> reals(is_complex<T> ? real_size : 0);
    std::vector<int> integers(integer_size);
    with_workspace<T>([&](T* work, int size) {
      const auto call = [&](auto... real_work) {
        fortran(routine_for<T>(ssyevd_, dsyevd_, cheevd_, zheevd_), with_vectors ? 'V' : 'N', 'L',
                n, a[item], n, values[item], work, size, real_work..., integers.data(),
                integer_size, status + item);
      };
      if constexpr (is_complex<T>) {
        call(reals.data(), real_size);
      } else {
        call();
      }
    });
  });
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct VendorLapack<T, Exec>;
#define TENSPACE_OWN_BACKENDS TENSPACE_FOR_EACH_HOST_BACKEND
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
