#pragma once

// The search that projects on a weighted simplex, and so on a 1-ball. It works in double precision.

#include <tenspace/functionals/detail/called.hpp>

namespace tenspace::detail {

template <class Exec>
using Levels = Tensor<double, Exec>;

/// `slack` for a sum of `count` terms.
template <class T>
double sum_slack(Index count) {
  return slack<T> + 4 * static_cast<double>(count) * math::epsilon<double>;
}

/// Compiled once. Masses broadcast to the shape of the levels, which have entries on some rank.
template <class Exec>
struct Thresholds {
  const Partition* partition = nullptr;  ///< of the levels

  /// The weights of a space, as a tensor that broadcasts to its shape.
  static Levels<Exec> weights_of(const Structure<float, Exec>& space);
  static Levels<Exec> weights_of(const Structure<double, Exec>& space);

  double largest(const Levels<Exec>& levels) const;

  /// Σ mass level.
  double total(const Levels<Exec>& levels, const Levels<Exec>& masses) const;

  /// Finds the t with Σ mass (level - t)₊ = `wanted`, and replaces each level by that excess.
  double keep_excess(const Levels<Exec>& levels, const Levels<Exec>& masses, double wanted) const;
};

}  // namespace tenspace::detail
