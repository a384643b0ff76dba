#pragma once

namespace tenspace::detail {

/// A leaked singleton. It is never destroyed, so a user's static tensors and queues can still reach
/// it at exit, whatever the order of static destruction.
template <class T>
T& immortal() {
  static T& object = *new T;
  return object;
}

}  // namespace tenspace::detail
