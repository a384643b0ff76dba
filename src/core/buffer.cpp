#include <algorithm>
#include <limits>

#include <tenspace/core/detail/buffer.hpp>

#include "core/recording.hpp"

namespace tenspace::detail {
namespace {

using User = std::weak_ptr<const QueueBase>;

constexpr ByteRange every_byte{0, std::numeric_limits<Index>::max() - 1};

bool is_same_user(const User& a, const User& b) { return !a.owner_before(b) && !b.owner_before(a); }

ByteRange range_of(const RawTensor& array, Extent extent) {
  return extent == Extent::array ? byte_range(array) : every_byte;
}

}  // namespace

bool Buffer::Users::operator==(const Users& other) const {
  return is_same_user(writer, other.writer) && std::ranges::equal(all, other.all, is_same_user);
}

/// Splits the intervals at the ends of `range`, changes those within, and merges equal neighbours.
template <class Change>
void Buffer::change_users(ByteRange range, const Change& change) {
  users_from_.try_emplace(every_byte.first);
  const auto cut_at = [&](Index address) {
    return users_from_.try_emplace(address, std::prev(users_from_.upper_bound(address))->second)
        .first;
  };
  auto interval = cut_at(range.first);
  const auto end = cut_at(range.last + 1);
  std::for_each(interval, end, [&](auto& within) { change(within.second); });

  for (const auto stop = std::next(end); interval != stop;) {
    const bool repeats =
        interval != users_from_.begin() && std::prev(interval)->second == interval->second;
    interval = repeats ? users_from_.erase(interval) : std::next(interval);
  }
  has_users_ = users_from_.size() > 1 || !users_from_.begin()->second.all.empty();
}

void Buffer::acquire(const QueueBase& queue, ByteRange range, Access access) {
  const std::lock_guard lock(mutex_);
  const User self = queue.weak_from_this();
  const auto is_self = [&](const User& user) { return is_same_user(user, self); };
  const auto is_acquired = [&](const Users& users) {
    return access == Access::read ? std::ranges::any_of(users.all, is_self)
                                  : users.all.size() == 1 && is_self(users.writer);
  };
  if (!users_from_.empty()) {  // the usual case, which must cost next to nothing
    const auto next = users_from_.upper_bound(range.first);
    const bool is_one_interval = next == users_from_.end() || next->first > range.last;
    if (is_one_interval && is_acquired(std::prev(next)->second)) return;
  }

  std::vector<const QueueBase*> followed{&queue};
  const auto follow = [&](const User& user) {
    const auto other = user.lock();
    if (!other || std::ranges::count(followed, other.get()) > 0) return;
    queue.follow(*other);
    followed.push_back(other.get());
  };
  change_users(range, [&](Users& users) {
    if (access == Access::write) {
      std::ranges::for_each(users.all, follow);
      users = {self, {self}};
    } else if (!is_acquired(users)) {
      follow(users.writer);
      std::erase_if(users.all, [](const User& user) { return user.expired(); });
      users.all.push_back(self);
    }
  });
}

void Buffer::acquire_on_host(ByteRange range, Access access) {
  const std::lock_guard lock(mutex_);
  change_users(range, [&](Users& users) {
    const auto conflicts = [&](const User& user) {
      return access == Access::write || is_same_user(user, users.writer);
    };
    for (const User& user : users.all) {
      if (const auto queue = user.lock(); queue && conflicts(user)) queue->wait();
    }
    std::erase_if(users.all, conflicts);
    users.writer.reset();
  });
}

void acquire_on_device(const QueueBase& queue, const RawTensor& array, Access access,
                       Extent extent) {
  if (!array.buffer || array.shape.size() == 0) return;
  if (Recording* const recording = queue.recording()) {
    recording->touches.insert({array.buffer, range_of(array, extent), access});
  } else {
    array.buffer->acquire(queue, range_of(array, extent), access);
  }
}

void acquire_on_host(const RawTensor& array, Access access, Extent extent) {
  if (!array.buffer || array.shape.size() == 0) return;
  array.buffer->acquire_on_host(range_of(array, extent), access);
}

}  // namespace tenspace::detail
