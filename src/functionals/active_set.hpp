#pragma once

// Projection onto a polyhedron in up to four dimensions, by the dual active-set method of Goldfarb
// and Idnani. It starts at the unconstrained minimiser and adds one violated constraint after
// another. The distance grows with each, so it cannot cycle, and it copes with linearly dependent
// normals.

#include <tenspace/kernel/values.hpp>
#include <tenspace/math/complex.hpp>

namespace tenspace::detail {

inline constexpr int polyhedron_dimensions = 4;

/// Unused dimensions stay 0.
using Coordinates = Vector<double, polyhedron_dimensions>;

TENSPACE_INLINE double dot_product(const Coordinates& a, const Coordinates& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

/// normal · p ≤ bound.
struct HalfSpace {
  Coordinates normal;
  double bound;

  /// The violation normal · p - bound, less a relative tolerance `slack` on the terms.
  TENSPACE_INLINE double excess(const Coordinates& p, double slack) const {
    double size = 0;
    for (int j = 0; j < polyhedron_dimensions; ++j) size += std::fabs(normal[j] * p[j]);
    return dot_product(normal, p) - slack * size - bound;
  }
};

class ActiveSet {
 public:
  TENSPACE_INLINE explicit ActiveSet(const Coordinates& start) : point(start) {}

  /// Makes `side` active, and drops the constraints whose multipliers would turn negative. Returns
  /// false if the steps ran out.
  KOKKOS_FUNCTION bool add_constraint(const HalfSpace& side, int& steps_left) {
    for (double multiplier = 0; steps_left-- > 0;) {
      Coordinates r{};
      const Coordinates z = orthogonalize(side.normal, r);
      const double z_squared = dot_product(z, z);
      const bool is_independent = count_ < polyhedron_dimensions &&
                                  z_squared > 1e-26 * dot_product(side.normal, side.normal);
      double t = is_independent ? side.excess(point, 0) / z_squared : math::infinity<double>;
      int leaving = -1;
      for (int k = 0; k < count_; ++k) {
        if (r[k] > 0 && multipliers_[k] < t * r[k]) {
          t = multipliers_[k] / r[k];
          leaving = k;
        }
      }
      if (!is_independent && leaving < 0) return false;
      if (is_independent) point = point - t * z;
      multipliers_ = multipliers_ - t * r;
      multiplier += t;
      const int place = leaving < 0 ? count_++ : leaving;
      if (leaving >= 0) --count_;
      normals_[place] = leaving < 0 ? side.normal : normals_[count_];
      multipliers_[place] = leaving < 0 ? multiplier : multipliers_[count_];
      if (leaving < 0) return true;
    }
    return false;
  }

  Coordinates point;

 private:
  /// Gram-Schmidt: returns the part of `v` orthogonal to the active normals, and sets `r` to its
  /// coefficients in them.
  KOKKOS_FUNCTION Coordinates orthogonalize(const Coordinates& v, Coordinates& r) const {
    Vector<Coordinates, polyhedron_dimensions + 1> basis{};
    Vector<Coordinates, polyhedron_dimensions + 1> overlaps{};
    for (int k = 0; k <= count_; ++k) {
      basis[k] = k < count_ ? normals_[k] : v;
      for (int round = 0; round < 2; ++round) {  // the second round reorthogonalises
        for (int j = 0; j < k; ++j) {
          const double overlap = dot_product(basis[k], basis[j]) / dot_product(basis[j], basis[j]);
          basis[k] = basis[k] - overlap * basis[j];
          overlaps[k][j] += overlap;
        }
      }
    }
    for (int j = count_ - 1; j >= 0; --j) {
      r[j] = overlaps[count_][j];
      for (int k = j + 1; k < count_; ++k) r[j] -= overlaps[k][j] * r[k];
    }
    return basis[count_];
  }

  Vector<Coordinates, polyhedron_dimensions> normals_{};
  Coordinates multipliers_{};
  int count_ = 0;
};

}  // namespace tenspace::detail
