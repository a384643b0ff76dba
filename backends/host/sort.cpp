// Sorting on the host: Highway's vectorised quicksort if the build has it, and else std::sort.

#include <algorithm>
#include <bit>
#include <numeric>

#ifdef TENSPACE_HAS_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#endif

#include <tenspace/core/memory.hpp>
#include <tenspace/kernel/detail/sort.hpp>

#include "kernel/sort_words.hpp"
#include "kernel/tasks.hpp"

namespace tenspace::detail {
namespace host {
namespace {

template <class Word>
void sort_any_words(std::span<Word> words) {
#ifdef TENSPACE_HAS_HIGHWAY
  constexpr std::size_t worth_its_setup = 32;
  thread_local const hwy::Sorter sorter;
  if (words.size() >= worth_its_setup)
    return sorter(words.data(), words.size(), hwy::SortAscending{});
#endif
  std::ranges::sort(words);
}

}  // namespace

void sort_words(std::span<std::uint32_t> words) { sort_any_words(words); }
void sort_words(std::span<std::uint64_t> words) { sort_any_words(words); }

// Each position shares a word with as many leading bits of its key as fit, and those that tie are
// sorted again by the rest.
void sort_positions(const std::uint64_t* keys, std::size_t key_count,
                    std::span<std::uint64_t> positions) {
  if (positions.empty()) return;
  const auto position_bits = static_cast<int>(std::bit_width(key_count));
  std::uint64_t lowest = keys[positions.front()];
  std::uint64_t highest = lowest;
  for (const std::uint64_t position : positions) {
    lowest = std::min(lowest, keys[position]);
    highest = std::max(highest, keys[position]);
  }
  if (lowest == highest) return;
  const int dropped = std::max(position_bits - std::countl_zero(highest - lowest), 0);
  for (std::uint64_t& word : positions) word |= (keys[word] - lowest) >> dropped << position_bits;
  sort_words(positions);

  const std::uint64_t mask = (std::uint64_t{1} << position_bits) - 1;
  if (dropped == 0) {
    for (std::uint64_t& word : positions) word &= mask;
    return;
  }
  for (std::size_t first = 0, end = 0; first < positions.size(); first = end) {
    const std::uint64_t last_tied = positions[first] | mask;
    while (end < positions.size() && positions[end] <= last_tied) positions[end++] &= mask;
    if (end - first > 1) sort_positions(keys, key_count, positions.subspan(first, end - first));
  }
}

void find_stable_order(const std::uint64_t* keys, std::span<std::uint64_t> order) {
  std::iota(order.begin(), order.end(), std::uint64_t{0});
  sort_positions(keys, order.size(), order);
}

}  // namespace host

template <class Exec>
KeyedIndices sort_by_key(KeyedIndices pairs, int /*bits*/) {
  const Index count = pairs.keys.shape.size();
  KeyedIndices sorted{allocate<Exec>(pairs.keys.shape, sizeof(std::uint64_t)),
                      allocate<Exec>(pairs.keys.shape, sizeof(Index))};
  const auto* const keys = pairs.keys.entries<const std::uint64_t>();
  const auto* const indices = pairs.indices.entries<const std::uint64_t>();
  auto* const sorted_keys = sorted.keys.entries<std::uint64_t>();
  auto* const order = sorted.indices.entries<std::uint64_t>();
  host::find_stable_order(keys, {order, order + count});
  launch_tasks<Exec>("sort", count, 1, [=](Index k) {
    sorted_keys[k] = keys[order[k]];
    order[k] = indices[order[k]];
  });
  return sorted;
}

#define TENSPACE_INSTANTIATE(Exec) template KeyedIndices sort_by_key<Exec>(KeyedIndices, int);
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
