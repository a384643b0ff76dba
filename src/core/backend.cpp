#include <algorithm>

#include <tenspace/core/backend.hpp>

#include "core/message.hpp"

namespace tenspace {

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  for_each_backend([&](auto backend) { names.emplace_back(backend.name()); });
  return names;
}

void detail::require_backend(std::string_view name) {
  const auto built = backend_names();
  if (std::find(built.begin(), built.end(), name) != built.end()) return;
  if (name == "serial" || name == "openmp" || name == "cuda") {
    throw DeviceError(message("the backend '", name, "' was not built; this build has ",
                              joined(built),
                              ". Choose one of those, or rebuild with a Kokkos that enables it"));
  }
  throw ValueError(message("there is no backend '", name, "'; this build has ", joined(built)));
}

}  // namespace tenspace
