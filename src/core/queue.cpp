#include <mutex>
#include <set>
#include <vector>

#include <tenspace/core/backend.hpp>
#include <tenspace/core/queue.hpp>

#include "core/immortal.hpp"
#include "core/memory_retry.hpp"
#include "core/message.hpp"
#include "core/open_queues.hpp"
#include "core/recording.hpp"
#include "core/sticky_error.hpp"

namespace tenspace {
namespace detail {
namespace {

template <class Exec>
struct OpenQueues {
  std::recursive_mutex mutex;  // closing one queue can free what holds another
  std::set<QueueState<Exec>*> states;
  std::vector<Exec> abandoned;  // leaked after a sticky CUDA error
  std::once_flag hook_is_set;
};

template <class Exec>
QueueState<Exec>*& current_on_this_thread() {
  thread_local QueueState<Exec>* current = nullptr;
  return current;
}

/// Gives up if the list is locked: a thread that records may be waiting for a lock that our caller
/// holds.
template <class Exec>
void try_on_open_queues(void (QueueState<Exec>::*tidy)() const) {
  auto& open = immortal<OpenQueues<Exec>>();
  if (const std::unique_lock lock(open.mutex, std::try_to_lock); lock) {
    for (const auto* state : open.states) (state->*tidy)();
  }
}

}  // namespace

template <class Exec>
std::recursive_mutex& whole_device_mutex() {
  return immortal<OpenQueues<Exec>>().mutex;
}

void drop_finished_transfers() {
  try_on_open_queues(&QueueState<Kokkos::DefaultExecutionSpace>::drop_finished);
}

template <class Exec>
void release_caches_of_queues() {
  try_on_open_queues(&QueueState<Exec>::release_caches);
}

void finish_open_queues() {
  auto& open = immortal<OpenQueues<Kokkos::DefaultExecutionSpace>>();
  const std::lock_guard lock(open.mutex);
  for (auto* state : open.states) state->finish();
}

void require_host_work_allowed() {
  const auto* const current = current_on_this_thread<Kokkos::DefaultExecutionSpace>();
  if (current != nullptr) current->require_not_recording("record", "a call works on the host");
}

void QueueBase::require_not_recording(const char* call, const char* does) const {
  if (recording() != nullptr) {
    throw ValueError(
        message(call, ": ", does,
                ", so it cannot be recorded in a graph; do it before record() or after replay()"));
  }
}

bool QueueBase::abandon_capture() const {
  if (recording() != nullptr) recording()->is_abandoned = true;
  return recording() != nullptr;
}

template <class Exec>
std::shared_ptr<QueueState<Exec>> QueueState<Exec>::make(const Exec& exec,
                                                         const std::shared_ptr<void>& resources,
                                                         Recording* recording) {
  auto& open = immortal<OpenQueues<Exec>>();
  std::call_once(open.hook_is_set, [&open] {
    Kokkos::push_finalize_hook([&open] {
      const std::lock_guard lock(open.mutex);
      while (!open.states.empty()) open.states.extract(open.states.begin()).value()->close();
    });
  });
  std::shared_ptr<QueueState> state(new QueueState(recording));
  state->resources_ = resources;
  state->exec_ = exec;
  const std::lock_guard lock(open.mutex);
  open.states.insert(state.get());

  // Buffers take the work of a state that is gone as done, so the last handle waits before it goes.
  std::shared_ptr<QueueState> handle(state.get(), [state](QueueState* /*same*/) mutable {
    std::exchange(state, nullptr)->finish();
  });
  state->handle_ = handle;
  return handle;
}

template <class Exec>
QueueState<Exec>::~QueueState() {
  auto& open = immortal<OpenQueues<Exec>>();
  const std::lock_guard lock(open.mutex);
  open.states.erase(this);
  close();
}

template <class Exec>
void QueueState<Exec>::finish() noexcept {
  try {
    if (exec_) Platform<Exec>::wait(*exec_);
  } catch (const std::exception&) {
    // A device failure is sticky: the next call that can throw reports it.
  }
}

template <class Exec>
void QueueState<Exec>::close() noexcept {
  finish();
  kept_.clear();
  cache_releases_.clear();
  owned_.clear();
  if (exec_ && has_sticky_error) immortal<OpenQueues<Exec>>().abandoned.push_back(*exec_);
  exec_.reset();
  resources_.reset();
}

template <class Exec>
void QueueState<Exec>::wait() const {
  require_not_recording("fence");
  Platform<Exec>::wait(exec());
  drop_finished();
}

template <class Exec>
void QueueState<Exec>::follow(const QueueBase& earlier) const {
  Platform<Exec>::order(Platform<Exec>::mark(static_cast<const QueueState&>(earlier).exec()).get(),
                        exec());
}

template <class Exec>
void QueueState<Exec>::keep(std::shared_ptr<const void> object) const {
  if (is_host<Exec>) return;
  const std::lock_guard lock(mutex_);
  if (recording() != nullptr) {
    recording()->kept.insert(std::move(object));
  } else {
    drop_finished();
    kept_.push_back({Platform<Exec>::mark(exec()), std::move(object)});
  }
}

template <class Exec>
void QueueState<Exec>::drop_finished() const {
  // Whoever holds the lock may be waiting for a buffer that our caller holds.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  while (lock && !kept_.empty() && Platform<Exec>::is_done(kept_.front().event.get())) {
    const Kept finished = std::move(kept_.front());  // its destructor may come back here
    kept_.pop_front();
  }
}

template <class Exec>
void QueueState<Exec>::release_caches() const {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || recording() != nullptr) return;  // a graph needs its plans for good
  for (const auto& release : cache_releases_) release();
}

template <class Exec>
QueueState<Exec>& default_queue_state() {
  require_running();
  static const auto state = QueueState<Exec>::make(Exec{}, nullptr);
  return *state;
}

template <class Exec>
QueueState<Exec>& current_queue_state() {
  require_running();
  Platform<Exec>::attach_thread();
  QueueState<Exec>* const current = current_on_this_thread<Exec>();
  return current != nullptr ? *current : default_queue_state<Exec>();
}

template <class Exec>
CurrentQueue<Exec>::CurrentQueue(QueueState<Exec>& state)
    : previous_(std::exchange(current_on_this_thread<Exec>(), &state)) {}

template <class Exec>
CurrentQueue<Exec>::~CurrentQueue() {
  current_on_this_thread<Exec>() = previous_;
}

}  // namespace detail

template <class Exec>
bool Event<Exec>::is_done() const {
  detail::require_may_wait<Exec>("Event::is_done");
  return detail::Platform<Exec>::is_done(event_.get());
}

template <class Exec>
void Event<Exec>::wait() const {
  detail::require_may_wait<Exec>("Event::wait");
  detail::Platform<Exec>::wait_for(event_.get());
}

template <class Exec>
double Event<Exec>::seconds_since(const Event& start) const {
  start.wait();
  wait();
  return detail::Platform<Exec>::seconds_between(start.event_.get(), event_.get());
}

template <class Exec>
Queue<Exec>::Queue() {
  detail::require_may_wait<Exec>("Queue");
  const std::lock_guard lock(detail::whole_device_mutex<Exec>());
  const auto [exec, resources] =
      detail::with_memory_retry<Exec>(detail::Platform<Exec>::make_instance);
  state_ = detail::QueueState<Exec>::make(exec, resources);
}

template <class Exec>
Queue<Exec>::Queue(const Exec& exec) {
  detail::require_may_wait<Exec>("Queue");
  state_ = detail::QueueState<Exec>::make(exec, nullptr);
}

template <class Exec>
Event<Exec> Queue<Exec>::mark() const {
  state_->require_not_recording("Queue::mark", "makes an event");
  return Event<Exec>(detail::Platform<Exec>::mark(exec(), detail::Timing::on));
}

template <class Exec>
void Queue<Exec>::start_after(const Event<Exec>& event) const {
  state_->require_not_recording("Queue::start_after", "waits for an event");
  detail::Platform<Exec>::order(event.event_.get(), exec());
}

template <class Exec>
detail::QueueState<Exec>& Queue<Exec>::state_to_make_current() const {
  const auto& current = detail::current_queue_state<Exec>();
  if (&current != state_.get()) {
    current.require_not_recording("QueueScope", "changes the queue");
    state_->require_not_recording("QueueScope", "changes the queue");
  }
  return *state_;
}

#define TENSPACE_INSTANTIATE(Exec)                                        \
  template class Event<Exec>;                                             \
  template std::recursive_mutex& detail::whole_device_mutex<Exec>();      \
  template void detail::release_caches_of_queues<Exec>();                 \
  template class Queue<Exec>;                                             \
  template class detail::QueueState<Exec>;                                \
  template class detail::CurrentQueue<Exec>;                              \
  template detail::QueueState<Exec>& detail::default_queue_state<Exec>(); \
  template detail::QueueState<Exec>& detail::current_queue_state<Exec>();
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace
