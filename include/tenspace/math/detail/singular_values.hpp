#pragma once

// The singular values of a small matrix inside a kernel, by one-sided Jacobi rotations.

#include <tenspace/core/shape.hpp>
#include <tenspace/math/complex.hpp>

namespace tenspace::detail {

/// One thread's matrix A, with no more rows than columns. Each row is followed by room for one of a
/// square Q and for one number. Entries lie `stride` apart, so that access by adjacent threads is
/// coalesced.
template <class T>
class SmallSvd {
  using Real = real_t<T>;
  using Wide = wide_t<T>;

 public:
  static Index row_length(Index rows, Index columns) { return columns + rows + 1; }

  /// Rotates the rows until they are orthogonal, and collects the rotations in Q.
  KOKKOS_FUNCTION SmallSvd(T* entries, Index stride, Index rows, Index columns)
      : entries_(entries), stride_(stride), rows_(rows), columns_(columns) {
    start();
    constexpr int most_sweeps = 30;
    bool has_rotated = true;
    for (int sweep = 0; has_rotated && sweep < most_sweeps; ++sweep) {
      has_rotated = false;
      for (Index a = 0; a < rows_; ++a) {
        for (Index b = a + 1; b < rows_; ++b) has_rotated |= rotate(a, b);
      }
    }
    for (Index a = 0; a < rows_; ++a) spare(a) = convert<T>(std::sqrt(math::real(dot(a, a))));
  }

  KOKKOS_FUNCTION Index count() const { return rows_; }

  /// Singular value `k`. The values are not sorted.
  KOKKOS_FUNCTION double value(Index k) const { return unit_ * math::real(spare(k)); }

  /// Puts the matrix with the same singular vectors and the values `change(value)` in place of A.
  template <class Change>
  KOKKOS_FUNCTION void rebuild(const Change& change) const {
    for (Index a = 0; a < rows_; ++a) {
      const double factor = value(a) == 0 ? 0 : change(value(a)) / math::real(spare(a));
      for (Index j = 0; j < columns_; ++j) at(a, j) = convert<T>(factor * convert<Wide>(at(a, j)));
    }
    for (Index j = 0; j < columns_; ++j) {
      for (Index a = 0; a < rows_; ++a) {
        spare(a) = 0;
        for (Index b = 0; b < rows_; ++b) spare(a) += math::conj(at(b, columns_ + a)) * at(b, j);
      }
      for (Index a = 0; a < rows_; ++a) at(a, j) = spare(a);
    }
  }

 private:
  KOKKOS_FUNCTION T& at(Index row, Index column) const {
    return entries_[(row * (columns_ + rows_ + 1) + column) * stride_];
  }

  KOKKOS_FUNCTION T& spare(Index row) const { return at(row, columns_ + rows_); }

  /// Divides A by its largest entry, so that no square leaves the range, and sets Q = I.
  KOKKOS_FUNCTION void start() {
    for (Index a = 0; a < rows_; ++a) {
      for (Index j = 0; j < columns_; ++j)
        unit_ = math::maximum(unit_, math::largest_part(at(a, j)));
    }
    for (Index a = 0; a < rows_; ++a) {
      for (Index j = 0; unit_ != 0 && j < columns_; ++j) at(a, j) = math::divide(at(a, j), unit_);
      for (Index b = 0; b < rows_; ++b) at(a, columns_ + b) = a == b ? 1 : 0;
    }
  }

  KOKKOS_FUNCTION Wide dot(Index a, Index b) const {
    Wide total = 0;
    for (Index j = 0; j < columns_; ++j) {
      total += convert<Wide>(at(a, j)) * math::conj(convert<Wide>(at(b, j)));
    }
    return total;
  }

  /// The Jacobi rotation that makes two rows orthogonal. Returns false if they already are.
  KOKKOS_FUNCTION bool rotate(Index a, Index b) const {
    const double first = math::real(dot(a, a));
    const double second = math::real(dot(b, b));
    const Wide overlap = dot(a, b);
    const double size = math::absolute(overlap);
    if (!(size > math::epsilon<Real> * std::sqrt(first * second))) return false;
    const double ratio = (second - first) / (2 * size);
    const double tangent =
        math::copysign(1.0, ratio) / (math::absolute(ratio) + math::hypot(1.0, ratio));
    const double cosine = 1 / math::hypot(1.0, tangent);
    const Wide phase = math::sign(overlap);
    for (Index j = 0; j < columns_ + rows_; ++j) {
      const auto upper = convert<Wide>(at(a, j));
      const Wide lower = phase * convert<Wide>(at(b, j));
      at(a, j) = convert<T>(cosine * (upper - tangent * lower));
      at(b, j) = convert<T>(cosine * (tangent * upper + lower));
    }
    return true;
  }

  T* entries_;
  Index stride_;
  Index rows_;
  Index columns_;
  Real unit_ = 0;
};

}  // namespace tenspace::detail
