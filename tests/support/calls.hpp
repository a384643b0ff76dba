#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <Kokkos_Core.hpp>

namespace tests {

/// Listens, as a Kokkos Tool, to what this thread does while it lives.
class Calls {
 public:
  Calls() {
    regions_.clear();
    kernels_.clear();
    allocations_ = 0;
    Kokkos::Tools::Experimental::set_push_region_callback(
        [](const char* name) { regions_.emplace_back(name); });
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(
        [](const char* name, std::uint32_t, std::uint64_t*) { kernels_.emplace_back(name); });
    Kokkos::Tools::Experimental::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t bytes) {
          if (bytes > 0) ++allocations_;  // Kokkos 4 reports an empty one for each launch of teams
        });
  }

  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;

  ~Calls() {
    Kokkos::Tools::Experimental::set_push_region_callback(nullptr);
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(nullptr);
    Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  }

  /// How many regions have had `part` in their names.
  auto regions(const std::string& part) const {
    return std::ranges::count_if(
        regions_, [&](const std::string& name) { return name.find(part) != std::string::npos; });
  }

  /// The names of all kernels and regions. Work too small for threads is a region.
  std::set<std::string> labels() const {
    std::set<std::string> all(kernels_.begin(), kernels_.end());
    all.insert(regions_.begin(), regions_.end());
    return all;
  }

  /// Through Kokkos, by the pool or by anything else.
  int allocations() const { return allocations_; }

 private:
  static inline std::vector<std::string> regions_;
  static inline std::vector<std::string> kernels_;
  static inline int allocations_ = 0;
};

}  // namespace tests
