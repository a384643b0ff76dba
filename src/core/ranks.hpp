#pragma once

// All that the library needs of MPI. backends/mpi supplies it.

#include <exception>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include <tenspace/core/detail/buffer.hpp>
#include <tenspace/core/detail/distribution.hpp>

namespace tenspace::detail {

/// One rank's own handle on a file that others have open too. Failures are IoErrors.
class SharedFile {
 public:
  virtual ~SharedFile() = default;
  virtual void read(Index offset, std::span<char> bytes) = 0;
  virtual void write(Index offset, std::span<const char> bytes) = 0;

  /// Returns once what was written is on the disk.
  virtual void flush() = 0;
};

/// Messages between two ranks match in the order in which each side lists them.
struct Message {
  std::span<std::byte> bytes;
  int peer;
  Access access;                   ///< `read` sends the bytes, and `write` receives them
  std::shared_ptr<Buffer> buffer;  ///< keeps them alive
};

/// Pending non-blocking sends and receives. Destroying them abandons those that are left.
class PendingRequests {
 public:
  virtual ~PendingRequests() = default;

  /// Returns false, without waiting for the rest, if a peer is in a collective call instead.
  virtual bool wait() = 0;
};

/// The communicator of a partitioned space. All ranks make the same collective calls in one order.
/// Each starts with the same small all-reduce, which also propagates errors: so a rank that fails
/// reaches the others in whichever collective they are.
class Ranks {
 public:
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// An in-place all-reduce of `value` by `join`, in rank order.
  void join_all(const char* call, std::span<std::byte> value, const JoinBytes& join) const {
    collective(call, value, join);
  }

  template <class T, class Join>
  T all_joined(const char* call, const T& own, const Join& join) const {
    T total = own;
    join_all(call, std::as_writable_bytes(std::span(&total, 1)), bytewise(own, join));
    return total;
  }

  /// Runs `work`, which may make collective calls. If it throws on any rank, this throws on all.
  void together(const char* call, const std::function<void()>& work) const;

  /// Broadcasts the `text` of rank `root`.
  std::string text_of(const char* call, int root, std::string text) const;

  /// Throws ValueError on all ranks unless they give the same description of an argument.
  void require_same(const char* call, const std::string& description) const;

  /// Waits for messages from `post`, or throws the failure that keeps them from coming.
  void await(std::unique_ptr<PendingRequests> requests) const;

  virtual std::unique_ptr<PendingRequests> post(std::span<const Message> messages) const = 0;

  /// An in-place sum all-reduce. Call `require_same` first.
  virtual void add_up(std::span<float> numbers) const = 0;
  virtual void add_up(std::span<double> numbers) const = 0;

  /// Whether MPI is CUDA-aware, so that messages and sums may lie in device memory.
  virtual bool takes_device_memory() const = 0;

  /// Opens an existing file. Errors speak of it as `name`.
  virtual std::unique_ptr<SharedFile> open(const std::filesystem::path& path, Access access,
                                           const std::filesystem::path& name) const = 0;

 protected:
  Ranks(int rank, int size) : rank_(rank), size_(size) {}

  /// Meanwhile sends an abort notice to any rank that waits for a message from this one.
  virtual void all_reduce(std::span<std::byte> value, const JoinBytes& join) const = 0;
  virtual void broadcast(int root, std::string& text) const = 0;

  /// Collective: drains all unreceived messages from before the last `all_reduce`.
  virtual void discard_messages() const = 0;

 private:
  void collective(const char* call, std::span<std::byte> value = {}, const JoinBytes& join = {},
                  const std::exception_ptr& failure = {}) const;
  [[noreturn]] void propagate(std::exception_ptr failure) const;

  int rank_;
  int size_;
  mutable std::exception_ptr last_propagated_;
};

}  // namespace tenspace::detail
