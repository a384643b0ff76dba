#pragma once

#include <sstream>
#include <utility>

#include "support.hpp"

namespace tests {

inline bool kokkos_kernels_is_before(int major, int minor) {
  std::istringstream text(ts::kokkos_kernels_version());
  text.exceptions(std::ios::failbit);
  std::pair<int, int> version;
  char dot = 0;
  text >> version.first >> dot >> version.second;
  return version < std::pair(major, minor);
}

}  // namespace tests
