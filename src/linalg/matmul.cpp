#include <limits>
#include <optional>
#include <vector>

#include <tenspace/array/functions.hpp>
#include <tenspace/linalg/combine.hpp>
#include <tenspace/linalg/matmul.hpp>

#include "core/message.hpp"
#include "linalg/kokkos_kernels.hpp"

namespace tenspace::detail {
namespace {

constexpr Index blas_limit = std::numeric_limits<int>::max();

/// The distance between the rows of `matrix`, if BLAS can take it as row-major.
std::optional<Index> row_pitch(const RawTensor& matrix) {
  const Index columns = matrix.shape[1];
  const Index pitch = matrix.shape[0] == 1 ? columns : matrix.strides[0];
  // Newer Kokkos Kernels takes a single column for a contiguous vector, whatever its pitch.
  const bool rows_are_dense = columns == 1 ? pitch == 1 : matrix.strides[1] == 1;
  return rows_are_dense && pitch >= columns && pitch <= blas_limit ? std::optional(pitch)
                                                                   : std::nullopt;
}

template <class T>
BlasMatrix<T> describe(const RawTensor& row_major, char operation) {
  return {reinterpret_cast<T*>(row_major.data), row_major.shape[0], row_major.shape[1],
          row_pitch(row_major).value_or(0), operation};
}

/// An input of a product in a form that BLAS can read, copied only if its strides demand it.
template <class T, class Exec>
struct Input {
  Input(const Tensor<const T, Exec>& matrix, Conjugation op, bool may_transpose) : storage(matrix) {
    if (is_complex<T> && op == Conjugation::conj_transpose) {
      // BLAS conjugates only together with a transpose.
      if (may_transpose && row_pitch(raw_of(matrix))) {
        operation = 'C';
      } else {
        storage = eval(conj(matrix.transpose()));
      }
      return;
    }
    if (op == Conjugation::conj_transpose) storage = matrix.transpose();
    if (row_pitch(raw_of(storage))) return;
    if (may_transpose && row_pitch(raw_of(storage.transpose()))) {
      storage = storage.transpose();
      operation = 'T';
    } else {
      storage = storage.copy();
    }
  }

  Tensor<const T, Exec> storage;
  char operation = 'N';
};

}  // namespace

Shape matmul_shape(const Shape& a, const Shape& b) {
  const auto is_vector_or_matrix = [](const Shape& shape) {
    return shape.rank() == 1 || shape.rank() == 2;
  };
  if (!is_vector_or_matrix(a) || !is_vector_or_matrix(b)) {
    throw ShapeError(message("matmul: needs vectors or matrices, got shapes ", a, " and ", b));
  }
  if (a[-1] != b[0]) {
    throw ShapeError(message("matmul: the inner sizes of shapes ", a, " and ", b, " differ"));
  }
  return concatenate(a.rank() == 2 ? Shape(a[0]) : Shape(), b.rank() == 2 ? Shape(b[1]) : Shape());
}

template <class T, class Exec>
void gemm(const char* call, Conjugation op, const T& alpha, const Tensor<const T, Exec>& a,
          const Tensor<const T, Exec>& b, const T& beta, const Tensor<T, Exec>& c) {
  require_writable(call, raw_of(c));
  if (shares_memory(raw_of(a), raw_of(c)) || shares_memory(raw_of(b), raw_of(c))) {
    throw ValueError(message(call, ": the output shares memory with an operand"));
  }
  if (std::max({c.shape()[0], c.shape()[1], b.shape()[0]}) > blas_limit) {
    throw ShapeError(message(call, ": shapes ", a.shape(), " and ", b.shape(),
                             " exceed the 32-bit extents of BLAS"));
  }
  if (c.size() == 0 || b.size() == 0) return combine<T, Exec>(call, T(0), c, beta, c, c);
  if (!row_pitch(raw_of(c))) {
    const auto dense = beta == T(0) ? empty<T, Exec>(c.shape()) : c.copy();
    gemm(call, op, alpha, a, b, beta, dense);
    return store(call, dense, c);
  }

  // With a transposed `a`, Kokkos Kernels 3 counts the entries of `c` in an int.
  const Input<T, Exec> left(a, op, c.size() <= blas_limit);
  const Input<T, Exec> right(b, Conjugation::none, true);
  const std::array<Operand, 3> operands{
      {{&raw_of(c)}, {&raw_of(left.storage)}, {&raw_of(right.storage)}}};
  const auto& current = queue_for<Exec>(operands, 1);
  const auto& queue = blas_takes_a_queue() ? current : default_queue_state<Exec>();
  if (&queue != &current) queue.follow(current);
  blas_gemm<T>(queue.exec(), alpha, describe<const T>(raw_of(left.storage), left.operation),
               describe<const T>(raw_of(right.storage), right.operation), beta,
               describe<T>(raw_of(c), 'N'));
  if (&queue != &current) current.follow(queue);
}

#define TENSPACE_INSTANTIATE(T, Exec)                                                           \
  template void gemm<T, Exec>(const char*, Conjugation, const T&, const Tensor<const T, Exec>&, \
                              const Tensor<const T, Exec>&, const T&, const Tensor<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
