#pragma once

// Boundary conditions on the faces of a grid's box. ∂u/∂n is along the outward normal, and k is the
// coefficient of `diffusion`, or 1 for the Laplacian.

#include <tenspace/array/detail/operands.hpp>
#include <tenspace/core/backend.hpp>
#include <tenspace/space/detail/erased_space.hpp>

namespace tenspace {

/// A number, or an array or expression on a grid or on one of its faces. An operator reads it once,
/// when it is made.
class GridValues {
 public:
  // NOLINTBEGIN(google-explicit-constructor): `dirichlet(1)`, `diffusion(U, k, faces)`
  /// The same number everywhere.
  template <Scalar Number>
  GridValues(const Number& number) : constant_(detail::convert<complex<double>>(number)) {}

  /// Values that vary. They are rounded to the precision of the operator's space.
  template <Expression X>
  GridValues(const X& x)
      : array_([x](const char* call, const detail::ErasedSpace& space) {
          return evaluate(call, space, x);
        }) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  /// The values that this rank holds, with the shape of those of all ranks.
  struct Array {
    detail::RawTensor local;
    Shape shape;
    bool is_partitioned;
  };

  template <Expression X>
  static Array evaluate(const char* call, const detail::ErasedSpace& space, const X& x) {
    using namespace detail;
    using Exec = backend_t<X>;
    if (Backend<Exec>::name() != space.backend)
      refuse(call, "the values lie on another backend than the space; copy them with to<Exec>()");
    if (is_complex<value_t<X>> && !space.is_complex())
      refuse(call, "got complex values where real ones are needed");
    const Partition* const own = partition_of(x);
    if (own != nullptr) require_same_partition(call, space.partition.get(), own);
    return {space.epsilon() == math::epsilon<float>
                ? raw_of(local_slab_as<with_precision_t<value_t<X>, float>, Exec>(call, own, x))
                : raw_of(local_slab_as<wide_t<value_t<X>>, Exec>(call, own, x)),
            x.shape(), own != nullptr};
  }

  friend complex<double> constant_of(const GridValues& values) { return values.constant_; }
  friend const auto& array_of(const GridValues& values) { return values.array_; }

  complex<double> constant_ = 0;
  std::function<Array(const char*, const detail::ErasedSpace&)> array_;
};

namespace detail {

struct FaceRule {
  enum class Kind { periodic, dirichlet, neumann, robin };

  Kind kind;
  GridValues value = 0;
  GridValues alpha = 0;
};

}  // namespace detail

/// The condition on one face: `periodic()`, `dirichlet(g)`, `neumann(g)` or `robin(alpha, g)`.
using BoundaryCondition = detail::FaceRule;

/// The face is joined to the opposite one, which must be periodic too.
inline BoundaryCondition periodic() { return {BoundaryCondition::Kind::periodic}; }

/// u = `value` on the face. An array has the face's shape, or broadcasts to the space's.
inline BoundaryCondition dirichlet(GridValues value = 0) {
  return {BoundaryCondition::Kind::dirichlet, std::move(value)};
}

/// k ∂u/∂n = `flux` on the face. An array has the face's shape, or broadcasts to the space's.
inline BoundaryCondition neumann(GridValues flux = 0) {
  return {BoundaryCondition::Kind::neumann, std::move(flux)};
}

/// k ∂u/∂n + `alpha` u = `value` on the face. An array has the face's shape, or broadcasts to the
/// space's.
inline BoundaryCondition robin(GridValues alpha, GridValues value = 0) {
  return {BoundaryCondition::Kind::robin, std::move(value), std::move(alpha)};
}

/// The conditions at the two ends of an axis.
struct AxisBoundaries {
  /// The same condition at both ends.
  AxisBoundaries(const BoundaryCondition& both)  // NOLINT(google-explicit-constructor)
      : lower(both), upper(both) {}

  /// A condition for each end.
  AxisBoundaries(BoundaryCondition first, BoundaryCondition last)
      : lower(std::move(first)), upper(std::move(last)) {}

  BoundaryCondition lower;  ///< on the face at the first index
  BoundaryCondition upper;  ///< on the face at the last index
};

/// The conditions on all faces: one for all, as in `dirichlet(0)`, or an entry for each axis, as in
/// `{{dirichlet(1), neumann()}, periodic()}`. A single entry holds for every axis.
class Boundaries {
 public:
  // NOLINTBEGIN(google-explicit-constructor): they are written as lists
  /// The same condition on every face.
  Boundaries(const BoundaryCondition& all) : axes_{AxisBoundaries(all)} {}
  /// The same pair of conditions for every axis.
  Boundaries(const AxisBoundaries& each) : axes_{each} {}
  /// The conditions of two axes.
  Boundaries(const AxisBoundaries& first, const AxisBoundaries& second) : axes_{first, second} {}
  /// The conditions of three axes.
  Boundaries(const AxisBoundaries& first, const AxisBoundaries& second, const AxisBoundaries& third)
      : axes_{first, second, third} {}

  /// From a `std::vector<AxisBoundaries>`.
  template <std::same_as<std::vector<AxisBoundaries>> List>  // never a list in braces
  Boundaries(List axes) : axes_(std::move(axes)) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend const std::vector<AxisBoundaries>& axes_of(const Boundaries& boundaries) {
    return boundaries.axes_;
  }

  std::vector<AxisBoundaries> axes_;
};

}  // namespace tenspace
