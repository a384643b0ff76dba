#pragma once

// Launch tuning for NVIDIA GPUs, measured on an H100.

#include <tenspace/core/shape.hpp>

namespace tenspace::detail::gpu {

/// The widest load or store of one thread.
inline constexpr int packet_bytes = 16;

inline constexpr int warp_size = 32;

/// The entries per thread where packets cannot be used. With one, too few loads are in flight.
inline constexpr int strided_lanes = 4;

inline constexpr int reduce_team_size = 256;
inline constexpr int reduce_packets_per_thread = 8;

/// Bounds the partial results, which a single team sums.
inline constexpr Index reduce_max_teams = 8192;

}  // namespace tenspace::detail::gpu

/// Keeps a loop that rarely runs from multiplying its formula in the device code.
#ifdef __CUDA_ARCH__
#define TENSPACE_DO_NOT_UNROLL _Pragma("unroll 1")
#else
#define TENSPACE_DO_NOT_UNROLL
#endif
