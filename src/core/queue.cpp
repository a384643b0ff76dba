#include <mutex>
#include <set>

#include <tenspace/core/backend.hpp>
#include <tenspace/core/queue.hpp>

#include "core/immortal.hpp"

namespace tenspace {
namespace detail {
namespace {

template <class Exec>
struct OpenQueues {
  std::mutex mutex;
  std::set<QueueState<Exec>*> states;
  std::once_flag hook_is_set;
};

template <class Exec>
QueueState<Exec>*& current_on_this_thread() {
  thread_local QueueState<Exec>* current = nullptr;
  return current;
}

}  // namespace

template <class Exec>
std::shared_ptr<QueueState<Exec>> QueueState<Exec>::make(const Exec& exec,
                                                         const std::shared_ptr<void>& resources) {
  auto& open = immortal<OpenQueues<Exec>>();
  std::call_once(open.hook_is_set, [&open] {
    Kokkos::push_finalize_hook([&open] {
      const std::lock_guard lock(open.mutex);
      for (QueueState* state : open.states) state->close();
    });
  });
  std::shared_ptr<QueueState> state(new QueueState);
  state->resources_ = resources;
  state->exec_ = exec;
  const std::lock_guard lock(open.mutex);
  open.states.insert(state.get());
  return state;
}

template <class Exec>
QueueState<Exec>::~QueueState() {
  auto& open = immortal<OpenQueues<Exec>>();
  const std::lock_guard lock(open.mutex);
  open.states.erase(this);
  close();
}

template <class Exec>
void QueueState<Exec>::close() noexcept {
  try {
    if (exec_) Platform<Exec>::wait(*exec_);  // buffers take a closed queue's work as done
  } catch (const std::exception&) {
    // A device failure is sticky: the next call that can throw reports it.
  }
  exec_.reset();
  resources_.reset();
}

template <class Exec>
void QueueState<Exec>::wait() const {
  Platform<Exec>::wait(exec());
}

template <class Exec>
void QueueState<Exec>::follow(const QueueBase& earlier) const {
  Platform<Exec>::order(static_cast<const QueueState&>(earlier).exec(), exec());
}

template <class Exec>
QueueState<Exec>& default_queue_state() {
  require_running();
  static const auto state = QueueState<Exec>::make(Exec{}, nullptr);
  return *state;
}

template <class Exec>
QueueState<Exec>& current_queue_state() {
  QueueState<Exec>* const current = current_on_this_thread<Exec>();
  return current != nullptr ? *current : default_queue_state<Exec>();
}

template <class Exec>
QueueState<Exec>* exchange_current_queue(QueueState<Exec>* state) {
  return std::exchange(current_on_this_thread<Exec>(), state);
}

}  // namespace detail

template <class Exec>
Queue<Exec>::Queue() {
  detail::require_running();
  const auto [exec, resources] = detail::Platform<Exec>::make_instance();
  state_ = detail::QueueState<Exec>::make(exec, resources);
}

#define TENSPACE_INSTANTIATE(Exec)                                        \
  template class Queue<Exec>;                                             \
  template class detail::QueueState<Exec>;                                \
  template detail::QueueState<Exec>& detail::default_queue_state<Exec>(); \
  template detail::QueueState<Exec>& detail::current_queue_state<Exec>(); \
  template detail::QueueState<Exec>* detail::exchange_current_queue(QueueState<Exec>*);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace
