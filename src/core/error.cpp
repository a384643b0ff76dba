#include <cmath>

#include <tenspace/core/error.hpp>

#include "core/message.hpp"

namespace tenspace::detail {

void require_positive(const char* call, const char* what, double value) {
  if (!(value > 0 && std::isfinite(value))) {
    throw ValueError(message(call, ": ", what, " must be finite and positive, got ", value));
  }
}

void require_within(const char* call, const char* what, double value, double low, double high) {
  if (std::isfinite(value) && value >= low && value <= high) return;
  const std::string range = std::isfinite(high)  ? message("between ", low, " and ", high)
                            : std::isfinite(low) ? message("finite and at least ", low)
                                                 : "finite";
  throw ValueError(message(call, ": ", what, " must be ", range, ", got ", value));
}

void refuse(const char* call, const char* reason) { throw ValueError(message(call, ": ", reason)); }

void out_of_host_memory(const char* call) {
  throw MemoryError(message(call, ": the host is out of memory"));
}

}  // namespace tenspace::detail
