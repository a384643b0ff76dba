#include <numeric>

#include <tenspace/linalg/solve.hpp>

#include "linalg/column_major.hpp"
#include "linalg/singularity.hpp"

namespace tenspace::detail {
namespace {

/// The axes of the solutions as they must lie in memory for each matrix to have one block of
/// columns: the batch axes that `a` has, then those that share it, then columns and rows.
std::vector<int> solution_order(const RawTensor& a, int rank) {
  std::vector<int> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  std::stable_partition(axes.begin(), axes.end() - 2,
                        [&](int axis) { return a.broadcast_stride(axis, rank) != 0; });
  std::swap(axes[rank - 2], axes[rank - 1]);
  return axes;
}

template <class T, class Exec>
Tensor<T, Exec> solve_for_matrices(const char* call, const Tensor<const T, Exec>& a,
                                   const Tensor<const T, Exec>& b, const Shape& shape,
                                   const SolveOptions& options) {
  require_may_wait<Exec>(call);
  if (shape.size() == 0) return empty<T, Exec>(shape);
  const Tensor<const T, Exec> distinct(without_broadcast_batches(raw_of(a)));
  const Index n = a.shape()[-1];
  const Index count = batch_shape(distinct.shape()).size();
  const Index columns = shape.size() / count / n;
  require_lapack_size(call, n, std::max(n, columns));

  const auto lu = column_major_copy(call, distinct);
  const auto pivots = empty<int, Exec>({count, n});
  VendorLapack<T, Exec>::factor_lu(matrices_of(lu), vectors_of(pivots));
  Singularity<T, Exec>::check_lu(call, distinct, lu, pivots, options.allow_near_singular);

  const std::vector<int> order = solution_order(raw_of(distinct), shape.rank());
  const auto x = broadcast_to(b, shape).transpose(Axes(order)).copy();
  VendorLapack<T, Exec>::solve_lu(matrices_of(lu), vectors_of(pivots),
                                  matrices_of(swapaxes(x.reshape({count, columns, n}), 1, 2)));
  return x.transpose(inverse_permutation(order)).copy();
}

}  // namespace

template <class T, class Exec>
Tensor<T, Exec> LinearSystems<T, Exec>::solve(const Input& a, const Input& b,
                                              const SolveOptions& options) {
  square_extent("solve", a.shape());
  const Shape shape = product_shape("solve", a.shape(), b.shape(), {false, b.rank() == 1});
  if (b.rank() > 1) return solve_for_matrices("solve", a, b, shape, options);
  return solve_for_matrices("solve", a, expand_dims(b, 1), concatenate(shape, 1), options)
      .reshape(shape);
}

template <class T, class Exec>
Tensor<T, Exec> LinearSystems<T, Exec>::inv(const Input& a, const SolveOptions& options) {
  const Index n = square_extent("inv", a.shape());
  require_lapack_size("inv", n, n);
  return solve_for_matrices<T, Exec>("inv", a, eye<T, Exec>(n), a.shape(), options);
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct LinearSystems<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
