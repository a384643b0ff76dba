#pragma once

// The host's sorts, on one thread. backends/host/sort.cpp has them.

#include <cstdint>
#include <span>

namespace tenspace::detail::host {

void sort_words(std::span<std::uint32_t> words);
void sort_words(std::span<std::uint64_t> words);

/// Fills `order` with the positions of as many `keys`, in the order of a stable sort.
void find_stable_order(const std::uint64_t* keys, std::span<std::uint64_t> order);

/// Sorts some positions among `key_count` keys by those. Ties come in ascending order, if they
/// were.
void sort_positions(const std::uint64_t* keys, std::size_t key_count,
                    std::span<std::uint64_t> positions);

}  // namespace tenspace::detail::host
