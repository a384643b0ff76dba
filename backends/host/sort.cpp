// An LSD radix sort. Each chunk histograms its digits, a prefix sum turns the counts into offsets,
// and each chunk scatters its pairs to those.

#include <utility>
#include <vector>

#include <tenspace/core/memory.hpp>
#include <tenspace/kernel/detail/cpu/tuning.hpp>
#include <tenspace/kernel/detail/sort.hpp>
#include <tenspace/kernel/detail/source.hpp>

#include "core/chunks.hpp"

namespace tenspace::detail {
namespace {

constexpr int digit_bits = 8;
constexpr std::size_t digit_values = 1 << digit_bits;
constexpr Index sort_chunk = 4 * host::chunk_entries;

struct DigitPass {
  const KeyedIndices& from;
  const KeyedIndices& to;
  std::span<std::array<Index, digit_values>> places;  // for each chunk and digit
  int shift;
  std::uint64_t mask;

  /// Calls `f(source, place)` for each key of the chunk.
  template <class F>
  void visit(Index chunk, const F& f) const {
    const auto* keys = from.keys.entries<const std::uint64_t>();
    const Index end = std::min((chunk + 1) * sort_chunk, from.keys.shape.size());
    for (Index k = chunk * sort_chunk; k < end; ++k) f(k, places[chunk][keys[k] >> shift & mask]++);
  }

  void count(Index chunk) const {
    visit(chunk, [](Index /*source*/, Index /*place*/) {});
  }

  void move(Index chunk) const {
    visit(chunk, [&](Index source, Index place) {
      to.keys.entries<std::uint64_t>()[place] = from.keys.entries<std::uint64_t>()[source];
      to.indices.entries<Index>()[place] = from.indices.entries<Index>()[source];
    });
  }
};

}  // namespace

template <class Exec>
KeyedIndices sort_by_key(KeyedIndices pairs, int bits) {
  const Shape shape = pairs.keys.shape;
  const Index chunks = divide_up(shape.size(), sort_chunk);
  KeyedIndices spare{allocate<Exec>(shape, sizeof(std::uint64_t)),
                     allocate<Exec>(shape, sizeof(Index))};
  for (int shift = 0; shift < bits; shift += digit_bits) {
    std::vector<std::array<Index, digit_values>> places(chunks);
    const std::uint64_t mask = (1U << std::min(digit_bits, bits - shift)) - 1;
    const DigitPass pass{pairs, spare, places, shift, mask};
    host::run_chunks<Exec>("sort", chunks, [&](Index chunk) { pass.count(chunk); });
    Index next = 0;
    for (std::size_t digit = 0; digit < digit_values; ++digit) {
      for (auto& of_chunk : places) {
        const Index count = std::exchange(of_chunk[digit], next);
        next += count;
      }
    }
    host::run_chunks<Exec>("sort", chunks, [&](Index chunk) { pass.move(chunk); });
    std::swap(pairs, spare);
  }
  return pairs;
}

#define TENSPACE_INSTANTIATE(Exec) template KeyedIndices sort_by_key<Exec>(KeyedIndices, int);
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
