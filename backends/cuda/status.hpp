#pragma once

#include <cuda_runtime.h>

#include "core/message.hpp"

namespace tenspace::detail {

inline void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    cudaGetLastError();  // or the next wait would report it again
    throw DeviceError(message("CUDA failed while ", doing, ": ", cudaGetErrorString(status)));
  }
}

}  // namespace tenspace::detail
