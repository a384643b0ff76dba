#pragma once

namespace tenspace::detail {

/// The one `T` of this process. It is never destroyed, so a user's static tensors and queues can
/// still reach it at exit, in whatever order they go.
template <class T>
T& immortal() {
  static T& object = *new T;
  return object;
}

}  // namespace tenspace::detail
