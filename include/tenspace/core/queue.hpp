#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <typeindex>
#include <utility>
#include <vector>

#include <tenspace/core/detail/kokkos.hpp>
#include <tenspace/core/runtime.hpp>

namespace tenspace {
namespace detail {

struct Recording;

/// A type-erased queue, as buffers track it.
class QueueBase : public std::enable_shared_from_this<QueueBase> {
 public:
  QueueBase(const QueueBase&) = delete;
  QueueBase& operator=(const QueueBase&) = delete;
  virtual ~QueueBase() = default;

  /// Makes this queue's later work wait for all work queued so far on `earlier`, of the same
  /// backend.
  virtual void follow(const QueueBase& earlier) const = 0;

  virtual void wait() const = 0;

  /// Null, except on the capture queue of a graph, whose work is recorded instead of run.
  Recording* recording() const { return recording_; }

  /// Throws ValueError on a capture queue, saying that `call` does what it `does`.
  void require_not_recording(const char* call, const char* does = "waits for the queue") const;

  /// Call before work that a CUDA graph cannot hold. On a capture queue, it makes each replay
  /// repeat the calls instead, and returns true.
  bool abandon_capture() const;

 protected:
  explicit QueueBase(Recording* recording) : recording_(recording) {}

 private:
  Recording* recording_;
};

/// An object that no other thread can use while this lives.
template <class T>
struct Locked {
  std::unique_lock<std::recursive_mutex> lock;
  T& object;

  T* operator->() const { return &object; }
};

template <class Exec>
class QueueState final : public QueueBase {
 public:
  /// The state stays valid as an object, but lets go of Kokkos, when Kokkos stops.
  static std::shared_ptr<QueueState> make(const Exec& exec, const std::shared_ptr<void>& resources,
                                          Recording* recording = nullptr);

  QueueState(const QueueState&) = delete;
  QueueState& operator=(const QueueState&) = delete;
  ~QueueState() override;

  /// What `make` returned. Work is queued only while this has an owner.
  std::shared_ptr<QueueState> handle() const { return handle_.lock(); }

  const Exec& exec() const {
    require_running();
    return *exec_;
  }

  void wait() const override;
  void follow(const QueueBase& earlier) const override;

  /// Waits without throwing, for destructors.
  void finish() noexcept;

  /// Keeps `object` alive until the work that is queued now is done.
  void keep(std::shared_ptr<const void> object) const;

  /// Releases the kept objects whose work is done.
  void drop_finished() const;

  /// This queue's own `T`, such as a vendor's handle, which is made from the queue on first use.
  template <class T>
  Locked<T> own() const {
    std::unique_lock lock(mutex_);
    std::shared_ptr<void>& object = owned_[typeid(T)];
    if (!object) {
      const auto made = std::make_shared<T>(*this);
      if constexpr (requires { made->release_cache(); }) {
        cache_releases_.emplace_back(std::bind_front(&T::release_cache, made.get()));
      }
      object = made;
    }
    return {std::move(lock), *static_cast<T*>(object.get())};
  }

  /// Calls `release_cache` on each owned object that has one, unless another thread is using them.
  void release_caches() const;

 private:
  struct Kept {
    std::shared_ptr<void> event;
    std::shared_ptr<const void> object;
  };

  using QueueBase::QueueBase;
  void close() noexcept;

  std::weak_ptr<QueueState> handle_;
  std::shared_ptr<void> resources_;
  std::optional<Exec> exec_;

  mutable std::recursive_mutex mutex_;
  mutable std::map<std::type_index, std::shared_ptr<void>> owned_;
  mutable std::vector<std::function<void()>> cache_releases_;
  mutable std::deque<Kept> kept_;
};

template <class Exec>
QueueState<Exec>& default_queue_state();

template <class Exec>
QueueState<Exec>& current_queue_state();

/// Makes a queue current for this thread while it lives.
template <class Exec>
class CurrentQueue {
 public:
  explicit CurrentQueue(QueueState<Exec>& state);
  CurrentQueue(const CurrentQueue&) = delete;
  CurrentQueue& operator=(const CurrentQueue&) = delete;
  ~CurrentQueue();

 private:
  QueueState<Exec>* previous_;
};

/// Throws ValueError while recording. A call that fences the current queue on a GPU cannot be
/// recorded on any backend.
template <class Exec>
void require_may_wait(const char* call) {
  current_queue_state<Exec>().require_not_recording(call);
}

/// Throws ValueError while this thread records on a GPU, where host work would run only once.
void require_host_work_allowed();

}  // namespace detail

template <class Exec>
class Queue;

/// A point in a queue's work, from `Queue::mark`: a CUDA event on the GPU. Copies name the same
/// point.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Event {
 public:
  // There are no moves, which would leave an empty handle.
  Event(const Event&) = default;
  Event& operator=(const Event&) = default;
  ~Event() = default;

  /// Whether the work queued before this event has finished. Does not wait.
  bool is_done() const;

  /// Waits until the work queued before this event has finished. Throws DeviceError if it failed.
  void wait() const;

  /// The time from `start` to this event, as the device saw it. Waits for both.
  double seconds_since(const Event& start) const;

 private:
  friend class Queue<Exec>;

  explicit Event(std::shared_ptr<void> event) : event_(std::move(event)) {}

  std::shared_ptr<void> event_;
};

/// An in-order queue of work on one backend: a CUDA stream on the GPU. Copies name the same queue.
/// A tensor may move between queues freely: work waits for the earlier work that it depends on.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Queue {
 public:
  /// A new queue, which can run concurrently with the others. On a GPU, making one fences the
  /// device.
  Queue();

  /// Adopts the program's own instance, as in `Queue(Kokkos::Cuda(stream))`. The stream must
  /// outlive the queue.
  explicit Queue(const Exec& exec);

  // There are no moves, which would leave a handle without a queue.
  Queue(const Queue&) = default;
  Queue& operator=(const Queue&) = default;
  ~Queue() = default;

  /// The queue of `Exec{}`, which a program's own Kokkos kernels share.
  static Queue default_queue() { return Queue(detail::default_queue_state<Exec>()); }

  /// The queue that this thread's calls go to.
  static Queue current() { return Queue(detail::current_queue_state<Exec>()); }

  /// The Kokkos execution space instance, on which to launch your own kernels.
  const Exec& exec() const { return state_->exec(); }

  /// Waits until all work queued so far is done.
  void fence() const { state_->wait(); }

  /// Records an event after all work queued so far.
  Event<Exec> mark() const;

  /// Makes the work queued from now on wait for `event`. The host does not wait.
  void start_after(const Event<Exec>& event) const;

  bool operator==(const Queue&) const = default;

 private:
  template <class>
  friend class QueueScope;

  explicit Queue(detail::QueueState<Exec>& state) : state_(state.handle()) {}

  /// Throws ValueError where that would take work out of a recording, or put work into one.
  detail::QueueState<Exec>& state_to_make_current() const;

  std::shared_ptr<detail::QueueState<Exec>> state_;
};

/// Makes a queue current for this thread until the scope ends.
template <class Exec>
class [[nodiscard]] QueueScope {
 public:
  explicit QueueScope(const Queue<Exec>& queue)
      : queue_(queue), current_(queue.state_to_make_current()) {}

 private:
  Queue<Exec> queue_;
  detail::CurrentQueue<Exec> current_;
};

}  // namespace tenspace
