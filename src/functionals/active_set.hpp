#pragma once

// The nearest point of a polyhedron in up to four dimensions, by the dual method of Goldfarb and
// Idnani. It starts at the point itself and takes in one violated half-space after another. The
// distance grows at each, so it cannot cycle, and it copes with normals that are dependent.

#include <tenspace/kernel/values.hpp>
#include <tenspace/math/complex.hpp>

namespace tenspace::detail {

inline constexpr int polyhedron_dimensions = 4;

/// Those of dimensions that are not used stay 0.
using Coordinates = Vector<double, polyhedron_dimensions>;

TENSPACE_INLINE double dot_product(const Coordinates& a, const Coordinates& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

/// normal · p ≤ bound.
struct HalfSpace {
  Coordinates normal;
  double bound;

  /// How far outside `p` is, in units of the normal, less `slack` of the terms' sizes.
  TENSPACE_INLINE double excess(const Coordinates& p, double slack) const {
    double size = 0;
    for (int j = 0; j < polyhedron_dimensions; ++j) size += std::fabs(normal[j] * p[j]);
    return dot_product(normal, p) - slack * size - bound;
  }
};

class ActiveSet {
 public:
  TENSPACE_INLINE explicit ActiveSet(const Coordinates& start) : point(start) {}

  /// Moves the point onto the border of `side`, and lets go of the half-spaces that then pull.
  /// Returns false if the steps ran out.
  KOKKOS_FUNCTION bool take_in(const HalfSpace& side, int& steps_left) {
    for (double multiplier = 0; steps_left-- > 0;) {
      Coordinates shares{};
      const Coordinates rest = split(side.normal, shares);
      const double freedom = dot_product(rest, rest);
      const bool is_free =
          count_ < polyhedron_dimensions && freedom > 1e-26 * dot_product(side.normal, side.normal);
      double length = is_free ? side.excess(point, 0) / freedom : math::infinity<double>;
      int leaving = -1;
      for (int k = 0; k < count_; ++k) {
        if (shares[k] > 0 && multipliers_[k] < length * shares[k]) {
          length = multipliers_[k] / shares[k];
          leaving = k;
        }
      }
      if (!is_free && leaving < 0) return false;
      if (is_free) point = point - length * rest;
      multipliers_ = multipliers_ - length * shares;
      multiplier += length;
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
  /// The part of `v` at right angles to the active normals. `shares` get its coefficients in them.
  KOKKOS_FUNCTION Coordinates split(const Coordinates& v, Coordinates& shares) const {
    Vector<Coordinates, polyhedron_dimensions + 1> basis{};
    Vector<Coordinates, polyhedron_dimensions + 1> overlaps{};
    for (int k = 0; k <= count_; ++k) {
      basis[k] = k < count_ ? normals_[k] : v;
      for (int round = 0; round < 2; ++round) {  // the second removes what rounding left
        for (int j = 0; j < k; ++j) {
          const double overlap = dot_product(basis[k], basis[j]) / dot_product(basis[j], basis[j]);
          basis[k] = basis[k] - overlap * basis[j];
          overlaps[k][j] += overlap;
        }
      }
    }
    for (int j = count_ - 1; j >= 0; --j) {
      shares[j] = overlaps[count_][j];
      for (int k = j + 1; k < count_; ++k) shares[j] -= overlaps[k][j] * shares[k];
    }
    return basis[count_];
  }

  Vector<Coordinates, polyhedron_dimensions> normals_{};
  Coordinates multipliers_{};
  int count_ = 0;
};

}  // namespace tenspace::detail
