#pragma once

#include <memory>
#include <optional>
#include <utility>

#include <tenspace/core/kokkos.hpp>
#include <tenspace/core/runtime.hpp>

namespace tenspace {
namespace detail {

/// A queue without its backend, as buffers remember it.
class QueueBase : public std::enable_shared_from_this<QueueBase> {
 public:
  QueueBase(const QueueBase&) = delete;
  QueueBase& operator=(const QueueBase&) = delete;
  virtual ~QueueBase() = default;

  /// Orders this queue's later work after all that `earlier`, of the same backend, holds now.
  virtual void follow(const QueueBase& earlier) const = 0;

 protected:
  QueueBase() = default;
};

template <class Exec>
class QueueState final : public QueueBase {
 public:
  /// The state stays valid as an object, but lets go of Kokkos, when Kokkos stops.
  static std::shared_ptr<QueueState> make(const Exec& exec, const std::shared_ptr<void>& resources);

  QueueState(const QueueState&) = delete;
  QueueState& operator=(const QueueState&) = delete;
  ~QueueState() override;

  const Exec& exec() const {
    require_running();
    return *exec_;
  }

  void wait() const;
  void follow(const QueueBase& earlier) const override;

 private:
  QueueState() = default;
  void close() noexcept;

  std::shared_ptr<void> resources_;
  std::optional<Exec> exec_;
};

template <class Exec>
QueueState<Exec>& default_queue_state();

template <class Exec>
QueueState<Exec>& current_queue_state();

/// Makes `state` current on this thread, and returns what was; null stands for the default.
template <class Exec>
QueueState<Exec>* exchange_current_queue(QueueState<Exec>* state);

}  // namespace detail

/// An ordered line of work on one backend: a CUDA stream on the GPU. Copies name the same queue.
/// A tensor may move between queues freely: work waits for the earlier work that it depends on.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Queue {
 public:
  /// A new queue, which can run beside the others.
  Queue();

  /// The queue of `Exec{}`, which a program's own Kokkos kernels share.
  static Queue default_queue() { return Queue(detail::default_queue_state<Exec>()); }

  /// The queue that this thread's calls go to.
  static Queue current() { return Queue(detail::current_queue_state<Exec>()); }

  /// The instance to launch one's own kernels on.
  const Exec& exec() const { return state_->exec(); }

  /// Waits until all work queued so far is done.
  void fence() const { state_->wait(); }

  bool operator==(const Queue&) const = default;

 private:
  template <class>
  friend class QueueScope;

  explicit Queue(detail::QueueState<Exec>& state) : state_(state.shared_from_this(), &state) {}

  std::shared_ptr<detail::QueueState<Exec>> state_;
};

/// Makes a queue current for this thread until the scope ends.
template <class Exec>
class [[nodiscard]] QueueScope {
 public:
  explicit QueueScope(Queue<Exec> queue)
      : queue_(std::move(queue)), previous_(detail::exchange_current_queue(queue_.state_.get())) {}

  QueueScope(const QueueScope&) = delete;
  QueueScope& operator=(const QueueScope&) = delete;
  ~QueueScope() { detail::exchange_current_queue(previous_); }

 private:
  Queue<Exec> queue_;
  detail::QueueState<Exec>* previous_;
};

}  // namespace tenspace
