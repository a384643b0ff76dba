#include <tenspace/array/algorithms/random.hpp>
#include <tenspace/array/algorithms/sets.hpp>
#include <tenspace/array/reductions/statistics.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// The order of exponential clocks with these rates is that of draws without replacement
/// (Efraimidis and Spirakis, 2006).
struct RingsAt {
  TENSPACE_INLINE double operator()(double uniform, double rate) const {
    return rate > 0 ? math::log(-math::log1p(-uniform)) - math::log(rate) : math::infinity<double>;
  }
};

/// Running sums that never fall, and stand still where a probability is 0, however they round.
struct UnlessImpossible {
  TENSPACE_INLINE double operator()(double total, double probability) const {
    return probability > 0 ? total : 0;
  }
};

void require_enough(Index available, const Shape& shape, bool replaces) {
  if (available < (replaces ? std::min<Index>(shape.size(), 1) : shape.size())) {
    throw ValueError(message("choice: cannot draw ", shape.size(), " from ", available,
                             " possible entries", replaces ? "" : " without replacement"));
  }
}

/// The first `wanted` distinct values among draws with replacement. The work does not grow with
/// `count`, which must be several times `wanted`.
template <class Exec>
Tensor<Index, Exec> few_distinct(Generator& generator, Index count, Index wanted) {
  while (true) {
    const auto draws = generator.integers<Index, Exec>(0, count, 2 * wanted);
    const auto order = argsort(draws);
    const auto firsts = compress(run_starts("choice", take(draws, order)), order, 0);
    if (firsts.size() >= wanted) return take(draws, sort(firsts)(slice({}, wanted)));
  }
}

}  // namespace

template <class Exec>
Tensor<Index, Exec> draw_choices(Generator& generator, Index count, const Shape& shape,
                                 bool replaces) {
  require_enough(count, shape, replaces);
  if (shape.size() == 0) return empty<Index, Exec>(shape);
  if (replaces) return generator.integers<Index, Exec>(0, count, shape);
  if (shape.size() <= count / 8)
    return few_distinct<Exec>(generator, count, shape.size()).reshape(shape);
  const auto keys = generator.integers<Index, Exec>(0, math::largest<Index>, count);
  return argsort(keys)(slice({}, shape.size())).copy().reshape(shape);
}

template <class Exec>
Tensor<Index, Exec> draw_choices(Generator& generator, const Tensor<const double, Exec>& chances,
                                 const Shape& shape, bool replaces) {
  const char* const call = "choice";
  const double total = sum(chances);
  if (!(std::abs(total - 1) <= 1e-4) || min(chances) < 0) {
    throw ValueError(message(
        call, ": the probabilities must not be negative, and must sum to 1; their sum is ", total));
  }
  require_enough(count_nonzero(chances), shape, replaces);
  if (!replaces) {
    const auto times = map(RingsAt{}, generator.uniform<double, Exec>(chances.shape()), chances);
    return argsort(times)(slice({}, shape.size())).copy().reshape(shape);
  }
  const auto ends =
      scan(Maximum<double>{}, map(UnlessImpossible{}, cumsum(chances, 0), chances), 0);
  return searchsorted(ends, generator.uniform<double, Exec>(0, ends(-1).item(), shape),
                      Side::right);
}

#define TENSPACE_INSTANTIATE(Exec)                                                         \
  template Tensor<Index, Exec> draw_choices<Exec>(Generator&, Index, const Shape&, bool);  \
  template Tensor<Index, Exec> draw_choices(Generator&, const Tensor<const double, Exec>&, \
                                            const Shape&, bool);
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
