#pragma once

// Vectors of three dimensions, for geometry on the host.

#include <array>
#include <cmath>

namespace tenspace::detail::geometry {

using Point = std::array<double, 3>;

/// `a + factor b`.
inline Point moved(const Point& a, double factor, const Point& b) {
  return {a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]};
}

inline Point scaled(double factor, const Point& a) { return moved({}, factor, a); }
inline double dot(const Point& a, const Point& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline double length(const Point& a) { return std::hypot(a[0], a[1], a[2]); }

inline Point cross(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The linear part of an affine function.
inline Point gradient_of(const std::array<double, 4>& f) { return {f[0], f[1], f[2]}; }
inline double value_at(const std::array<double, 4>& f, const Point& x) {
  return dot(gradient_of(f), x) + f[3];
}

}  // namespace tenspace::detail::geometry
