#pragma once

#include <cuda_runtime.h>

#include "core/message.hpp"
#include "core/sticky_error.hpp"

namespace tenspace::detail {

/// Whether this is a sticky CUDA error, which every later call of the process returns too.
inline bool is_sticky(cudaError_t status) {
  switch (status) {
    case cudaErrorAssert:
    case cudaErrorECCUncorrectable:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorLaunchTimeout:
    case cudaErrorMisalignedAddress:
      return true;
    default:
      return false;
  }
}

inline void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    if (is_sticky(status)) has_sticky_error = true;
    cudaGetLastError();  // or the next wait would report it again
    throw DeviceError(message("CUDA failed while ", doing, ": ", cudaGetErrorString(status)));
  }
}

}  // namespace tenspace::detail
