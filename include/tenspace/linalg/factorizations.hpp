#pragma once

// NumPy's factorisations of the matrices in the last two axes. They wait, and throw LinAlgError
// for an entry that is not finite.

#include <tenspace/linalg/solve.hpp>

namespace tenspace {

/// The result of `qr`: a = q r, with orthonormal columns in q and an upper triangular r.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct QrResult {
  Tensor<T, Exec> q;
  Tensor<T, Exec> r;
};

/// The result of `svd`: a = u diag(s) vh, with s descending.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct SvdResult {
  Tensor<T, Exec> u;
  Tensor<real_t<T>, Exec> s;
  Tensor<T, Exec> vh;
};

/// The result of `eigh`: ascending eigenvalues, and their orthonormal eigenvectors as columns.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
struct EighResult {
  Tensor<real_t<T>, Exec> eigenvalues;
  Tensor<T, Exec> eigenvectors;
};

/// Options of `qr`.
struct QrOptions {
  bool complete = false;  ///< whether q is square, instead of having min(m, n) columns
};

/// Options of `svd`.
struct SvdOptions {
  bool full_matrices = true;  ///< whether u and vh are square, instead of cut to min(m, n)
};

namespace detail {

/// How many of a factorisation's vectors are wanted.
enum class Basis { none, reduced, full };

template <class T, class Exec>
struct Factorizations {
  using Input = Tensor<const T, Exec>;

  static Tensor<T, Exec> cholesky(const Input& a, const SolveOptions& options);
  static QrResult<T, Exec> qr(const Input& a, Basis basis);
  static SvdResult<T, Exec> svd(const char* call, const Input& a, Basis basis);
  static EighResult<T, Exec> eigh(const char* call, const Input& a, Basis basis);
};

template <Expression A>
using FactorizationsOf = Factorizations<algebra_t<A>, backend_t<A>>;

}  // namespace detail

/// The Cholesky factor: the lower triangular l with a = l lᴴ, from the lower triangle of `a`.
/// Throws LinAlgError unless the matrix is positive definite to working precision.
template <Expression A>
auto cholesky(const A& a, const SolveOptions& options = {}) {
  return detail::FactorizationsOf<A>::cholesky(detail::stored("cholesky", a), options);
}

/// The QR factorisation of `a`, by Householder reflections.
template <Expression A>
auto qr(const A& a, const QrOptions& options = {}) {
  return detail::FactorizationsOf<A>::qr(
      detail::stored("qr", a), options.complete ? detail::Basis::full : detail::Basis::reduced);
}

/// The singular value decomposition of `a`.
template <Expression A>
auto svd(const A& a, const SvdOptions& options = {}) {
  return detail::FactorizationsOf<A>::svd(
      "svd", detail::stored("svd", a),
      options.full_matrices ? detail::Basis::full : detail::Basis::reduced);
}

/// The singular values of `a`, descending.
template <Expression A>
auto svdvals(const A& a) {
  return detail::FactorizationsOf<A>::svd("svdvals", detail::stored("svdvals", a),
                                          detail::Basis::none)
      .s;
}

/// The eigendecomposition of a symmetric or Hermitian matrix, from the lower triangle of `a`.
template <Expression A>
auto eigh(const A& a) {
  return detail::FactorizationsOf<A>::eigh("eigh", detail::stored("eigh", a), detail::Basis::full);
}

/// The ascending eigenvalues of a symmetric or Hermitian matrix, from the lower triangle of `a`.
template <Expression A>
auto eigvalsh(const A& a) {
  return detail::FactorizationsOf<A>::eigh("eigvalsh", detail::stored("eigvalsh", a),
                                           detail::Basis::none)
      .eigenvalues;
}

}  // namespace tenspace
