#pragma once

// What the direct calls to NVIDIA's libraries share. They are the peers of the algebra.

#include "harness.hpp"

namespace perf {

/// All these libraries report success as 0.
template <class Status>
void check(Status status) {
  if (status != Status{}) throw ts::DeviceError("a vendor's status is " + std::to_string(status));
}

/// A handle on the default queue's stream, which lives as long as the program.
template <class Handle, class Create, class SetStream>
Handle default_handle(Create create, SetStream set_stream) {
  Handle handle{};
  check(create(&handle));
  check(set_stream(handle, Kokkos::Cuda{}.cuda_stream()));
  return handle;
}

}  // namespace perf
