#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <Kokkos_Core.hpp>

namespace tests {

/// Listens, as a Kokkos Tool, to what this thread does while it lives.
class Calls {
 public:
  Calls() {
    regions_.clear();
    allocations_ = 0;
    Kokkos::Tools::Experimental::set_push_region_callback(
        [](const char* name) { regions_.emplace_back(name); });
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t bytes) {
          if (bytes > 0) ++allocations_;  // Kokkos 4 reports an empty one for each launch of teams
        });
  }

  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;

  ~Calls() {
    Kokkos::Tools::Experimental::set_push_region_callback(nullptr);
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  }

  /// How many regions have had `part` in their names.
  auto regions(const std::string& part) const {
    return std::ranges::count_if(
        regions_, [&](const std::string& name) { return name.find(part) != std::string::npos; });
  }

  /// Through Kokkos, by the pool or by anything else.
  int allocations() const { return allocations_; }

 private:
  static inline std::vector<std::string> regions_;
  static inline int allocations_ = 0;
};

}  // namespace tests
