#pragma once

#include "core/message.hpp"

namespace tenspace::detail {

/// "4.6.1" for 40601, as Kokkos and Kokkos Kernels number their versions.
inline std::string dotted_version(int number) {
  return message(number / 10000, '.', number / 100 % 100, '.', number % 100);
}

}  // namespace tenspace::detail
