#pragma once

#include <map>
#include <optional>

#include "core/ranks.hpp"
#include "status.hpp"

namespace tenspace::detail {

class MpiRanks final : public Ranks {
 public:
  /// Duplicates `comm`.
  explicit MpiRanks(MPI_Comm comm);
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override;

  std::unique_ptr<PendingRequests> post(std::span<const Message> messages) const override;
  void add_up(std::span<float> numbers) const override;
  void add_up(std::span<double> numbers) const override;
  bool takes_device_memory() const override { return takes_device_memory_; }
  std::unique_ptr<SharedFile> open(const std::filesystem::path& path, Access access,
                                   const std::filesystem::path& name) const override;

 private:
  class Requests;

  void all_reduce(std::span<std::byte> value, const JoinBytes& join) const override;
  void broadcast(int root, std::string& text) const override;
  void discard_messages() const override;

  /// Throws once MPI has stopped.
  MPI_Comm comm() const;

  /// Receives and drops one unexpected message with this tag, and returns its sender.
  std::optional<int> discard_one(int tag) const;

  /// Ends the wait of `peer` for a message that this rank will not send.
  void send_abort_notice(int peer) const;

  // A rank is at most one all-reduce ahead of another, so two sets of tags keep them apart.
  static int message_tag(bool is_odd) { return is_odd ? 2 : 0; }
  static int abort_tag(bool is_odd) { return message_tag(is_odd) + 1; }

  bool takes_device_memory_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Op join_ = MPI_OP_NULL;
  mutable bool is_odd_ = false;  ///< the parity of the number of all-reduces so far
  mutable std::int64_t sent_less_received_ = 0;
  mutable std::map<std::size_t, MPI_Datatype> types_by_size_;

  /// The buffers of abandoned sends, which their receivers may still read.
  mutable std::vector<std::shared_ptr<Buffer>> abandoned_;
};

}  // namespace tenspace::detail
