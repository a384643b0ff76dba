#pragma once

// How the rows of a traversal are distributed over a CPU's threads.

#include <tenspace/kernel/detail/source.hpp>

namespace tenspace::detail {

/// Receives entries `begin` to `end - 1` of the row at `index`, which has one entry for each loop.
using RowFunction = void (*)(const void* context, const Index* index, Index begin, Index end,
                             Index chunk);

Index chunk_count(const Traversal& traversal);

/// The rows of `count` entries from the flat index `first` on, in order and on this thread.
void visit_rows(const Traversal& traversal, Index first, Index count, Index chunk,
                RowFunction function, const void* context);

/// The CPU schedule of every launcher: chunks in parallel, and each one's rows in order.
template <class Exec>
void for_each_row(const char* label, const Traversal& traversal, RowFunction function,
                  const void* context);

/// A RowFunction whose context is a `Kernel`.
template <class Kernel>
void call_row_kernel(const void* kernel, const Index* index, Index begin, Index end, Index chunk) {
  (*static_cast<const Kernel*>(kernel))(index, begin, end, chunk);
}

/// Runs `kernel(index, begin, end, chunk)` over the rows of a traversal.
template <class Exec, class Kernel>
void run_rows(const char* label, const Traversal& traversal, const Kernel& kernel) {
  for_each_row<Exec>(label, traversal, call_row_kernel<Kernel>, &kernel);
}

}  // namespace tenspace::detail
