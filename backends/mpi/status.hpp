#pragma once

#include <array>

#include <mpi.h>

#include <tenspace/core/error.hpp>

namespace tenspace::detail {

/// MPI counts in `int`s, so longer arrays go in pieces of this many bytes.
inline constexpr std::size_t mpi_piece_bytes = 1 << 30;

/// Calls `work(start, count)` for each piece of `size` entries of type `T`.
template <class T, class Work>
void for_each_mpi_piece(std::size_t size, const Work& work) {
  constexpr std::size_t most = mpi_piece_bytes / sizeof(T);
  for (std::size_t start = 0; start < size; start += most) {
    work(start, static_cast<int>(std::min(most, size - start)));
  }
}

inline std::string mpi_error_text(int status) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  return text.data();
}

inline void check_mpi(int status) {
  if (status != MPI_SUCCESS) throw Error("MPI failed: " + mpi_error_text(status));
}

inline bool has_mpi_started() {
  int flag = 0;
  MPI_Initialized(&flag);
  return flag != 0;
}

inline bool has_mpi_stopped() {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

}  // namespace tenspace::detail
