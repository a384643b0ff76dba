#pragma once

namespace tests {

/// While it lives, new programs for the host backends get a GPU's tiles and run its kernel. A
/// team's threads take turns from one barrier to the next, so a missing barrier gives wrong values.
class GpuTilesOnHost {
 public:
  GpuTilesOnHost();
  GpuTilesOnHost(const GpuTilesOnHost&) = delete;
  GpuTilesOnHost& operator=(const GpuTilesOnHost&) = delete;
  ~GpuTilesOnHost();
};

}  // namespace tests
