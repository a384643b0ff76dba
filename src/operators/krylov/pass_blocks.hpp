#pragma once

// A CPU's interpreter of a VectorPass: SIMD loops over blocks that stay in the L1 cache.

#include "operators/krylov/vector_pass.hpp"

namespace tenspace::detail::krylov {

/// Runs `pass` on the entries from `begin` up to `end`, and sets `sums` to theirs.
template <class T>
void run_pass_blocks(const VectorPass& pass, Index begin, Index end, double* sums);

}  // namespace tenspace::detail::krylov
