#include <cusolverDn.h>

#include <tenspace/array/factories.hpp>

#include "libraries.hpp"
#include "linalg/vendor_lapack.hpp"

namespace tenspace::detail {
namespace gpu {
namespace {

void check(cusolverStatus_t status, const char* routine) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  fail("cuSOLVER", routine, message("status ", int{status}),
       status == CUSOLVER_STATUS_ALLOC_FAILED);
}

struct SolverHandle {
  explicit SolverHandle(const CudaQueue& queue) {
    check(cusolverDnCreate(&handle), "cusolverDnCreate");
    owner.reset(handle, cusolverDnDestroy);
    check(cusolverDnSetStream(handle, queue.exec().cuda_stream()), "cusolverDnSetStream");
  }

  cusolverDnHandle_t handle = nullptr;
  std::shared_ptr<void> owner;
};

/// Asks `size(handle, arguments..., &entries)` for the workspace, and then runs
/// `call(handle, item, work, entries)` for each of `count` matrices.
template <class T, class Call, class Size, class... Arguments>
void for_each_matrix(const char* routine, Index count, const Call& call, Size* size,
                     Arguments... arguments) {
  const auto solver = own_handle<SolverHandle>();
  int entries = 0;
  check(size(solver->handle, arguments..., &entries), routine);
  const Scratch<T> work(entries);
  for (Index item = 0; item < count; ++item) {
    check(call(solver->handle, item, native(work.data()), entries), routine);
  }
}

/// The batched routines are built for many small matrices, and are slow on others.
template <class T>
bool suits_batched_routine(const Matrices<T>& a) {
  return a.count >= 4 && a.count <= blas_limit && a.rows <= 512 && a.columns < 1 << 16;
}

/// The device array of matrix pointers that the batched routines take.
template <class T>
class Addresses {
 public:
  explicit Addresses(const Matrices<T>& a)
      : list_(ramp<Index, Kokkos::Cuda, Index>(
            "addresses", a.count, {reinterpret_cast<Index>(a.data), a.step() * Index{sizeof(T)}})) {
  }

  Native<T>** data() const { return reinterpret_cast<Native<T>**>(list_.data()); }

 private:
  Tensor<Index, Kokkos::Cuda> list_;
};

constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

}  // namespace
}  // namespace gpu

using namespace gpu;

#define TENSPACE_ROUTINE(library, name) \
  routine_for<T>(library##S##name, library##D##name, library##C##name, library##Z##name)

// For the routines whose real and complex forms have different names.
#define TENSPACE_SOLVER_ROUTINE(real, complex) \
  routine_for<T>(cusolverDnS##real, cusolverDnD##real, cusolverDnC##complex, cusolverDnZ##complex)

template <class T, class Exec>
void VendorLapack<T, Exec>::factor_lu(Matrices<T> a, Matrices<int> pivots) {
  const int n = a.rows;
  const Scratch<int> info(a.count);  // only names a zero pivot, which the caller finds itself
  if (suits_batched_routine(a)) {
    const Addresses list(a);
    const auto blas = vendor_blas_handle<Exec>();
    return check(TENSPACE_ROUTINE(cublas, getrfBatched)(handle_of(blas), n, list.data(), n,
                                                        pivots.data, info.data(), a.count),
                 "getrfBatched");
  }
  const auto call = [&](auto handle, Index item, auto* work, int /*entries*/) {
    return TENSPACE_ROUTINE(cusolverDn, getrf)(handle, n, n, native(a[item]), n, work, pivots[item],
                                               info.data());
  };
  for_each_matrix<T>("getrf", a.count, call, TENSPACE_ROUTINE(cusolverDn, getrf_bufferSize), n, n,
                     native(a.data), n);
}

template <class T, class Exec>
void VendorLapack<T, Exec>::solve_lu(Matrices<T> lu, Matrices<int> pivots, Matrices<T> b) {
  const int n = b.rows;
  if (suits_batched_routine(b)) {
    const Addresses factors(lu);
    const Addresses columns(b);
    const auto blas = vendor_blas_handle<Exec>();
    int refused_argument = 0;  // the status says so too
    return check(TENSPACE_ROUTINE(cublas, getrsBatched)(
                     handle_of(blas), CUBLAS_OP_N, n, b.columns, factors.data(), n, pivots.data,
                     columns.data(), n, &refused_argument, b.count),
                 "getrsBatched");
  }
  const auto solver = own_handle<SolverHandle>();
  const Scratch<int> refused_argument(1);
  for (Index item = 0; item < b.count; ++item) {
    check(TENSPACE_ROUTINE(cusolverDn, getrs)(solver->handle, CUBLAS_OP_N, n, b.columns,
                                              native(lu[item]), n, pivots[item], native(b[item]), n,
                                              refused_argument.data()),
          "getrs");
  }
}

template <class T, class Exec>
void VendorLapack<T, Exec>::solve_triangular(Matrices<T> a, const TriangularOptions& options,
                                             Matrices<T> b) {
  const T one = 1;
  const auto solve = [&](auto* routine, auto matrices, auto columns, auto... count) {
    const auto op = options.op == Op::none        ? CUBLAS_OP_N
                    : options.op == Op::transpose ? CUBLAS_OP_T
                                                  : CUBLAS_OP_C;
    const auto blas = vendor_blas_handle<Exec>();
    check(routine(handle_of(blas), CUBLAS_SIDE_LEFT, options.lower ? lower : CUBLAS_FILL_MODE_UPPER,
                  op, options.unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, b.rows,
                  b.columns, native(&one), matrices, b.rows, columns, b.rows, count...),
          "trsm");
  };
  if (suits_batched_routine(b)) {
    const Addresses matrices(a);
    const Addresses columns(b);
    return solve(TENSPACE_ROUTINE(cublas, trsmBatched), matrices.data(), columns.data(),
                 static_cast<int>(b.count));
  }
  for (Index item = 0; item < b.count; ++item) {
    solve(TENSPACE_ROUTINE(cublas, trsm_v2), native(a[item]), native(b[item]));
  }
}

template <class T, class Exec>
void VendorLapack<T, Exec>::cholesky(Matrices<T> a, int* status) {
  const int n = a.rows;
  if (suits_batched_routine(a)) {
    const Addresses list(a);
    return check(TENSPACE_ROUTINE(cusolverDn, potrfBatched)(
                     own_handle<SolverHandle>()->handle, lower, n, list.data(), n, status, a.count),
                 "potrfBatched");
  }
  const auto call = [&](auto handle, Index item, auto* work, int entries) {
    return TENSPACE_ROUTINE(cusolverDn, potrf)(handle, lower, n, native(a[item]), n, work, entries,
                                               status + item);
  };
  for_each_matrix<T>("potrf", a.count, call, TENSPACE_ROUTINE(cusolverDn, potrf_bufferSize), lower,
                     n, native(a.data), n);
}

template <class T, class Exec>
void VendorLapack<T, Exec>::factor_qr(Matrices<T> a, Matrices<T> scales) {
  const Scratch<int> refused_argument(1);
  const auto call = [&](auto handle, Index item, auto* work, int entries) {
    return TENSPACE_ROUTINE(cusolverDn, geqrf)(handle, a.rows, a.columns, native(a[item]), a.rows,
                                               native(scales[item]), work, entries,
                                               refused_argument.data());
  };
  for_each_matrix<T>("geqrf", a.count, call, TENSPACE_ROUTINE(cusolverDn, geqrf_bufferSize), a.rows,
                     a.columns, native(a.data), a.rows);
}

template <class T, class Exec>
void VendorLapack<T, Exec>::form_q(Matrices<T> q, Matrices<T> scales) {
  const Scratch<int> refused_argument(1);
  const auto call = [&](auto handle, Index item, auto* work, int entries) {
    return TENSPACE_SOLVER_ROUTINE(orgqr, ungqr)(handle, q.rows, q.columns, scales.rows,
                                                 native(q[item]), q.rows, native(scales[item]),
                                                 work, entries, refused_argument.data());
  };
  for_each_matrix<T>("orgqr", q.count, call,
                     TENSPACE_SOLVER_ROUTINE(orgqr_bufferSize, ungqr_bufferSize), q.rows, q.columns,
                     scales.rows, native(q.data), q.rows, native(scales.data));
}

template <class T, class Exec>
void VendorLapack<T, Exec>::svd(Matrices<T> a, Matrices<T> u, Matrices<Real> s, Matrices<T> vh,
                                int* status) {
  const Scratch<Real> unconverged(a.columns);
  const auto call = [&](auto handle, Index item, auto* work, int entries) {
    return TENSPACE_ROUTINE(cusolverDn, gesvd)(handle, svd_job(u), svd_job(u), a.rows, a.columns,
                                               native(a[item]), a.rows, s[item], native(u[item]),
                                               u.rows, native(vh[item]), vh.rows, work, entries,
                                               unconverged.data(), status + item);
  };
  for_each_matrix<T>("gesvd", a.count, call, TENSPACE_ROUTINE(cusolverDn, gesvd_bufferSize), a.rows,
                     a.columns);
}

template <class T, class Exec>
void VendorLapack<T, Exec>::eigh(Matrices<T> a, Matrices<Real> values, bool with_vectors,
                                 int* status) {
  const int n = a.rows;
  const auto job = with_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
  const auto call = [&](auto handle, Index item, auto* work, int entries) {
    return TENSPACE_SOLVER_ROUTINE(syevd, heevd)(handle, job, lower, n, native(a[item]), n,
                                                 values[item], work, entries, status + item);
  };
  for_each_matrix<T>("syevd", a.count, call,
                     TENSPACE_SOLVER_ROUTINE(syevd_bufferSize, heevd_bufferSize), job, lower, n,
                     native(a.data), n, values.data);
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct VendorLapack<T, Exec>;
#define TENSPACE_OWN_BACKENDS(X) X(Kokkos::Cuda)
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
