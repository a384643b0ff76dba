#include "solvers/snapshot.hpp"

#include <algorithm>
#include <cmath>

#include <tenspace/core/layout.hpp>

#include "solvers/checkpoint.hpp"
#include "solvers/problem.hpp"

namespace tenspace::detail {

const ErasedElement& Snapshot::array(const char* call, Index k, const ErasedSpace::Handle& space) {
  ErasedElement& element = arrays[k];
  if (!element.space) element = file->read(k, space);
  if (!element.space->has_type_of(*space))
    refuse(call, "the state is from another solver or entry type");
  require_fit(call, k == 0 ? "the state and x" : "the state and the problem", *element.space,
              *space);
  return element;
}

void Archive::array(ErasedElement& element, const ErasedSpace::Handle& space) {
  std::vector<ErasedElement>& all = snapshot_.arrays;
  Index k = 0;
  if (!is_reading()) {
    const auto is_same = [&](const ErasedElement& other) {
      return other.space == element.space &&
             overlaps_on_any_rank(solver_, element.space->partition.get(),
                                  shares_memory(other.values, element.values));
    };
    k = std::ranges::find_if(all, is_same) - all.begin();
    if (k == std::ssize(all)) all.push_back(element);
  }
  transfer(k);
  require(k < std::ssize(all));
  if (is_reading()) element = snapshot_.array(solver_, k, space);
}

void Archive::arrays(std::vector<ErasedElement>& elements,
                     const std::vector<ErasedSpace::Handle>& spaces) {
  length(elements);
  require(elements.size() == spaces.size());
  for (std::size_t k = 0; k < spaces.size(); ++k) array(elements[k], spaces[k]);
}

void Archive::numbers(std::vector<double>& values, std::size_t count) {
  length(values);
  require(values.size() == count);
  for (double& value : values) transfer(value);
}

void Archive::require(bool condition) const {
  if (!condition)
    refuse(solver_, "the state is from a problem with other terms; reset() it to start afresh");
}

void Archive::transfer(double& value) {
  if (!is_reading()) return snapshot_.numbers.push_back(value);
  require(next_ < snapshot_.numbers.size());
  value = snapshot_.numbers[next_++];
}

void Archive::transfer(Index& count) {
  auto value = static_cast<double>(count);
  transfer(value);
  require(value >= 0 && value <= 0x1p53);
  count = static_cast<Index>(value);
}

void Archive::transfer(bool& flag) {
  Index value = flag ? 1 : 0;
  transfer(value);
  flag = value != 0;
}

void Archive::transfer(std::optional<double>& value) {
  bool is_there = value.has_value();
  double number = value.value_or(0);
  (*this)(is_there, number);
  value = is_there ? std::optional(number) : std::nullopt;
}

}  // namespace tenspace::detail
