#pragma once

#include <filesystem>

#include <tenspace/linalg/sparse.hpp>

namespace tenspace {

/// Options of `load_matrix_market`.
struct MatrixMarketOptions {
  /// A file with over this many more rows than entries is refused. Each row takes memory, so a few
  /// bytes could otherwise claim gigabytes.
  Index max_empty_rows = Index{1} << 24;
};

namespace detail {

/// Explicitly instantiated.
template <class T, class Exec>
struct MatrixMarket {
  static CsrMatrix<T, Exec> load(const std::filesystem::path& path,
                                 const MatrixMarketOptions& options);
  static void save(const std::filesystem::path& path, const CsrMatrix<T, Exec>& matrix);
};

}  // namespace detail

/// Reads a Matrix Market file of any format, field and symmetry. Duplicate entries are summed, and
/// those of a pattern are 1. Throws IoError, also for complex values and a real `T`.
template <Floating T, class Exec = Kokkos::DefaultExecutionSpace>
CsrMatrix<T, Exec> load_matrix_market(const std::filesystem::path& path,
                                      const MatrixMarketOptions& options = {}) {
  return detail::allocating("load_matrix_market",
                            [&] { return detail::MatrixMarket<T, Exec>::load(path, options); });
}

/// Writes a Matrix Market file, with enough digits to be read back exactly. An existing file is
/// replaced only once the new one is complete.
template <class T, class Exec>
void save_matrix_market(const std::filesystem::path& path, const CsrMatrix<T, Exec>& matrix) {
  detail::MatrixMarket<T, Exec>::save(path, matrix);
}

}  // namespace tenspace
