#pragma once

#include <cstdint>

#include <tenspace/core/detail/kokkos.hpp>

namespace tenspace::detail {

/// A bijection on 64 bits in which every input bit affects every output bit. The constants are
/// those of SplitMix64 (Steele, Lea and Flood, 2014).
TENSPACE_INLINE std::uint64_t splitmix64(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

}  // namespace tenspace::detail
