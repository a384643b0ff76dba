#include "linalg/matrix_stack.hpp"

#include <tenspace/linalg/products.hpp>

#include "core/message.hpp"

namespace tenspace::detail {

Shape batch_shape(const Shape& shape, int axes) {
  return Shape(std::span(shape.begin(), shape.end() - axes));
}

Shape matrix_shape(const char* call, const Shape& shape) {
  if (shape.rank() < 2) throw ShapeError(message(call, ": needs matrices, got shape ", shape));
  return {shape[-2], shape[-1]};
}

Index square_extent(const char* call, const Shape& shape) {
  if (matrix_shape(call, shape)[0] != shape[-1]) {
    throw ShapeError(message(call, ": needs square matrices, got shape ", shape));
  }
  return shape[-1];
}

RawTensor transposed_matrices(const RawTensor& array) { return swap_axes(array, -2, -1); }

RawTensor without_broadcast_batches(const RawTensor& array) {
  RawTensor own = array;
  for (int axis = 0; axis < array.shape.rank() - 2; ++axis) {
    if (array.strides[axis] == 0 && array.shape[axis] > 1) own = narrow(own, axis, 0, 1);
  }
  return own;
}

RawTensor laid_along(const char* call, const RawTensor& factors, const Shape& shape, int axis) {
  if (factors.shape != Shape(shape[axis])) {
    throw ShapeError(message(call, ": axis ", axis, " of shape ", shape, " needs ", shape[axis],
                             " factors, got shape ", factors.shape));
  }
  return spread_along(call, factors, shape, axis);
}

KroneckerLayout kronecker_layout(const RawTensor& a, const RawTensor& b) {
  const int rank = std::max(a.shape.rank(), b.shape.rank());
  std::vector<Index> of_a;
  std::vector<Index> of_b;
  std::vector<Index> of_product;
  for (int back = rank; back > 0; --back) {
    const Index blocks = back <= a.shape.rank() ? a.shape[-back] : 1;
    const Index within = back <= b.shape.rank() ? b.shape[-back] : 1;
    if (blocks != 1) of_a.push_back(blocks), of_b.push_back(1);
    if (within != 1) of_a.push_back(1), of_b.push_back(within);
    of_product.push_back(Shape{blocks, within}.size());
  }
  return {reshape(a, Shape(of_a)), reshape(b, Shape(of_b)), Shape(of_product)};
}

void require_no_alias(const char* call, const RawTensor& input, const RawTensor& output) {
  require_writable(call, output);
  if (shares_memory(input, output)) {
    throw ValueError(message(call,
                             ": the output shares memory with an operand; use a separate output, "
                             "or a copy() of the operand"));
  }
}

MatrixFactor factor_of(const RawTensor& array, Op op, bool has_complex_entries) {
  return {op == Op::none ? array : transposed_matrices(array),
          has_complex_entries && op == Op::conj_transpose};
}

template <class T, class Exec>
RawTensor dense_copy(const char* call, const MatrixFactor& factor) {
  const Tensor<const T, Exec> values(without_broadcast_batches(factor.array));
  if constexpr (is_complex<T>) {
    if (factor.is_conjugated) return raw_of(evaluated(call, conj(values)));
  }
  return raw_of(evaluated(call, values));
}

#define TENSPACE_INSTANTIATE(T, Exec) \
  template RawTensor dense_copy<T, Exec>(const char*, const MatrixFactor&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
