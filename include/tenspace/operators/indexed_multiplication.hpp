#pragma once

#include <tenspace/operators/algebra.hpp>
#include <tenspace/operators/matrix.hpp>
#include <tenspace/operators/sampling.hpp>

namespace tenspace {

/// x ↦ y, with y[j, i, m] = -Σ_l matrices[j, m, l] x[i, columns[j, l]]: note the minus. Columns may
/// repeat, and must not be negative. Matrices with the spaces' entry type are shared, not copied.
template <Expression B, class T, class Exec>
Operator<T, Exec> indexed_multiplication(const B& matrices,
                                         const std::type_identity_t<Indices<Exec>>& columns,
                                         const TensorSpace<T, Exec>& domain,
                                         const TensorSpace<T, Exec>& range) {
  const char* const call = "indexed_multiplication";
  detail::require_whole_spaces(call, domain, range);
  const Shape& shape = matrices.shape();
  detail::require_rank("indexed_multiplication (the domain)", 2, domain.shape());
  detail::require_rank("indexed_multiplication (the matrices)", 3, shape);
  detail::require_same_shape("indexed_multiplication (the columns)", {shape[0], shape[2]},
                             columns.shape());
  detail::require_same_shape("indexed_multiplication (the range)",
                             {shape[0], domain.shape()[0], shape[1]}, range.shape());
  detail::require_indices_below(call, bounds_of(columns), domain.shape()[1]);

  const auto rows = arange<Index, Exec>(domain.shape()[0])(whole, newaxis);
  const auto gather =
      sampling(domain, Indices<Exec>(rows * domain.shape()[1] + columns.tensor()(whole, newaxis)));
  const auto transposed = swapaxes(detail::operand_as<T, Exec>(call, matrices), 1, 2);
  return -right_multiplication(transposed, gather.range(), range) * gather;
}

/// x ↦ y, with y[j, i, m] = -Σ_l matrices[j, m, l] x[i, columns[j, l]], into a range with weight 1.
template <Expression B, class T, class Exec>
Operator<T, Exec> indexed_multiplication(const B& matrices,
                                         const std::type_identity_t<Indices<Exec>>& columns,
                                         const TensorSpace<T, Exec>& domain) {
  detail::require_rank("indexed_multiplication (the domain)", 2, domain.shape());
  detail::require_rank("indexed_multiplication (the matrices)", 3, matrices.shape());
  const TensorSpace<T, Exec> range({matrices.shape()[0], domain.shape()[0], matrices.shape()[1]});
  return indexed_multiplication(matrices, columns, domain, range);
}

}  // namespace tenspace
