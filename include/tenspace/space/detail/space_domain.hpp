#pragma once

#include <tenspace/space/tensor_space.hpp>

namespace tenspace::detail {

/// Elements can be combined in an expression if this type agrees: their precision, Index for all
/// integers, or bool.
template <class T>
using field_t = std::conditional_t<Integer<T>, Index, real_t<T>>;

/// The domain of an expression that has Elements in it.
template <class Field, class Exec>
struct SpaceDomain {
  using Real = weight_t<Field>;

  /// A mask has no weights, so it combines with elements of any space.
  static constexpr int strength = std::same_as<Field, bool> ? 1 : 2;

  StructureHandle<Real, Exec> structure;

  const Partition* partition() const { return structure->partition.get(); }
  const Shape& whole_shape(const Shape& /*held*/) const { return structure->shape; }

  void require_equal(const char* call, const SpaceDomain& other) const {
    structure->require_equal(call, *other.structure);
  }

  void require_shape(const char* call, const Shape& shape) const {
    structure->require_shape(call, shape);
  }

  SpaceDomain reduced(AxisSet axes, KeepDims keep) const {
    return {detail::reduced(*structure, axes, keep)};
  }

  SpaceDomain segmented(const char* call, const Shape& shape) const {
    return {detail::segmented(call, *structure, shape)};
  }

  template <class T>
  Element<T, Exec> attach(const Tensor<T, Exec>& values) const {
    if constexpr (std::same_as<field_t<T>, Field>) {
      return {{std::in_place, structure}, values};
    } else {
      return {{std::in_place, converted<T>(structure)}, values};
    }
  }
};

template <class Field, class Exec>
SpaceDomain<Field, Exec> outer_domain(const SpaceDomain<Field, Exec>& first,
                                      const SpaceDomain<Field, Exec>& second) {
  return {outer_structure(*first.structure, *second.structure)};
}

}  // namespace tenspace::detail
