#pragma once

#include <map>
#include <mutex>

#include "fusion/program.hpp"

namespace tenspace::detail::fusion {

/// The programs of one operator or functional, each compiled on first use.
class ProgramCache {
 public:
  template <class Define>
  const Program& get(int key, const char* call, const Define& define) {
    const std::lock_guard lock(mutex_);
    const auto known = programs_.find(key);
    return known != programs_.end() ? known->second
                                    : programs_.emplace(key, Program(call, define)).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<int, Program> programs_;
};

}  // namespace tenspace::detail::fusion
