#pragma once

#include <atomic>

namespace tenspace::detail {

/// Set once the CUDA context is lost: by a sticky error, such as an illegal address, or in a forked
/// child. Kokkos would then abort on any deallocation, even of host memory, so everything is leaked
/// until exit.
inline std::atomic<bool> has_sticky_error = false;

}  // namespace tenspace::detail
