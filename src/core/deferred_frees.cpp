#include "core/deferred_frees.hpp"

#include <mutex>
#include <utility>
#include <vector>

#include "core/immortal.hpp"

namespace tenspace::detail {
namespace {

struct PendingFrees {
  std::mutex mutex;  // held while freeing, so that no capture starts meanwhile
  int captures = 0;
  std::vector<std::function<void()>> calls;
};

}  // namespace

DeferredFrees::DeferredFrees() {
  auto& pending = immortal<PendingFrees>();
  const std::lock_guard lock(pending.mutex);
  ++pending.captures;
}

DeferredFrees::~DeferredFrees() {
  auto& pending = immortal<PendingFrees>();
  const std::lock_guard lock(pending.mutex);
  if (--pending.captures > 0) return;
  for (const auto& deallocate : std::exchange(pending.calls, {})) deallocate();
}

void free_or_defer(std::function<void()> deallocate) {
  auto& pending = immortal<PendingFrees>();
  const std::lock_guard lock(pending.mutex);
  pending.captures > 0 ? pending.calls.push_back(std::move(deallocate)) : deallocate();
}

}  // namespace tenspace::detail
