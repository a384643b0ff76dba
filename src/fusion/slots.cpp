#include "fusion/slots.hpp"

#include <algorithm>
#include <limits>

namespace tenspace::detail::fusion {

SlotAssignment assign_slots(std::span<const Lifetime> planes) {
  struct Vacancy {
    int begin = std::numeric_limits<int>::min();
    int end = std::numeric_limits<int>::max();
  };
  std::vector<Vacancy> vacancies;  // of each slot
  std::vector<int> slots(planes.size());
  std::vector<std::size_t> flat;

  // Others may use the slot of a plane's newest slice before that is written, and that of its
  // oldest once it has been read.
  for (std::size_t k = 0; k < planes.size(); ++k) {
    const auto [begin, end, depth] = planes[k];
    if (depth == 0) {
      flat.push_back(k);
      continue;
    }
    vacancies.push_back({.begin = end});
    vacancies.resize(vacancies.size() + depth - 1, {0, 0});
    slots[k] = static_cast<int>(vacancies.size());
    vacancies.push_back({.end = begin});
  }

  std::ranges::stable_sort(flat, {}, [&](std::size_t k) { return planes[k].begin; });
  for (const std::size_t k : flat) {
    auto found = std::ranges::find_if(vacancies, [&](const Vacancy& own) {
      return own.begin <= planes[k].begin && planes[k].end <= own.end;
    });
    if (found == vacancies.end()) found = vacancies.emplace(found);
    found->begin = planes[k].end;
    slots[k] = static_cast<int>(found - vacancies.begin());
  }
  return {slots, static_cast<int>(vacancies.size())};
}

}  // namespace tenspace::detail::fusion
