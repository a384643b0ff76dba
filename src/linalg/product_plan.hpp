#pragma once

// Maps strided, batched matrices to (strided batched) GEMM calls. No entry is touched here.

#include <vector>

#include "linalg/matrix_stack.hpp"
#include "linalg/vendor_blas.hpp"

namespace tenspace::detail {

/// `c = a b` over the batch of `c`. No extent is 0, and none exceeds `blas_limit`.
struct ProductViews {
  MatrixFactor a;
  MatrixFactor b;
  RawTensor c;
};

/// `views` or the product of their transposes, whichever needs fewer copies.
ProductViews best_orientation(const ProductViews& views);

bool blas_can_read(const MatrixFactor& factor);
bool blas_can_write(const RawTensor& output);

/// One batch axis, with each array's stride along it.
struct BatchLoop {
  Index extent = 1;
  Index a = 0;
  Index b = 0;
  Index c = 0;
};

struct BlasLayout {
  int pitch;  ///< the leading dimension
  char operation;
};

struct ProductPlan {
  int m;
  int n;
  int k;
  BlasLayout a;
  BlasLayout b;
  BlasLayout c;
  BatchLoop batched_loop;
  std::vector<BatchLoop> outer_loops;
};

/// For views that BLAS can take. A batch that shares one factor becomes a larger matrix where the
/// strides allow.
ProductPlan plan_product(const ProductViews& views);

}  // namespace tenspace::detail
