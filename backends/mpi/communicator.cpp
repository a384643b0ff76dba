#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include <tenspace/distributed/communicator.hpp>

#include "ranks.hpp"

namespace tenspace {
namespace {

using SharedRanks = std::shared_ptr<const detail::Ranks>;

/// The attribute key that caches a communicator's Ranks, so that spaces made from it separately
/// compare equal.
int key_of_ranks() {
  static const int key = [] {
    const auto forget = [](MPI_Comm /*comm*/, int /*key*/, void* ranks, void* /*state*/) {
      delete static_cast<SharedRanks*>(ranks);
      return int{MPI_SUCCESS};
    };
    int made = 0;
    detail::check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &made, nullptr));
    return made;
  }();
  return key;
}

/// Whether all ranks are exiting too. A rank that is in another collective gets an error from it.
bool are_all_exiting(const detail::Ranks& ranks) try {
  ranks.together("exit", [] {});
  return true;
} catch (const std::exception&) {
  return false;
}

void exit_together(int status) {
  const Communicator all(MPI_COMM_WORLD);
  if (status != 0 && all.size() > 1) {  // the others may be waiting for this rank
    std::cout.flush();
    static_cast<void>(std::fflush(nullptr));
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  while (!are_all_exiting(*ranks_of(all))) continue;
}

void stop_mpi(int status, void* /*state*/) {
  if (detail::has_mpi_stopped()) return;
  exit_together(status);
  MPI_Finalize();  // which frees the ranks and their datatypes, as nothing else holds them now
}

}  // namespace

Communicator::Communicator(MPI_Comm comm) {
  if (!detail::has_mpi_started() || detail::has_mpi_stopped()) {
    throw Error("Communicator: MPI is not running; tenspace::world() or MPI_Init starts it, once");
  }
  if (comm == MPI_COMM_NULL) throw ValueError("Communicator: got MPI_COMM_NULL");
  int is_inter = 0;
  detail::check_mpi(MPI_Comm_test_inter(comm, &is_inter));
  if (is_inter != 0) throw ValueError("Communicator: got an inter-communicator; merge it first");

  SharedRanks* kept = nullptr;
  int is_kept = 0;
  detail::check_mpi(MPI_Comm_get_attr(comm, key_of_ranks(), static_cast<void*>(&kept), &is_kept));
  ranks_ = is_kept != 0 ? *kept : std::make_shared<const detail::MpiRanks>(comm);
  if (is_kept == 0)
    detail::check_mpi(MPI_Comm_set_attr(comm, key_of_ranks(), new SharedRanks(ranks_)));
}

int Communicator::rank() const { return ranks_->rank(); }

int Communicator::size() const { return ranks_->size(); }

void Communicator::together(const std::function<void()>& work) const {
  ranks_->together("together", work);
}

void Communicator::require_same(const std::string& text) const {
  ranks_->require_same("require_same", text);
}

Communicator world() {
  if (detail::has_mpi_started()) return MPI_COMM_WORLD;
  int provided = 0;
  detail::check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
  const Communicator all(MPI_COMM_WORLD);
  on_exit(stop_mpi, nullptr);  // atexit would not tell the status
  return all;
}

bool is_mpi_job() {
  constexpr std::array variables{"PMIX_RANK", "PMI_RANK", "PMI_ID", "PALS_RANKID",
                                 "OMPI_COMM_WORLD_RANK"};
  return std::ranges::any_of(variables,
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace tenspace
