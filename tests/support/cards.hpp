#pragma once

// NVIDIA's GPUs from Volta on, and the rule by which Kokkos lets a team run on them.

#include <array>

#include "support.hpp"

namespace tests {

/// The limits of one SM, from the table of compute capabilities in CUDA's programming guide.
struct Card {
  const char* name;
  int shared_kib;
  int threads;
};

inline constexpr std::array cards{
    Card{"V100", 96, 2048},         Card{"T4, RTX 20", 64, 1024},
    Card{"A100", 164, 2048},        Card{"Orin", 164, 1536},
    Card{"A40, RTX 30", 100, 1536}, Card{"L4, L40, RTX 40", 100, 1536},
    Card{"H100", 228, 2048},        Card{"B200", 228, 2048},
    Card{"RTX 50", 100, 1536},      Card{"the least that Kokkos takes", 48, 1024}};

/// Kokkos wants as many teams as the bounds name to fit one processor, each with some words of its
/// own. That is the rule of 4.6; earlier versions keep fewer words.
template <class Bounds>
bool accepts(const Card& card, int threads, int scratch_bytes) {
  constexpr int warp = 32;
  constexpr int most_threads = 1024;
  constexpr int most_bytes = 48 * 1024;
  const int block = (threads + warp - 1) / warp * warp;
  const int bytes = scratch_bytes + 8 * (block + 2);
  const int teams = std::max<int>(Bounds::minBperSM, 1);
  const int bound = Bounds::maxTperB;
  return block <= bound && bound <= most_threads && teams * bound <= card.threads &&
         bytes <= most_bytes && teams * bytes <= card.shared_kib * 1024;
}

template <class Shape>
::testing::AssertionResult runs_on_every_card(const Shape& shape) {
  for (const Card& card : cards) {
    if (!accepts<typename Shape::Bounds>(card, shape.threads, shape.scratch_bytes)) {
      return ::testing::AssertionFailure() << shape.threads << " threads with "
                                           << shape.scratch_bytes << " bytes fail on " << card.name;
    }
  }
  return ::testing::AssertionSuccess();
}

#ifdef KOKKOS_ENABLE_CUDA
/// While it lives, Kokkos takes the GPU for one with less shared memory and the fewest threads.
class SmallerCard {
 public:
  explicit SmallerCard(int shared_kib) {
    seen_.sharedMemPerMultiprocessor = shared_kib * std::size_t{1024};
    seen_.maxThreadsPerMultiProcessor = 1024;
  }

  SmallerCard(const SmallerCard&) = delete;
  SmallerCard& operator=(const SmallerCard&) = delete;
  ~SmallerCard() { seen_ = real_; }

 private:
  cudaDeviceProp& seen_ = const_cast<cudaDeviceProp&>(Kokkos::Cuda{}.cuda_device_prop());
  cudaDeviceProp real_ = seen_;
};
#endif

}  // namespace tests
