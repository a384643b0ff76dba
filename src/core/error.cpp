#include <cmath>

#include <tenspace/core/error.hpp>

#include "core/message.hpp"

namespace tenspace::detail {

void require_positive(const char* call, const char* what, double value) {
  if (!(value > 0 && std::isfinite(value))) {
    throw ValueError(message(call, ": ", what, " must be finite and positive, got ", value));
  }
}

}  // namespace tenspace::detail
