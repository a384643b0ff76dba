#include "core/ranks.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// The header that the ranks all-reduce at the start of every collective call. A small value is
/// piggybacked on it.
struct CollectiveHeader {
  static constexpr int nobody = std::numeric_limits<int>::max();

  std::size_t call;  // a hash of its name and of the size of its value
  int first_to_fail;
  bool calls_differ;
  std::array<std::byte, 112> value;

  bool is_ok() const { return first_to_fail == nobody && !calls_differ; }
};

/// Serialises an error for another rank, as a letter for its class and its message. List a class
/// before its base.
template <class... Errors>
struct ErrorCodec {
  static std::string encode(const std::exception_ptr& failure) {
    try {
      std::rethrow_exception(failure);
    } catch (const std::exception& error) {
      const std::array is_one{(dynamic_cast<const Errors*>(&error) != nullptr)...};
      const auto place = std::find(is_one.begin(), is_one.end(), true) - is_one.begin();
      return static_cast<char>('a' + place) + std::string(error.what());
    } catch (...) {
      return "?an exception of an unknown type";
    }
  }

  static std::exception_ptr decode(const std::string& code, int rank) {
    const std::string text = message(code.substr(1), " (on rank ", rank, ')');
    auto failure = std::make_exception_ptr(Error(text));
    char letter = 'a';
    ((letter++ == code.front() ? void(failure = std::make_exception_ptr(Errors(text))) : void()),
     ...);
    return failure;
  }
};

using LibraryErrors = ErrorCodec<ShapeError, SpaceError, LinAlgError, ValueError, IndexError,
                                 IoError, MemoryError, DeviceError>;

std::exception_ptr calls_differ(const char* call) {
  return std::make_exception_ptr(Error(
      message(call, ": another rank is in another call; all ranks must make the same calls")));
}

}  // namespace

void Ranks::collective(const char* call, std::span<std::byte> value, const JoinBytes& join,
                       const std::exception_ptr& failure) const {
  CollectiveHeader own{std::hash<std::string_view>{}(call) + value.size(),
                       failure ? rank_ : CollectiveHeader::nobody,
                       false,
                       {}};
  const bool is_piggybacked = !value.empty() && value.size() <= own.value.size();
  if (is_piggybacked) std::copy(value.begin(), value.end(), own.value.begin());
  all_reduce(std::as_writable_bytes(std::span(&own, 1)), [&](const std::byte* from, std::byte* to) {
    CollectiveHeader earlier{};
    CollectiveHeader later{};
    std::memcpy(&earlier, from, sizeof earlier);
    std::memcpy(&later, to, sizeof later);
    later.first_to_fail = std::min(earlier.first_to_fail, later.first_to_fail);
    later.calls_differ |= earlier.calls_differ || earlier.call != later.call;
    if (is_piggybacked && later.is_ok() && later.call == own.call) {
      join(earlier.value.data(), later.value.data());
    }
    std::memcpy(to, &later, sizeof later);
  });

  if (own.first_to_fail != CollectiveHeader::nobody) {
    std::string code = failure ? LibraryErrors::encode(failure) : "";
    broadcast(own.first_to_fail, code);
    propagate(failure ? failure : LibraryErrors::decode(code, own.first_to_fail));
  }
  if (own.calls_differ) propagate(calls_differ(call));
  if (is_piggybacked) {
    std::copy_n(own.value.begin(), value.size(), value.begin());
  } else if (!value.empty()) {
    all_reduce(value, join);
  }
}

void Ranks::propagate(std::exception_ptr failure) const {
  discard_messages();
  last_propagated_ = std::move(failure);
  std::rethrow_exception(last_propagated_);
}

void Ranks::together(const char* call, const std::function<void()>& work) const {
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
    if (failure == last_propagated_) throw;  // which the others are throwing too
  }
  collective(call, {}, {}, failure);
}

std::string Ranks::text_of(const char* call, int root, std::string text) const {
  collective(call);
  broadcast(root, text);
  return text;
}

void Ranks::require_same(const char* call, const std::string& description) const {
  using Range = std::array<std::size_t, 2>;
  const std::size_t hash = std::hash<std::string>{}(description);
  const Range hashes = all_joined(call, Range{hash, hash}, [](const Range& a, const Range& b) {
    return Range{std::min(a[0], b[0]), std::max(a[1], b[1])};
  });
  if (hashes[0] == hashes[1]) return;
  const std::string first = text_of(call, 0, description);
  together(call, [&] {
    if (description == first) return;
    throw ValueError(
        message(call, ": rank 0 gave ", first, ", but rank ", rank_, " gave ", description));
  });
}

void Ranks::await(std::unique_ptr<PendingRequests> requests) const {
  if (requests->wait()) return;
  requests.reset();
  collective("exchange");
  propagate(calls_differ("exchange"));
}

}  // namespace tenspace::detail
