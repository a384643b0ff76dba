#pragma once

namespace tests {

/// While it lives, new programs on host backends use the GPU's tiling and run the GPU kernel. A
/// team's threads are fibres that switch only at barriers, so a missing barrier gives wrong values.
class GpuTilesOnHost {
 public:
  GpuTilesOnHost();
  GpuTilesOnHost(const GpuTilesOnHost&) = delete;
  GpuTilesOnHost& operator=(const GpuTilesOnHost&) = delete;
  ~GpuTilesOnHost();
};

}  // namespace tests
