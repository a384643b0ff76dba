#include <tenspace/core/backend.hpp>
#include <tenspace/core/graph.hpp>

#include "core/deferred_frees.hpp"
#include "core/memory_retry.hpp"
#include "core/open_queues.hpp"
#include "core/recording.hpp"

namespace tenspace {
namespace detail {

template <class Exec>
class GraphState {
 public:
  explicit GraphState(std::function<void()> calls) : calls_(std::move(calls)) {
    require_may_wait<Exec>("record");
    if (!is_host<Exec> && kokkos_fences_implicitly<Exec>()) return;
    const std::lock_guard lock(whole_device_mutex<Exec>());
    const auto [exec, resources] = with_memory_retry<Exec>(Platform<Exec>::make_instance);
    capture_queue_ = QueueState<Exec>::make(exec, resources, &recording_);
    if constexpr (!is_host<Exec>) {
      const DeferredFrees deferred;
      graph_ = DeviceCalls<Exec>::capture(exec, [this] { call_on_capture_queue(); });
      if (recording_.is_abandoned) {
        graph_.reset();
        recording_ = {};
      }
    }
  }

  GraphState(const GraphState&) = delete;
  GraphState& operator=(const GraphState&) = delete;

  ~GraphState() {
    try {
      if (const auto queue = last_queue_.lock()) queue->wait();  // each replay follows the last
    } catch (const std::exception&) {
      // Kokkos has stopped, or the device has failed: either way the work is over.
    }
  }

  void replay() {
    const auto& queue = current_queue_state<Exec>();
    if (queue.recording() != nullptr) return calls_();
    if constexpr (is_host<Exec>) {
      call_on_capture_queue();
    } else if (!graph_) {
      calls_();
    } else {
      for (const auto& [buffer, range, access] : recording_.touches) {
        buffer->acquire(queue, range, access);
      }
      const std::lock_guard lock(mutex_);
      DeviceCalls<Exec>::launch(graph_.get(), queue.exec());
      last_queue_ = queue.weak_from_this();
    }
  }

 private:
  void call_on_capture_queue() const {
    const CurrentQueue<Exec> current(*capture_queue_);
    calls_();
  }

  std::function<void()> calls_;
  Recording recording_;
  std::shared_ptr<QueueState<Exec>> capture_queue_;  // owns the handles and plans that replays use
  std::shared_ptr<void> graph_;                      // null if the calls cannot be captured
  std::mutex mutex_;
  std::weak_ptr<const QueueBase> last_queue_;
};

}  // namespace detail

template <class Exec>
Graph<Exec>::Graph(std::function<void()> calls) {
  try {
    state_ = std::make_shared<detail::GraphState<Exec>>(calls);
  } catch (const MemoryError&) {  // the pool's cache could not be freed during the capture
    release_cached_memory<Exec>();
    state_ = std::make_shared<detail::GraphState<Exec>>(std::move(calls));
  }
}

template <class Exec>
void Graph<Exec>::replay() const {
  state_->replay();
}

#define TENSPACE_INSTANTIATE(Exec) template class Graph<Exec>;
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace
