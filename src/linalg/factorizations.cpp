#include <tenspace/array/reductions/generic.hpp>
#include <tenspace/linalg/factorizations.hpp>
#include <tenspace/linalg/structured.hpp>

#include "linalg/column_major.hpp"
#include "linalg/singularity.hpp"

namespace tenspace::detail {
namespace {

/// `svd` and `eigh` need several times the matrix as workspace, and count that in an int.
constexpr Index most_entries_to_iterate_on = Index{1} << 28;

struct AllFinite : All<bool> {
  using is_rarely_used = void;

  template <class Real>
  TENSPACE_INLINE static bool lift(Real value) {
    return math::isfinite(value);
  }
};

/// A working copy. LAPACK may loop or print if it meets NaN.
template <Expression X>
auto finite_copy(const char* call, const X& x) {
  require_may_wait<backend_t<X>>(call);
  const auto copy = column_major_copy(call, x);
  if (!total_of(call, copy, AllFinite{})) {
    throw LinAlgError(message(call, ": an entry of shape ", x.shape(), " is infinite or NaN"));
  }
  return copy;
}

/// Runs `routine(status)`, and throws LinAlgError for the first matrix that it failed on.
template <class Exec, class Routine>
void with_status(const char* call, const Shape& shape, const char* failure,
                 const Routine& routine) {
  if (shape.size() == 0) return;
  const auto status = empty<int, Exec>(batch_shape(shape).size());
  routine(status.data());
  const std::vector<int> codes = status.to_vector();
  const auto failed = std::ranges::find_if(codes, [](int code) { return code != 0; });
  if (failed == codes.end()) return;
  if (*failed < 0) throw DeviceError(message(call, ": LAPACK refused its argument ", -*failed));
  throw LinAlgError(message(call, ": ", matrix_name(shape, failed - codes.begin()), ' ', failure));
}

/// Columns of the identity: an initial basis that is already correct for an empty matrix.
template <class T, class Exec>
Tensor<T, Exec> identity_columns(const Shape& batch, Index rows, Index columns) {
  const auto units = column_major<T, Exec>(batch, rows, columns);
  units.assign(T(0));
  tenspace::diagonal(units, 0, -2, -1).assign(T(1));
  return units;
}

}  // namespace

template <class T, class Exec>
Tensor<T, Exec> Factorizations<T, Exec>::cholesky(const Input& a, const SolveOptions& options) {
  const Index n = square_extent("cholesky", a.shape());
  require_lapack_size("cholesky", n, n);
  const auto work = finite_copy("cholesky", tril(a));
  with_status<Exec>("cholesky", a.shape(), "is not positive definite", [&](int* status) {
    VendorLapack<T, Exec>::cholesky(matrices_of(work), status);
  });
  if (!options.allow_near_singular) Singularity<T, Exec>::check_cholesky("cholesky", a, work);
  return evaluated("cholesky", tril(work));
}

template <class T, class Exec>
QrResult<T, Exec> Factorizations<T, Exec>::qr(const Input& a, Basis basis) {
  const Index m = matrix_shape("qr", a.shape())[0];
  const Index reflectors = std::min(m, a.shape()[-1]);
  const Index columns = basis == Basis::full ? m : reflectors;
  require_lapack_size("qr", m, std::max(columns, a.shape()[-1]));
  const Shape batch = batch_shape(a.shape());
  const auto work = finite_copy("qr", a);
  const auto q = identity_columns<T, Exec>(batch, m, columns);
  if (a.size() > 0) {
    const auto scales = empty<T, Exec>(concatenate(batch, reflectors));
    VendorLapack<T, Exec>::factor_qr(matrices_of(work), vectors_of(scales));
    q(ellipsis, slice({}, reflectors)).assign(work(ellipsis, slice({}, reflectors)));
    VendorLapack<T, Exec>::form_q(matrices_of(q), vectors_of(scales));
  }
  return {q.copy(), evaluated("qr", triu(work(ellipsis, slice({}, columns), whole)))};
}

template <class T, class Exec>
SvdResult<T, Exec> Factorizations<T, Exec>::svd(const char* call, const Input& a, Basis basis) {
  const bool is_wide = matrix_shape(call, a.shape())[0] < a.shape()[-1];
  const Input tall = is_wide ? swapaxes(a, -2, -1) : a;
  const Index m = tall.shape()[-2];
  const Index n = tall.shape()[-1];
  const Index columns = basis == Basis::full ? m : n;
  require_lapack_size(call, m, columns, most_entries_to_iterate_on);
  const Shape batch = batch_shape(a.shape());
  const auto work = finite_copy(call, tall);
  const bool has_vectors = basis != Basis::none;
  const auto u = identity_columns<T, Exec>(batch, m, has_vectors ? columns : 0);
  const auto s = empty<real_t<T>, Exec>(concatenate(batch, n));
  const auto vh = identity_columns<T, Exec>(batch, n, has_vectors ? n : 0);
  with_status<Exec>(call, a.shape(), "did not converge", [&](int* status) {
    VendorLapack<T, Exec>::svd(matrices_of(work), matrices_of(u), vectors_of(s), matrices_of(vh),
                               status);
  });
  if (is_wide) return {swapaxes(vh, -2, -1), s, swapaxes(u, -2, -1)};
  return {u.copy(), s, vh.copy()};
}

template <class T, class Exec>
EighResult<T, Exec> Factorizations<T, Exec>::eigh(const char* call, const Input& a, Basis basis) {
  const Index n = square_extent(call, a.shape());
  require_lapack_size(call, n, n, most_entries_to_iterate_on);
  const auto work = finite_copy(call, tril(a));
  const auto values = empty<real_t<T>, Exec>(batch_shape(a.shape(), 1));
  const bool has_vectors = basis != Basis::none;
  with_status<Exec>(call, a.shape(), "did not converge", [&](int* status) {
    VendorLapack<T, Exec>::eigh(matrices_of(work), vectors_of(values), has_vectors, status);
  });
  return {values, has_vectors ? work.copy() : Tensor<T, Exec>()};
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct Factorizations<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
