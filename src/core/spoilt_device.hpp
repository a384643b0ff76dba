#pragma once

#include <atomic>

namespace tenspace::detail {

/// Set by a failure that the device cannot recover from, such as an illegal address. Kokkos would
/// then end the program on being given anything back, even host memory, so all is left to the exit.
inline std::atomic<bool> device_is_spoilt = false;

}  // namespace tenspace::detail
