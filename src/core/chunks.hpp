#pragma once

// The one parallel_for of the host backends.

#include <tenspace/core/detail/function_ref.hpp>
#include <tenspace/core/shape.hpp>

namespace tenspace::detail::host {

/// Runs `work(chunk)` for chunks 0 to `count - 1`, and waits. Compiled once, so that a formula
/// costs the compiler only its inner loop.
template <class Exec>
void run_chunks(const char* label, Index count, FunctionRef<Index> work);

}  // namespace tenspace::detail::host
