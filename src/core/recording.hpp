#pragma once

#include <memory>
#include <set>

#include <tenspace/core/detail/buffer.hpp>

namespace tenspace::detail {

/// What the work of a graph touches, to be kept alive, and to be ordered at each replay.
struct Recording {
  struct Touch {
    std::shared_ptr<Buffer> buffer;
    ByteRange range;
    Access access;

    auto operator<=>(const Touch&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  std::set<Touch> touches;
  std::set<std::shared_ptr<const void>> kept;
  bool is_abandoned = false;
};

}  // namespace tenspace::detail
