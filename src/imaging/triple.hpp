#pragma once

// Vectors of three dimensions, for geometry on the host.

#include <array>
#include <cmath>

namespace tenspace::detail::geometry {

using Triple = std::array<double, 3>;

/// `a + factor b`.
inline Triple moved(const Triple& a, double factor, const Triple& b) {
  return {a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]};
}

inline Triple scaled(double factor, const Triple& a) { return moved({}, factor, a); }
inline double dot(const Triple& a, const Triple& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
inline double length(const Triple& a) { return std::hypot(a[0], a[1], a[2]); }

inline Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The linear part of an affine function.
inline Triple gradient_of(const std::array<double, 4>& f) { return {f[0], f[1], f[2]}; }
inline double value_at(const std::array<double, 4>& f, const Triple& x) {
  return dot(gradient_of(f), x) + f[3];
}

}  // namespace tenspace::detail::geometry
