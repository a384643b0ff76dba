#include "support.hpp"

::testing::AssertionResult tests::all_close(const Exacts& actual, const Exacts& expected,
                                            double tolerance, double floor) {
  if (actual.size() != expected.size()) {
    return ::testing::AssertionFailure()
           << actual.size() << " values instead of " << expected.size();
  }
  const auto same = [](long double a, long double b) {
    return a == b || (std::isnan(a) && std::isnan(b));
  };
  for (std::size_t k = 0; k < actual.size(); ++k) {
    if (same(actual[k].real(), expected[k].real()) && same(actual[k].imag(), expected[k].imag()))
      continue;
    const long double size = std::abs(expected[k]);
    const long double error = std::abs(actual[k] - expected[k]);
    if (!std::isfinite(size) || !(error <= tolerance * std::max<long double>(size, floor))) {
      return ::testing::AssertionFailure() << "entry " << k << " is " << actual[k] << " instead of "
                                           << expected[k] << ", off by " << error;
    }
  }
  return ::testing::AssertionSuccess();
}
