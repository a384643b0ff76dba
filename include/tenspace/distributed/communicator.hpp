#pragma once

#include <string>

#include <mpi.h>

#include <tenspace/core/detail/distribution.hpp>

namespace tenspace {

/// The ranks of an MPI communicator. The library talks on a duplicate of it, so its messages never
/// meet the program's. A handle that is cheap to copy.
class Communicator {
 public:
  /// Collective the first time for each `comm`, which may be freed afterwards.
  Communicator(MPI_Comm comm);  // NOLINT(google-explicit-constructor): the same thing

  // No move operations: a moved-from handle would be null.
  Communicator(const Communicator&) = default;
  Communicator& operator=(const Communicator&) & = default;
  ~Communicator() = default;

  /// This process's rank, from 0.
  int rank() const;
  /// The number of processes.
  int size() const;

  /// Runs `work` on every rank, and then synchronizes them. If it throws on one rank, this throws
  /// on all, even on those that are waiting in another collective call on these ranks' spaces.
  void together(const std::function<void()>& work) const;

  /// Throws ValueError on all ranks unless they give the same text, such as their settings.
  void require_same(const std::string& text) const;

 private:
  friend const std::shared_ptr<const detail::Ranks>& ranks_of(const Communicator& communicator) {
    return communicator.ranks_;
  }

  std::shared_ptr<const detail::Ranks> ranks_;
};

/// The communicator of all ranks, `MPI_COMM_WORLD`. Unless the program has initialized MPI, this
/// does, and finalizes it at exit; a rank that exits with a status other than 0 then aborts the
/// whole job.
Communicator world();

/// Whether a launcher such as `mpirun` started this process. It does not start MPI.
bool is_mpi_job();

}  // namespace tenspace
