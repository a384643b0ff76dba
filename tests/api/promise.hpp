#pragma once

// This folder is a user's program with every public name in it. Users' programs must keep working,
// so add to it, and never change or remove a line. coverage.py finds the names that it lacks.

#include <sstream>
#include <vector>

#include <gtest/gtest.h>

#include <tenspace/tenspace.hpp>

namespace promise {

namespace ts = tenspace;
using Complex = ts::complex<double>;
using Space = ts::TensorSpace<double>;
using Values = std::vector<double>;

inline ts::Tensor<double> list(const Values& values) {
  return ts::tensor<double>(values.size(), values);
}

/// [[1, 2], [3, 4]].
inline ts::Tensor<double> square() { return list({1, 2, 3, 4}).reshape({2, 2}); }

/// Whether a real Tensor or Element has these entries.
template <class X>
::testing::AssertionResult has(const X& x, const Values& expected, double tolerance = 1e-12) {
  const auto actual = x.to_vector();
  const auto is_close = [&](double a, double b) { return std::abs(a - b) <= tolerance; };
  if (std::ranges::equal(actual, expected, is_close)) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "it has " << ::testing::PrintToString(actual);
}

template <class X>
std::string printed(const X& x) {
  std::ostringstream stream;
  stream << x;
  return stream.str();
}

}  // namespace promise
