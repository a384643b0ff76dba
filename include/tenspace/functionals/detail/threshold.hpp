#pragma once

// The threshold search that projects onto a weighted simplex, and so onto an ℓ1 ball (Michelot's
// algorithm). It works in double precision.

#include <tenspace/functionals/detail/called.hpp>

namespace tenspace::detail {

/// The values to be thresholded, or their weights in the sum, which are called masses.
template <class Exec>
using Levels = Tensor<double, Exec>;

/// The feasibility tolerance for a sum of `count` terms.
template <class T>
double sum_slack(Index count) {
  return slack<T> + 4 * static_cast<double>(count) * math::epsilon<double>;
}

/// Explicitly instantiated in the library. Masses broadcast to the shape of the levels, which must
/// be nonempty on some rank.
template <class Exec>
struct Thresholds {
  const Partition* partition = nullptr;  ///< of the levels

  /// The weights of a space, as a tensor that broadcasts to its shape.
  static Levels<Exec> weights_of(const Structure<float, Exec>& space);
  static Levels<Exec> weights_of(const Structure<double, Exec>& space);

  double largest(const Levels<Exec>& levels) const;

  /// Σ mass level.
  double total(const Levels<Exec>& levels, const Levels<Exec>& masses) const;

  /// Returns the t with Σ mass (level - t)₊ = `wanted`, and sets each level to (level - t)₊.
  double threshold_to_sum(const Levels<Exec>& levels, const Levels<Exec>& masses,
                          double wanted) const;
};

}  // namespace tenspace::detail
