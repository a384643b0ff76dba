#include <tenspace/array/detail/combine.hpp>
#include <tenspace/linalg/matmul.hpp>

#include "core/message.hpp"
#include "linalg/kokkos_kernels.hpp"
#include "linalg/product_plan.hpp"

namespace tenspace::detail {
namespace {

template <class T, class Exec>
void run_loops(BlasProduct<T> product, const BatchLoop& inner, std::span<const BatchLoop> outer) {
  const BatchLoop& loop = outer.empty() ? inner : outer.back();
  const Index at_once = outer.empty() ? blas_limit : 1;
  for (Index first = 0; first < loop.extent; first += at_once) {
    BlasProduct<T> part = product;
    part.a.data += first * loop.a;
    part.b.data += first * loop.b;
    part.c.data += first * loop.c;
    part.count = static_cast<int>(std::min(at_once, loop.extent - first));
    if (!outer.empty()) {
      run_loops<T, Exec>(part, inner, outer.first(outer.size() - 1));
    } else if (!KokkosKernelsBlas<T, Exec>::gemm(part)) {
      const ProfiledRegion region("tenspace::gemm_batched");
      VendorBlas<T, Exec>::gemm_batched(part);
    }
  }
}

template <class T, class Exec>
void multiply_views(const char* call, const T& alpha, const ProductViews& given, const T& beta) {
  ProductViews views = best_orientation(given);
  if (!blas_can_write(views.c)) {
    return through_dense_output<T, Exec>(call, beta, given.c, [&](const RawTensor& dense) {
      multiply_views<T, Exec>(call, alpha, {given.a, given.b, dense}, beta);
    });
  }
  for (MatrixFactor* factor : {&views.a, &views.b}) {
    if (!blas_can_read(*factor)) *factor = {dense_copy<T, Exec>(call, *factor)};
  }
  const ProductPlan plan = plan_product(views);
  const BatchLoop& batch = plan.batched_loop;
  const auto read = [](const MatrixFactor& factor) {
    return Tensor<const T, Exec>(factor.array).data();
  };
  run_loops<T, Exec>({plan.m,
                      plan.n,
                      plan.k,
                      1,
                      alpha,
                      beta,
                      {read(views.a), plan.a.pitch, plan.a.operation, batch.a},
                      {read(views.b), plan.b.pitch, plan.b.operation, batch.b},
                      {Tensor<T, Exec>(views.c).data(), plan.c.pitch, 'N', batch.c}},
                     batch, plan.outer_loops);
}

/// The operands as matrices: a vector is a row on the left and a column on the right.
ProductViews as_matrices(RawTensor a, RawTensor b, RawTensor c, Vectors vectors, Op op_a, Op op_b,
                         bool has_complex_entries) {
  if (vectors.right) {
    b = expand_dims(b, -1);
    c = expand_dims(c, -1);
  }
  if (vectors.left) {
    a = expand_dims(a, -2);
    c = expand_dims(c, -2);
  }
  return {factor_of(a, op_a, has_complex_entries), factor_of(b, op_b, has_complex_entries), c};
}

}  // namespace

Shape product_shape(const char* call, const Shape& a, const Shape& b, Vectors vectors, Op op_a,
                    Op op_b) {
  const auto shapes = [&] {
    const auto as_used = [](Op op) { return op == Op::none ? "" : " transposed"; };
    return message("shapes ", a, as_used(op_a), " and ", b, as_used(op_b));
  };
  const int axes_of_a = vectors.left ? 1 : 2;
  const int axes_of_b = vectors.right ? 1 : 2;
  if (a.rank() < axes_of_a || b.rank() < axes_of_b) {
    throw ShapeError(message(call, ": ", shapes(), " have too few axes"));
  }
  const int inner_of_a = vectors.left || op_a == Op::none ? -1 : -2;
  const int inner_of_b = vectors.right || op_b != Op::none ? -1 : -2;
  if (a[inner_of_a] != b[inner_of_b]) {
    throw ShapeError(message(call, ": the inner sizes of ", shapes(), " differ"));
  }
  Shape product;
  try {
    product = broadcast(call, batch_shape(a, axes_of_a), batch_shape(b, axes_of_b));
  } catch (const ShapeError&) {
    throw ShapeError(message(call, ": the batches of ", shapes(), " do not broadcast"));
  }
  if (!vectors.left) product = concatenate(product, a[inner_of_a == -1 ? -2 : -1]);
  if (!vectors.right) product = concatenate(product, b[inner_of_b == -1 ? -2 : -1]);
  return product;
}

void require_product_shape(const char* call, const Shape& a, const Shape& b, const Shape& c,
                           Vectors vectors, Op op_a, Op op_b) {
  require_same_shape(call, product_shape(call, a, b, vectors, op_a, op_b), c);
}

template <class T, class Exec>
void Products<T, Exec>::multiply(const char* call, const Dense& a, const Dense& b, const Output& c,
                                 Vectors vectors, const GemmOptions<T>& options) {
  const auto& [alpha, beta, op_a, op_b] = options;
  require_product_shape(call, a.shape(), b.shape(), c.shape(), vectors, op_a, op_b);
  require_no_alias(call, raw_of(a), raw_of(c));
  require_no_alias(call, raw_of(b), raw_of(c));
  if (c.size() == 0 || b.size() == 0 || alpha == T(0)) {
    return combine<T, Exec>(call, T(0), c, beta, c, c);
  }
  const ProductViews views =
      as_matrices(raw_of(a), raw_of(b), raw_of(c), vectors, op_a, op_b, is_complex<T>);
  if (std::max({views.c.shape[-2], views.c.shape[-1], views.a.array.shape[-1]}) > blas_limit) {
    throw ShapeError(message(call, ": shapes ", a.shape(), " and ", b.shape(),
                             " exceed the 32-bit extents of BLAS"));
  }
  multiply_views<T, Exec>(call, alpha, views, beta);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TENSPACE_INSTANTIATE(T, Exec)                                                \
  template void Products<T, Exec>::multiply(const char*, const Dense&, const Dense&, \
                                            const Output&, Vectors, const GemmOptions<T>&);
// NOLINTEND(bugprone-macro-parentheses)
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
