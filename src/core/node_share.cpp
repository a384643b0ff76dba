#include "core/node_share.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string_view>

#include <sched.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace tenspace::detail {
namespace {

/// The first of these variables that holds a count.
std::optional<int> count_in(std::initializer_list<const char*> variables) {
  for (const char* const variable : variables) {
    const char* const value = std::getenv(variable);
    const std::string_view text = value != nullptr ? value : "";
    int count = -1;
    std::from_chars(text.data(), text.data() + text.size(), count);
    if (count >= 0) return count;
  }
  return std::nullopt;
}

}  // namespace

std::optional<int> device_of_local_rank(int device_count, std::span<char* const> arguments) {
  const auto chooses_device = [](std::string_view argument) {
    return argument.starts_with("--kokkos-") && argument.find("device") != std::string_view::npos;
  };
  const bool is_chosen =
      std::ranges::any_of(arguments, chooses_device) ||
      count_in({"KOKKOS_DEVICE_ID", "KOKKOS_NUM_DEVICES", "KOKKOS_VISIBLE_DEVICES"}) ||
      std::getenv("KOKKOS_MAP_DEVICE_ID_BY") != nullptr;
  const auto rank = count_in({"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                              "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"});
  if (!rank || is_chosen || device_count < 2) return std::nullopt;
  return *rank % device_count;
}

// Launchers often bind several ranks to one socket, where each would start a thread on every core.
void share_cores() {
#ifdef _OPENMP
  const int ranks =
      count_in({"OMPI_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"})
          .value_or(1);
  if (ranks < 2 || std::getenv("OMP_NUM_THREADS") != nullptr) return;
  cpu_set_t of_launcher;
  if (sched_getaffinity(getppid(), sizeof of_launcher, &of_launcher) != 0) return;
  omp_set_num_threads(std::clamp(CPU_COUNT(&of_launcher) / ranks, 1, omp_get_max_threads()));
#endif
}

}  // namespace tenspace::detail
