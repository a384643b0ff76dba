#pragma once

#include <map>

#include <tenspace/core/ranks.hpp>

#include "status.hpp"

namespace tenspace::detail {

class MpiRanks final : public Ranks {
 public:
  /// Duplicates `comm`.
  explicit MpiRanks(MPI_Comm comm);
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override;

  std::unique_ptr<Deliveries> post(std::span<const Message> messages) const override;
  void add_up(std::span<float> numbers) const override;
  void add_up(std::span<double> numbers) const override;
  bool takes_device_memory() const override { return takes_device_memory_; }
  std::unique_ptr<SharedFile> open(const std::filesystem::path& path, Access access,
                                   const std::filesystem::path& name) const override;

 private:
  class Requests;

  void all_reduce(std::span<std::byte> value, const JoinBytes& join) const override;
  void broadcast(int root, std::string& text) const override;
  void raise_alarm() const override;

  /// Throws once MPI has stopped.
  MPI_Comm comm() const;

  int message_tag() const;
  int alarm_tag() const { return message_tag() + 1; }

  bool takes_device_memory_;
  MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Op join_ = MPI_OP_NULL;
  int largest_tag_ = 0;
  mutable std::map<std::size_t, MPI_Datatype> types_by_size_;

  /// Of sends that were given up, which their receivers may yet read.
  mutable std::vector<std::shared_ptr<Buffer>> abandoned_;
};

}  // namespace tenspace::detail
