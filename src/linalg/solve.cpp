#include <tenspace/linalg/solve.hpp>

#include "linalg/lu.hpp"
#include "linalg/right_hand_sides.hpp"
#include "linalg/singularity.hpp"

namespace tenspace::detail {

template <class T, class Exec>
Lu<T, Exec> LinearSystems<T, Exec>::factor(const char* call, const Input& a,
                                           const SolveOptions& options) {
  require_may_wait<Exec>(call);
  const auto lu = distinct_matrices(call, a);
  const auto pivots = empty<int, Exec>({batch_shape(lu.shape()).size(), a.shape()[-1]});
  factor_lu(call, lu, pivots);
  if (lu.size() > 0) {
    Singularity<T, Exec>::check_lu(call, Input(without_broadcast_batches(raw_of(a))), lu, pivots,
                                   options.allow_near_singular);
  }
  return {a.shape(), lu, pivots};
}

template <class T, class Exec>
Tensor<T, Exec> LinearSystems<T, Exec>::solve(const char* call, const Lu<T, Exec>& a,
                                              const Input& b) {
  return solve_columns<T, Exec>(call, a.shape, raw_of(a.factors), b, [&](Matrices<T> columns) {
    VendorLapack<T, Exec>::solve_lu(matrices_of(a.factors), vectors_of(a.pivots), columns);
  });
}

template <class T, class Exec>
Tensor<T, Exec> LinearSystems<T, Exec>::solve(const Input& a, const Input& b,
                                              const SolveOptions& options) {
  const Shape shape = solution_shape("solve", a.shape(), b.shape());
  require_may_wait<Exec>("solve");
  if (shape.size() == 0) return empty<T, Exec>(shape);
  return solve("solve", factor("solve", a, options), b);
}

template <class T, class Exec>
Tensor<T, Exec> LinearSystems<T, Exec>::inv(const Input& a, const SolveOptions& options) {
  const Lu<T, Exec> factors = factor("inv", a, options);
  return solve("inv", factors, eye<T, Exec>(a.shape()[-1]));
}

#define TENSPACE_INSTANTIATE(T, Exec) template struct LinearSystems<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
