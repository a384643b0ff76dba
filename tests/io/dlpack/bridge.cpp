// A library for exchange.py: one tensor, which is worked on in a queue of its own.

#include <map>

#include <tenspace/tenspace.hpp>

namespace {

namespace ts = tenspace;

struct Bridge {
  ts::Runtime runtime;
  ts::Queue<> queue;
  std::map<void*, ts::Queue<>> receivers;  // ending one would make the host wait
  std::optional<ts::Tensor<float>> tensor;
};

std::unique_ptr<Bridge> bridge;

}  // namespace

// NOLINTBEGIN(bugprone-unchecked-optional-access)
extern "C" {

void bridge_start() { bridge = std::make_unique<Bridge>(); }
void bridge_stop() { bridge.reset(); }
void bridge_drop() { bridge->tensor.reset(); }

void* bridge_stream() {
  TENSPACE_IF_CUDA(return bridge->queue.exec().cuda_stream();)
  return nullptr;
}

void bridge_make(ts::Index size) {
  const ts::QueueScope scope(bridge->queue);
  bridge->tensor.emplace(ts::zeros<float>(size));
}

void bridge_take(DLManagedTensorVersioned* managed) {
  const ts::QueueScope scope(bridge->queue);
  bridge->tensor.emplace(ts::from_dlpack<float>(managed));
}

/// On the default queue, which must wait for the one that took the tensor.
void bridge_count_up(int times) {
  for (int k = 0; k < times; ++k) *bridge->tensor += 1;
}

DLManagedTensorVersioned* bridge_give(void* stream) {
  if (stream == nullptr) return ts::to_dlpack_versioned(*bridge->tensor);
  TENSPACE_IF_CUDA(
      bridge->receivers.try_emplace(stream, Kokkos::Cuda(static_cast<cudaStream_t>(stream)));)
  return ts::to_dlpack_versioned(*bridge->tensor, bridge->receivers.at(stream));
}
}
// NOLINTEND(bugprone-unchecked-optional-access)
