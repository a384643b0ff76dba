#pragma once

// What `launch_rows` does with a row for each RowStatistic.

#include <tenspace/array/reductions/statistics.hpp>

#include "kernel/rows.hpp"

// These are given a CPU's row only on the host, which nvcc cannot tell.
#ifdef __NVCC__
#define TENSPACE_FOR_ANY_ROW _Pragma("nv_exec_check_disable")
#else
#define TENSPACE_FOR_ANY_ROW
#endif

namespace tenspace::detail {

struct SameValue {
  template <class T>
  TENSPACE_INLINE T operator()(T x) const {
    return x;
  }
};

template <class T>
struct SoftmaxOfRow {
  TENSPACE_FOR_ANY_ROW
  template <class Row>
  TENSPACE_INLINE void operator()(Row& row) const {
    const T largest = row.reduce(Maximum<T>{}, SameValue{});
    row.replace([=](T x) TENSPACE_FLAT { return math::exp(x - largest); });
    const T scale = 1 / static_cast<T>(row.reduce(Sum<T>{}, SameValue{}));
    row.store([=](T x) TENSPACE_FLAT { return x * scale; });
  }
};

template <class T>
struct LogSumExpOfRow {
  TENSPACE_FOR_ANY_ROW
  template <class Row>
  TENSPACE_INLINE void operator()(Row& row) const {
    const T largest = row.reduce(Maximum<T>{}, SameValue{});
    if (!math::isfinite(largest)) return row.store_one(largest);
    const auto term = [=](T x) TENSPACE_FLAT { return math::exp(x - largest); };
    double rest = row.reduce(Sum<T>{}, term) - 1;
    if (rest < 0.5 && math::absolute(largest) < 1) {  // the 1 has rounded away digits that count
      rest = row.reduce(Sum<T>{},
                        [=](T x) TENSPACE_FLAT { return blend(x == largest, T(0), term(x)); });
    }
    row.store_one(largest + math::log1p(static_cast<T>(rest)));
  }
};

template <class T, bool IsRoot>
struct VarianceOfRow {
  double degrees_of_freedom;

  TENSPACE_FOR_ANY_ROW
  template <class Row>
  TENSPACE_INLINE void operator()(Row& row) const {
    const auto count = static_cast<double>(row.length);
    const double mean = row.reduce(Sum<T>{}, SameValue{}) / count;
    const double variance = row.reduce(Sum<double>{}, [=](T x) TENSPACE_FLAT {
      return SquaredDeviation{}(x, mean);
    }) / degrees_of_freedom;
    if constexpr (std::is_same_v<T, double>) {
      if (!is_sound_deviation(math::sqrt(variance), mean)) return row.store_one(scaled(row, count));
    }
    row.store_one(static_cast<T>(IsRoot ? math::sqrt(variance) : variance));
  }

  TENSPACE_FOR_ANY_ROW
  template <class Row>
  TENSPACE_INLINE double scaled(const Row& row, double count) const {
    const ScaledAverage<double> average{count};
    const double mean = average.finish(row.reduce(average, SameValue{}));
    const ScaledVariance<double, IsRoot> squares{count, degrees_of_freedom};
    return squares.finish(
        row.reduce(squares, [=](double x) TENSPACE_FLAT { return tuple_of(x, mean); }));
  }
};

}  // namespace tenspace::detail
