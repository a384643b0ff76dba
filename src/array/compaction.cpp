// Stream compaction. The flags are packed into words of 64, a scan of the words' bit counts tells
// where each one's positions go, and the set bits are written out.

#include <tenspace/array/indexing/indices.hpp>
#include <tenspace/array/reductions/statistics.hpp>

#include "kernel/tasks.hpp"

namespace tenspace::detail {
namespace {

constexpr int word_flags = 64;

struct CountBits {
  TENSPACE_INLINE Index operator()(std::uint64_t word) const {
#ifdef __CUDA_ARCH__
    return __popcll(word);
#else
    return std::popcount(word);
#endif
  }
};

TENSPACE_INLINE int lowest_bit(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(word)) - 1;
#else
  return std::countr_zero(word);
#endif
}

struct PackFlags {
  const bool* flags;  ///< aligned to 8 bytes
  Index count;
  std::uint64_t* words;

  TENSPACE_INLINE void operator()(Index task) const {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t gathers_bytes = 0x0102040810204080;  // into the highest byte's bits
    const bool* const own = flags + task * word_flags;
    const Index left = count - task * word_flags;
    std::uint64_t word = 0;
    if (left >= word_flags) {
      repeat<8>([&](Index k) TENSPACE_FLAT {
        std::uint64_t bytes = 0;
        std::memcpy(&bytes, __builtin_assume_aligned(own + 8 * k, 8), sizeof bytes);
        word |= bytes * gathers_bytes >> 56 << 8 * k;
      });
    } else {
      for (Index k = 0; k < left; ++k) word |= std::uint64_t{own[k]} << k;
    }
    words[task] = word;
  }
};

/// A task takes `Flags` bits of a word. A GPU's threads take few, so that their stores coalesce.
template <int Flags>
struct ListPositions {
  const std::uint64_t* words;
  const Index* ends;  ///< of each word's part of the list
  Index* list;

  TENSPACE_INLINE void operator()(Index task) const {
    const Index first = task * Flags;
    const std::uint64_t later = words[first / word_flags] >> first % word_flags;
    std::uint64_t own = later & ~std::uint64_t{0} >> (word_flags - Flags);
    if (own == 0) return;
    Index* next = list + ends[first / word_flags] - CountBits{}(later);
    for (; own != 0; own &= own - 1) *next++ = first + lowest_bit(own);
  }
};

}  // namespace

template <class Exec>
Tensor<Index, Exec> true_positions(const Tensor<const bool, Exec>& mask) {
  if (mask.size() == 0) return {};
  const char* const call = "nonzero";
  const bool is_ready = mask.is_contiguous() && byte_range(raw_of(mask)).first % 8 == 0;
  const Tensor<const bool, Exec> flags = is_ready ? mask : Tensor<const bool, Exec>(mask.copy());
  const auto words = empty<std::uint64_t, Exec>(divide_up(mask.size(), word_flags));
  launch_tasks<Exec>(call, words.size(), word_flags,
                     PackFlags{flags.data(), mask.size(), words.data()});
  const auto ends = cumsum(pointwise(call, CountBits{}, words), 0);
  const auto list = empty<Index, Exec>(ends(-1).item());
  constexpr int task_flags = is_host<Exec> ? word_flags : 8;
  launch_tasks<Exec>(call, divide_up(mask.size(), task_flags), task_flags,
                     ListPositions<task_flags>{words.data(), ends.data(), list.data()});
  return list;
}

#define TENSPACE_INSTANTIATE(Exec) \
  template Tensor<Index, Exec> true_positions(const Tensor<const bool, Exec>&);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
