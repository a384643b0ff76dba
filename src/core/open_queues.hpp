#pragma once

#include <mutex>

namespace tenspace::detail {

/// Held while a queue is made or destroyed, while a graph is captured, and for any other
/// device-wide fence, which would invalidate that capture.
template <class Exec>
std::recursive_mutex& whole_device_mutex();

/// Lets go of the host memory that finished transfers hold, on every queue.
void drop_finished_transfers();

/// Lets go of what the queues keep only for speed, such as plans.
template <class Exec>
void release_caches_of_queues();

/// Waits for every queue. A failure of their work is not thrown.
void finish_open_queues();

}  // namespace tenspace::detail
