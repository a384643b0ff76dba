#pragma once

// Arrays whose last two axes are matrices, and whose other axes are a batch.

#include <optional>

#include <tenspace/linalg/matmul.hpp>
#include <tenspace/linalg/structured.hpp>

namespace tenspace::detail {

/// `shape` without its last `axes`.
Shape batch_shape(const Shape& shape, int axes = 2);

RawTensor transposed_matrices(const RawTensor& array);

/// A view of `array` with its broadcast batch axes reduced to extent 1.
RawTensor without_broadcast_batches(const RawTensor& array);

/// Throws ShapeError unless `c` is the shape of the product.
void require_product_shape(const char* call, const Shape& a, const Shape& b, const Shape& c,
                           Vectors vectors, Op op_a, Op op_b);

/// Throws ValueError unless a product may write `output` while it reads `input`.
void require_no_alias(const char* call, const RawTensor& input, const RawTensor& output);

/// A factor of a product, as a view to which its operation has been applied.
struct MatrixFactor {
  RawTensor array;
  bool is_conjugated = false;

  MatrixFactor transposed() const { return {transposed_matrices(array), is_conjugated}; }
};

MatrixFactor factor_of(const RawTensor& array, Op op, bool has_complex_entries);

/// The factor's values in a new, row-major array, without broadcast batch axes.
template <class T, class Exec>
RawTensor dense_copy(const char* call, const MatrixFactor& factor);

/// Runs `product(dense)` on a row-major temporary for an output whose strides a vendor cannot take.
template <class T, class Exec, class Product>
void through_dense_output(const char* call, const T& beta, const RawTensor& output,
                          const Product& product) {
  const RawTensor dense = allocate<Exec>(output.shape, sizeof(T));
  if (beta != T(0)) copy_entries<Exec>(call, output, dense);
  product(dense);
  copy_entries<Exec>(call, dense, output);
}

}  // namespace tenspace::detail
