#pragma once

// The inputs of the benchmarks, and the entries by which results are compared. compare/values.py
// does the same for the peers in Python.

#include <vector>

#include <tenspace/tenspace.hpp>

namespace perf {

namespace ts = tenspace;

/// The iterations after which a solver's result is compared.
inline constexpr int sampled_steps = 4;

struct NoiseAt {
  ts::Index first;

  KOKKOS_INLINE_FUNCTION double operator()(ts::Index position) const {
    constexpr ts::Index prime = 1000003;
    const ts::Index root = ((first + position) * 104729 + 7919) % prime;
    return 0.5 + static_cast<double>(root * root * root % prime) / prime;
  }
};

/// Values whose size is spread over [0.5, 1.5). Constant data would draw less power and run faster.
template <class T, class Exec>
ts::Tensor<T, Exec> noise(const ts::Shape& shape, int operand = 0) {
  const auto values = ts::empty<T, Exec>(shape);
  values.assign(ts::map(NoiseAt{operand * shape.size()}, ts::detail::Positions(shape)));
  if constexpr (ts::is_complex<T>) values *= T(0.8, 0.6);
  return values;
}

/// Eight entries from the first to the last. A complex one counts as re + 2 im.
template <class T, class Exec>
std::vector<double> samples(const ts::Tensor<T, Exec>& result) {
  constexpr int count = 8;
  const auto flat = result.reshape({result.size()});
  std::vector<double> values;
  for (int k = 0; k < count; ++k) {
    const T entry = flat((flat.size() - 1) * k / (count - 1)).item();
    values.push_back(ts::detail::math::real(entry) + 2.0 * ts::detail::math::imag(entry));
  }
  return values;
}

}  // namespace perf
