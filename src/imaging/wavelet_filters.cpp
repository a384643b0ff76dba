// Daubechies's construction (1988). With N vanishing moments, the filter's squared response is
// cos²ᴺ(ω/2) P(sin²(ω/2)), where P(y) = Σ C(N - 1 + k, k) yᵏ for k below N. Each root of P gives
// two zeros, z and 1/z, of which the filter takes one.

#include "imaging/wavelet_filters.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <numeric>

#include "core/message.hpp"

#ifndef __CUDA_ARCH__  // whose compiler would warn of long double

namespace tenspace::detail {
namespace {

using Root = std::complex<long double>;

/// For each order from 2 on, a bit for each root of P in the upper half-plane, from left to right:
/// whether the conventional symlet takes the zero outside the unit circle.
constexpr std::array<unsigned, most_vanishing_moments - 1> symlet_zeros{
    0, 0, 2, 1, 5, 1, 10, 6, 21, 6, 21, 28, 44, 28, 89, 142, 333, 116, 357};

/// By the Weierstrass iteration, from left to right.
std::vector<Root> daubechies_roots(int order) {
  std::vector<long double> terms{1};
  std::vector<Root> roots;
  for (int k = 1; k < order; ++k) {
    terms.push_back(terms.back() * (order - 1 + k) / k);
    roots.push_back(std::polar(0.4L, 6.0L * k / order));
  }
  for (int round = 0; round < 200; ++round) {
    for (Root& root : roots) {
      const Root value =
          std::accumulate(terms.rbegin(), terms.rend(), Root(),
                          [&](const Root& sum, long double term) { return sum * root + term; });
      Root product = terms.back();
      for (const Root& other : roots) product *= &other == &root ? 1 : root - other;
      root -= value / product;
    }
  }
  std::ranges::sort(roots, {}, [](const Root& root) { return root.real(); });
  return roots;
}

std::vector<double> filter_with(int order, unsigned outside) {
  std::vector<Root> taps{1, 1};
  // Each brings a zero at -1 along. All of those at once would cancel five digits.
  const auto add_zero = [&](const Root& own) {
    for (const Root& zero : {own, Root(-1)}) {
      taps.emplace_back();
      for (std::size_t k = taps.size() - 1; k > 0; --k) taps[k] -= zero * taps[k - 1];
    }
  };
  constexpr long double off_the_axis = 1e-9;
  for (const Root& root : daubechies_roots(order)) {
    if (root.imag() < -off_the_axis) continue;
    const Root middle = 1.0L - 2.0L * root;
    Root zero = middle + std::sqrt(middle * middle - 1.0L);
    if ((std::abs(zero) > 1) != ((outside & 1U) != 0)) zero = 1.0L / zero;
    outside >>= 1U;
    add_zero(zero);
    if (root.imag() > off_the_axis) add_zero(std::conj(zero));
  }
  const long double scale =
      std::sqrt(2.0L) / std::accumulate(taps.begin(), taps.end(), Root()).real();
  std::vector<double> filter(taps.size());
  std::ranges::transform(taps, filter.begin(),
                         [&](const Root& tap) { return static_cast<double>(scale * tap.real()); });
  return filter;
}

}  // namespace

std::vector<double> scaling_filter(std::string_view name) {
  for (int order = 1; order <= most_vanishing_moments; ++order) {
    if (name == message("db", order) || name == "haar") return filter_with(order, 0);
    if (order > 1 && name == message("sym", order))
      return filter_with(order, symlet_zeros[order - 2]);
  }
  throw ValueError(message("orthogonal_wavelet: there is no wavelet '", name,
                           "'; there are haar, db1 to db20 and sym2 to sym20"));
}

}  // namespace tenspace::detail

#endif
