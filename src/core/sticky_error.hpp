#pragma once

#include <atomic>

namespace tenspace::detail {

/// Set by a sticky CUDA error, such as an illegal address, from which the context cannot recover.
/// Kokkos would then abort on any deallocation, even of host memory, so everything is leaked until
/// exit.
inline std::atomic<bool> has_sticky_error = false;

}  // namespace tenspace::detail
