#include "core/deferred_frees.hpp"

#include <mutex>
#include <vector>

#include <tenspace/core/detail/kokkos.hpp>

#include "core/immortal.hpp"
#include "core/sticky_error.hpp"

namespace tenspace::detail {
namespace {

struct RetiredViews {
  std::mutex mutex;  // held while freeing, so that no capture starts meanwhile
  bool is_capturing = false;
  std::vector<std::shared_ptr<void>> views;

  void free_if_allowed() {
    if (!is_capturing && Kokkos::is_initialized() && !has_sticky_error) views.clear();
  }
};

}  // namespace

DeferredFrees::DeferredFrees() {
  auto& retired = immortal<RetiredViews>();
  const std::lock_guard lock(retired.mutex);
  retired.is_capturing = true;
}

DeferredFrees::~DeferredFrees() {
  auto& retired = immortal<RetiredViews>();
  const std::lock_guard lock(retired.mutex);
  retired.is_capturing = false;
  retired.free_if_allowed();
}

void retire_view(std::shared_ptr<void> view) {
  auto& retired = immortal<RetiredViews>();
  const std::lock_guard lock(retired.mutex);
  retired.views.push_back(std::move(view));
  retired.free_if_allowed();
}

}  // namespace tenspace::detail
