#pragma once

// How the rows of a traversal are distributed over a CPU's threads.

#include <tenspace/core/detail/function_ref.hpp>
#include <tenspace/kernel/detail/source.hpp>

namespace tenspace::detail {

/// Receives entries `begin` to `end - 1` of the row at `index`, which has one entry for each loop.
using RowKernel =
    FunctionRef<const Index* /*index*/, Index /*begin*/, Index /*end*/, Index /*chunk*/>;

Index chunk_count(const Traversal& traversal);

/// The rows of `count` entries from the flat index `first` on, in order and on this thread.
void visit_rows(const Traversal& traversal, Index first, Index count, Index chunk,
                RowKernel kernel);

/// The CPU schedule of every launcher: chunks in parallel, and each one's rows in order.
template <class Exec>
void run_rows(const char* label, const Traversal& traversal, RowKernel kernel);

}  // namespace tenspace::detail
