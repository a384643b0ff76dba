#pragma once

// Tests whether a factored matrix is singular to working precision, whatever the scaling of its
// rows and columns.

#include <tenspace/array/tensor.hpp>

namespace tenspace::detail {

/// Each call waits, and throws LinAlgError for the first singular matrix. NaN is not reported.
template <class T, class Exec>
struct Singularity {
  using Input = Tensor<const T, Exec>;
  using Factors = Tensor<T, Exec>;

  /// `lu` and `pivots` are what `factor_lu` made of `a`.
  static void check_lu(const char* call, const Input& a, const Factors& lu,
                       const Tensor<int, Exec>& pivots, bool allow_near_singular);

  /// Only the lower triangles count. `l` is column-major.
  static void check_cholesky(const char* call, const Input& a, const Factors& l);
};

}  // namespace tenspace::detail
