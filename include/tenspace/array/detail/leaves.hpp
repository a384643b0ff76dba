#pragma once

// The leaves of the expression templates. A node is a kernel Source that also has a shape, a domain
// and an execution space, which is `void` if any will do.

#include <tenspace/array/detail/domain.hpp>
#include <tenspace/array/viewable.hpp>

namespace tenspace::detail {

inline constexpr Shape no_axes;

/// A stored array.
template <class T, class Exec, class Domain = NoDomain>
struct Stored : Viewable<Stored<T, Exec, Domain>> {
  using value_type = T;
  using execution_space = Exec;
  static constexpr int operand_count = 1;
  static constexpr int widest_entry = sizeof(T);
  static constexpr int loaded_bytes = sizeof(T);
  static constexpr bool is_stencil = false;

  RawTensor array;
  Domain owner;

  // NOLINTNEXTLINE(google-explicit-constructor): `return {array}`
  Stored(RawTensor entries, Domain of = {}) : array(std::move(entries)), owner(std::move(of)) {}

  const Shape& shape() const { return owner.whole_shape(array.shape); }
  const Domain& domain() const { return owner; }

  void collect(Operand*& next) const { *next++ = {&array}; }

  template <class Binder>
  auto bind(const Binder& binder) const {
    return binder.template accessor<const T>(array);
  }
};

/// Base of the generator leaves, which read no memory.
struct Computed {
  using execution_space = void;
  static constexpr int widest_entry = 1;
  static constexpr int loaded_bytes = 0;
  static constexpr bool is_stencil = false;

  static NoDomain domain() { return {}; }
};

/// A scalar, broadcast to any shape.
template <class T>
struct Constant : Computed {
  using value_type = T;
  static constexpr int operand_count = 0;

  T value;

  static const Shape& shape() { return no_axes; }
  void collect(Operand*& /*next*/) const {}

  template <class Binder>
  Uniform<T> bind(const Binder& /*binder*/) const {
    return {value};
  }
};

template <class T>
Constant<T> constant(const T& value) {
  return {{}, value};
}

/// Yields the base pointer of an array, for functors that gather from it at computed offsets.
template <class T, class Exec>
struct Table {
  using value_type = const T*;
  using execution_space = Exec;
  static constexpr int operand_count = 1;
  static constexpr int widest_entry = sizeof(T);
  static constexpr int loaded_bytes = sizeof(T);
  static constexpr bool is_stencil = false;

  RawTensor table;

  static const Shape& shape() { return no_axes; }
  static NoDomain domain() { return {}; }
  void collect(Operand*& next) const { *next++ = {&table, Use::anywhere}; }

  template <class Binder>
  auto bind(const Binder& binder) const {
    return constant(binder.template table<T>(table)).bind(binder);
  }
};

/// Each entry's offset in an array that is not read: by default, its row-major position.
class Positions : public Computed {
 public:
  using value_type = Index;
  static constexpr int operand_count = 1;

  explicit Positions(const RawTensor& array) : layout_(layout_of(array.shape, array.strides)) {}
  explicit Positions(const Shape& shape) : layout_(layout_of(shape, row_major_strides(shape))) {}

  /// Each entry's index along `axis`.
  static Positions along(const Shape& shape, int axis) {
    return Positions(layout_along(shape, axis));
  }

  const Shape& shape() const { return layout_.shape; }
  void collect(Operand*& next) const { *next++ = {&layout_, Use::nowhere}; }

  template <class Binder>
  auto bind(const Binder& binder) const {
    return binder.counter(layout_);
  }

 private:
  RawTensor layout_;
};

}  // namespace tenspace::detail
