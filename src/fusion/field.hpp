#pragma once

// The front end of the fusion compiler. Operators, proximals and solver steps are written once, as
// arithmetic on Fields. That arithmetic is symbolic: a Trace records it, and a Program fuses it
// into as few kernels as it can.

#include <vector>

#include "fusion/dataflow.hpp"

namespace tenspace::detail::fusion {

class Trace;

/// A symbolic element of a space (a tracer): a sum of taps for each of its one or two planes, or,
/// if it is split, a Field for each of its parts.
class Field {
 public:
  Field(Trace& trace, Grid grid, std::vector<Sum> planes)
      : trace_(&trace), grid_(std::move(grid)), planes_(std::move(planes)) {}

  Field(Trace& trace, Grid grid, std::vector<Field> parts)
      : trace_(&trace), grid_(std::move(grid)), parts_(std::move(parts)) {}

  Trace& trace() const { return *trace_; }
  const Grid& grid() const { return grid_; }
  bool is_split() const { return planes_.empty(); }
  const std::vector<Sum>& planes() const { return planes_; }

  /// The parts of a product, or the slices of the first axis.
  Index part_count() const { return is_split() ? std::ssize(parts_) : grid_.shape[0]; }
  Field part(Index k) const;

  /// The Field of this shape whose part k is `f(k)`.
  template <class F>
  Field with_parts(const F& f) const {
    std::vector<Field> parts;
    for (Index k = 0; k < part_count(); ++k) parts.push_back(f(k));
    return {*trace_, grid_, std::move(parts)};
  }

 private:
  Trace* trace_;
  Grid grid_;
  std::vector<Sum> planes_;
  std::vector<Field> parts_;
};

// A real operand is promoted to complex if the other is complex.

Field operator+(const Field& a, const Field& b);
Field operator-(const Field& a, const Field& b);
Field operator*(const Number& factor, const Field& x);
Field operator/(const Field& x, const Number& divisor);

/// The entrywise product.
Field operator*(const Field& a, const Field& b);

/// The entrywise product, distributed over the taps of `x`, which must all be `TapKind::single`.
Field distributed(const Field& factors, const Field& x);

/// (real + i imag) x.
Field scaled(const Number& real, const Number& imag, const Field& x);

Field conjugated(const Field& x);
Field real_of(const Field& x);
Field imag_of(const Field& x);
Field complex_of(const Field& real, const Field& imag);

/// The real Field of this shape that is `value` everywhere.
Field constant_like(const Field& x, const Number& value);

/// Binds `x` to a stage's output, so it is computed and rounded once however often it is read.
Field held(const Field& x);

/// Returns `held(x)`, unless `x` is already a multiple of a plane, which costs nothing to read
/// again.
Field shared(const Field& x);

Field applied(const Stencil& stencil, const Field& x);

/// Applies a stencil. If that has one tap and `x` is a product, such as a weighted flux, the
/// product is inlined where the tap reads it, which saves an intermediate plane.
Field applied_to_flux(const Stencil& stencil, const Field& x);

/// Applies a leaf with one output to real Fields.
Field leaf_of(Leaf leaf, const std::vector<Field>& inputs, const Number& p = 0,
              const Number& q = 0);

/// x / max(divisor, floor) for a real divisor, and 0 where that is 0.
Field quotient(const Field& x, const Field& divisor, const Number& floor = 0);

/// `Leaf::shrink` or `Leaf::normalize` of the vectors whose components are these real or complex
/// Fields.
std::vector<Field> radial(Leaf leaf, const std::vector<Field>& components, const Number& floor,
                          const Number& step = 0);

/// The pointwise Euclidean norm of the vectors with these components.
Field length(const std::vector<Field>& components);

// Multiplication and division by a space's weights, without their constant factor.

Field times_weights(const ErasedSpace& space, const Field& x);
Field over_weights(const ErasedSpace& space, const Field& x);

}  // namespace tenspace::detail::fusion
