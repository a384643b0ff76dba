#pragma once

// Every expression carries a domain: the vector space, if any, that its values belong to. Plain
// arrays have `NoDomain`; space/ supplies a domain with the same members.

#include <tenspace/core/axes.hpp>
#include <tenspace/core/detail/distribution.hpp>
#include <tenspace/core/scalar.hpp>

namespace tenspace::detail {

/// A TensorSpace, for the few calls below space/ that can fill an element of one.
template <class Space>
concept AnySpace = requires(const Space& space) { structure_of(space); };

struct NoDomain {
  /// Precedence: of two domains in one expression, the result has the stronger one.
  static constexpr int strength = 0;

  /// How the values are distributed over MPI ranks.
  static constexpr const Partition* partition() { return nullptr; }

  /// The global shape, given that of the local slab.
  static const Shape& whole_shape(const Shape& held) { return held; }

  /// Throws unless values of both domains may be combined.
  void require_equal(const char* /*call*/, const NoDomain& /*other*/) const {}

  /// Throws unless values of this shape can live in the domain.
  void require_shape(const char* /*call*/, const Shape& /*shape*/) const {}

  /// The domain of a reduction along `axes`.
  NoDomain reduced(AxisSet /*axes*/, KeepDims /*keep*/) const { return {}; }

  /// The domain of values of `shape` that each stand for a segment of an axis.
  NoDomain segmented(const char* /*call*/, const Shape& /*shape*/) const { return {}; }

  /// What `eval` returns for these values.
  template <class Values>
  Values attach(const Values& values) const {
    return values;
  }
};

/// The domain of an outer product. space/ adds an overload for two of its own.
template <class A, class B>
NoDomain outer_domain(const A& /*first*/, const B& /*second*/) {
  return {};
}

template <class Domain>
Domain common_domain(const char* /*call*/, const Domain& only) {
  return only;
}

template <class A, class B, class... Rest>
auto common_domain(const char* call, const A& a, const B& b, const Rest&... rest) {
  if constexpr (A::strength < B::strength) {
    return common_domain(call, b, rest...);
  } else {
    if constexpr (std::same_as<A, B>) {
      a.require_equal(call, b);
    } else {
      static_assert(A::strength > B::strength,
                    "tenspace: these elements belong to spaces of different precision or backend; "
                    "convert one with astype<T>()");
    }
    return common_domain(call, a, rest...);
  }
}

}  // namespace tenspace::detail
