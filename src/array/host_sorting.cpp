// Sorting and selection of real numbers on a CPU: a row at a time, as unsigned keys.

#include <tenspace/array/algorithms/sorting.hpp>

#include "kernel/sort_words.hpp"
#include "kernel/tasks.hpp"

namespace tenspace::detail {
namespace {

template <class T>
using word_t = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
T value_of_key(word_t<T> key) {
  using Bits = bits_t<sizeof(T)>;
  constexpr Bits top = Bits{1} << (8 * sizeof(T) - 1);
  if constexpr (math::Real<T>) {
    return std::bit_cast<T>((key & top) != 0 ? key ^ top : ~key);
  } else {
    return static_cast<T>(key ^ (std::is_signed_v<T> ? top : 0));
  }
}

/// Keys tell neither -0 from 0 nor one NaN from another. This puts them back in their order.
template <math::Real T>
void restore_equals(std::span<const T> given, T* values) {
  auto zero = given.begin();
  auto missing = given.begin();
  for (T& value : std::span(values, given.size())) {
    if (value == 0) {
      zero = std::find(zero, given.end(), T(0));
      value = *zero++;
    } else if (math::isnan(value)) {
      missing = std::find_if(missing, given.end(), [](T x) { return math::isnan(x); });
      value = *missing++;
    }
  }
}

bool is_worth_selecting(Index length, RankRange ranks) {
  return length >= 4096 && ranks.last - ranks.first < length / 2;
}

/// Floyd and Rivest's selection (1975). A sample gives two keys that bracket the wanted ranks, one
/// pass without branches splits the row at them, and only what lies between is sorted. The result
/// holds `item(k, key)` for each entry, and the part of it that is returned is left to sort.
template <class Word, class KeyAt, class Item>
std::span<Word> split_around(RankRange ranks, const KeyAt& key_at, const Item& item,
                             std::span<Word> result, Word* spare) {
  const auto count = std::ssize(result);
  const auto samples = static_cast<Index>(std::pow(static_cast<double>(count), 2.0 / 3)) / 2;
  for (Index k = 0; k < samples; ++k) {  // scattered, so that no period in the data can bias them
    result[k] = key_at((static_cast<std::uint64_t>(k) * 0x9E3779B97F4A7C15U >> 1) % count);
  }
  host::sort_words(result.first(samples));
  const auto margin = static_cast<Index>(1.5 * std::sqrt(static_cast<double>(samples)));
  const auto sample_at = [&](Index rank) {
    return static_cast<Index>(static_cast<double>(rank) / static_cast<double>(count) *
                              static_cast<double>(samples));
  };
  const Index below = sample_at(ranks.first) - margin;
  const Index above = sample_at(ranks.last) + margin;
  const Word low = below < 0 ? 0 : result[below];
  const Word high = above >= samples ? math::largest<Word> : result[above];

  Word* front = result.data();
  Word* back = front + count - 1;
  Word* between = spare;
  for (Index k = 0; k < count; ++k) {
    const Word key = key_at(k);
    *front = *back = *between = item(k, key);
    front += key < low;
    back -= key > high;
    between += key - low <= high - low;
  }
  std::copy(spare, between, front);
  const bool brackets = front <= &result[ranks.first] && &result[ranks.last] <= back;
  return brackets ? std::span(front, back + 1) : result;
}

constexpr Index rows_side_by_side = 16;
constexpr Index longest_for_network = 256;

using Comparator = std::array<std::uint8_t, 2>;

/// The sorting network of Batcher's odd-even merge sort. This thread keeps its latest one.
const std::vector<Comparator>& network_for(Index length) {
  thread_local std::vector<Comparator> network;
  thread_local Index known = 0;
  if (length == known) return network;
  network.clear();
  for (Index run = 1; run < length; run *= 2) {
    for (Index gap = run; gap > 0; gap /= 2) {
      for (Index first = gap % run; first + gap < length; first += 2 * gap) {
        if ((first ^ (first + gap)) >= 2 * run) continue;  // they belong to different merges
        for (Index k = first; k < std::min(first + gap, length - gap); ++k) {
          network.push_back({static_cast<std::uint8_t>(k), static_cast<std::uint8_t>(k + gap)});
        }
      }
    }
  }
  known = length;
  return network;
}

/// Sorts with a short row in each SIMD lane.
template <class Word>
void sort_side_by_side(Word* keys, Index rows, Index length) {
  alignas(64) std::array<std::array<Word, rows_side_by_side>, longest_for_network> columns;
  for (Index row = 0; row < rows_side_by_side; ++row) {
    const Word* const own = keys + std::min(row, rows - 1) * length;
    for (Index k = 0; k < length; ++k) columns[k][row] = own[k];
  }
  for (const auto& [first, second] : network_for(length)) {
    run_simd(0, rows_side_by_side,
             [a = columns[first].data(), b = columns[second].data()](Index row) {
               const Word x = a[row];
               const Word y = b[row];
               a[row] = math::minimum(x, y);
               b[row] = math::maximum(x, y);
             });
  }
  for (Index row = 0; row < rows; ++row) {
    for (Index k = 0; k < length; ++k) keys[row * length + k] = columns[k][row];
  }
}

/// Arranges one row, or a few short ones. `spare` is null unless it is worth selecting.
template <class T>
void arrange_group(std::span<const T> given, Index length, word_t<T>* keys, word_t<T>* spare,
                   RankRange ranks, T* values) {
  const auto count = std::ssize(given);
  word_t<T>* const unsorted = spare != nullptr ? spare : keys;
  word_t<T> has_equals = 0;
  for (Index k = 0; k < count; ++k) {
    unsorted[k] = static_cast<word_t<T>>(sort_key(given[k]));
    if constexpr (math::Real<T>) {
      has_equals |= either(math::isnan(given[k]),
                           std::bit_cast<word_t<T>>(given[k]) == std::bit_cast<word_t<T>>(T(-0.0)));
    }
  }
  if (spare != nullptr) {
    const auto key_at = [=](Index k) { return spare[k]; };
    const auto itself = [](Index /*k*/, word_t<T> key) { return key; };
    host::sort_words(split_around(ranks, key_at, itself, std::span(keys, count), spare));
  } else if (count > length) {
    sort_side_by_side(keys, count / length, length);
  } else {
    host::sort_words(std::span(keys, count));
  }
  run_simd(0, count, [=](Index k) {
    const T value = value_of_key<T>(keys[k]);
    std::memcpy(values + k, &value, sizeof value);  // they may be the keys' own memory
  });
  if constexpr (math::Real<T>) {
    if (has_equals != 0) restore_equals(given, values);
  }
}

using RealTypes = TypeList<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t,
                           std::int16_t, std::int32_t, std::int64_t, float, double>;

/// Calls `f(entries, first)` with `group` rows at a time, and the position of their first entry.
template <class Exec, class F>
void for_each_group(const char* call, const RawTensor& rows, EntryType type, Index group,
                    const F& f) {
  const Index size = rows.shape.size();
  if (size == 0) return;
  acquire<Exec>(rows, Access::read);
  const Index step = group * rows.shape[-1];
  if (type.kind == Kind::boolean) type.kind = Kind::unsigned_integer;
  with_entry_type(RealTypes{}, type, [&]<class T>(T /*type*/) {
    launch_tasks<Exec>(call, divide_up(size, step), step, [&](Index task) {
      const Index first = task * step;
      f(std::span(rows.entries<const T>() + first, std::min(step, size - first)), first);
    });
  });
}

}  // namespace

template <class Exec>
RawTensor arrange_rows(const char* call, const RawTensor& rows, EntryType type, RankRange ranks) {
  const Index length = rows.shape[-1];
  const bool selects = is_worth_selecting(length, ranks);
  const int word_bytes = std::max(type.bytes, 4);
  RawTensor values = allocate<Exec>(rows.shape, type.bytes);
  const RawTensor keys = word_bytes == type.bytes ? values : allocate<Exec>(rows.shape, word_bytes);
  const RawTensor spare = allocate<Exec>(selects ? rows.shape.size() : 0, word_bytes);
  const Index group = length <= longest_for_network ? rows_side_by_side : 1;
  for_each_group<Exec>(call, rows, type, group,
                       [&]<class T>(std::span<const T> given, Index first) {
                         arrange_group(given, length, keys.entries<word_t<T>>() + first,
                                       selects ? spare.entries<word_t<T>>() + first : nullptr,
                                       ranks, values.entries<T>() + first);
                       });
  return values;
}

template <class Exec>
RawTensor order_rows(const char* call, const RawTensor& rows, EntryType type, RankRange ranks) {
  using Word = std::uint64_t;
  const bool selects = is_worth_selecting(rows.shape[-1], ranks);
  RawTensor orders = allocate<Exec>(rows.shape, sizeof(Index));
  const RawTensor all_keys = allocate<Exec>(rows.shape, sizeof(Word));
  const RawTensor spare = allocate<Exec>(selects ? rows.shape.size() : 0, sizeof(Word));
  for_each_group<Exec>(call, rows, type, 1, [&]<class T>(std::span<const T> row, Index first) {
    Word* const keys = all_keys.entries<Word>() + first;
    const std::span order(orders.entries<Word>() + first, row.size());
    std::ranges::transform(row, keys, [](T value) { return sort_key(value); });
    if (!selects) return host::find_stable_order(keys, order);
    const auto key_at = [=](Index k) { return keys[k]; };
    const auto position = [](Index k, Word /*key*/) -> Word { return k; };
    host::sort_positions(
        keys, row.size(),
        split_around(ranks, key_at, position, order, spare.entries<Word>() + first));
  });
  return orders;
}

#define TENSPACE_INSTANTIATE(Exec)                                                            \
  template RawTensor arrange_rows<Exec>(const char*, const RawTensor&, EntryType, RankRange); \
  template RawTensor order_rows<Exec>(const char*, const RawTensor&, EntryType, RankRange);
TENSPACE_FOR_EACH_HOST_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
