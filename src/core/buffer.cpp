#include <algorithm>

#include <tenspace/core/buffer.hpp>

namespace tenspace::detail {

void Buffer::acquire(const QueueBase& queue, Access access) {
  const std::lock_guard lock(mutex_);
  const auto follow = [&](const std::weak_ptr<const QueueBase>& user) {
    const auto other = user.lock();
    if (other && other.get() != &queue) queue.follow(*other);
  };
  const auto is_this_queue = [&](const auto& user) { return user.lock().get() == &queue; };

  if (access == Access::write) {
    std::for_each(users_.begin(), users_.end(), follow);
    writer_ = queue.weak_from_this();
    users_.assign(1, writer_);
  } else if (std::none_of(users_.begin(), users_.end(), is_this_queue)) {
    follow(writer_);
    std::erase_if(users_, [](const auto& user) { return user.expired(); });
    users_.push_back(queue.weak_from_this());
  }
}

}  // namespace tenspace::detail
