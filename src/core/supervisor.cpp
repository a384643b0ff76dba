#include "core/supervisor.hpp"

#include <utility>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

thread_local Supervisor* innermost_supervisor = nullptr;

}  // namespace

Supervisor::Supervisor() : outer_(std::exchange(innermost_supervisor, this)) {}

Supervisor::~Supervisor() { innermost_supervisor = outer_; }

Supervisor* Supervisor::current() { return innermost_supervisor; }

void throw_if_interrupted(const char* call) {
  if (innermost_supervisor == nullptr || innermost_supervisor->is_state_at_stake) return;
  if (innermost_supervisor->wants_stop({})) throw Error(message(call, ": interrupted"));
}

}  // namespace tenspace::detail
