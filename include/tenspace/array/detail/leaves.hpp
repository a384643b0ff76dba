#pragma once

// The leaves of the expression templates. A node is a kernel Source that also has a shape, a domain
// and an execution space, which is `void` if any will do. `narrowed` restricts it to one rank's
// local slab; see local_slab.hpp.

#include <tenspace/array/detail/domain.hpp>
#include <tenspace/core/layout.hpp>
#include <tenspace/kernel/detail/source.hpp>

namespace tenspace::detail {

/// A stored array.
template <class T, class Exec, class Domain = NoDomain>
struct Stored {
  using value_type = T;
  using execution_space = Exec;
  static constexpr int operand_count = 1;
  static constexpr int widest_entry = sizeof(T);
  static constexpr int loaded_bytes = sizeof(T);
  static constexpr int reach = 0;
  static constexpr int grid_rank = 0;

  RawTensor array;
  Domain owner{};

  const Shape& shape() const { return owner.whole_shape(array.shape); }
  const Domain& domain() const { return owner; }

  Stored narrowed(const char* call, const Partition& partition) const {
    return {local_slab_of(call, &partition, array), owner};
  }

  void collect(Operand*& next, bool is_shifted) const {
    *next++ = {&array, is_shifted ? Use::shifted : Use::at_point};
  }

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
  static constexpr int reach = 0;
  static constexpr int grid_rank = 0;

  static NoDomain domain() { return {}; }
};

/// A scalar, broadcast to any shape.
template <class T>
struct Constant : Computed {
  using value_type = T;
  static constexpr int operand_count = 0;

  struct Field {
    T value;

    template <class P>
    TENSPACE_INLINE T operator()(const P& /*point*/) const {
      return value;
    }
  };

  T value;

  static Shape shape() { return {}; }
  void collect(Operand*& /*next*/, bool /*is_shifted*/) const {}
  Constant narrowed(const char* /*call*/, const Partition& /*partition*/) const { return *this; }

  template <class Binder>
  Field bind(const Binder& /*binder*/) const {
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
  static constexpr int reach = 0;
  static constexpr int grid_rank = 0;

  RawTensor table;

  static Shape shape() { return {}; }
  static NoDomain domain() { return {}; }
  void collect(Operand*& next, bool /*is_shifted*/) const { *next++ = {&table, Use::anywhere}; }
  Table narrowed(const char* /*call*/, const Partition& /*partition*/) const { return *this; }

  template <class Binder>
  auto bind(const Binder& binder) const {
    return constant(table.entries<const T>()).bind(binder);
  }
};

/// Each entry's offset in an array that is not read: by default, its row-major position.
class Positions : public Computed {
 public:
  using value_type = Index;
  static constexpr int operand_count = 1;

  template <class Offset>
  struct Field {
    Index start;
    Offset offset;

    template <class P>
    TENSPACE_INLINE Index operator()(const P& point) const {
      return start + offset.exact(point);
    }
  };

  explicit Positions(const RawTensor& array) : layout_(layout_of(array.shape, array.strides)) {}
  explicit Positions(const Shape& shape) : layout_(layout_of(shape, row_major_strides(shape))) {}

  /// Each entry's index along `axis`.
  static Positions along(const Shape& shape, int axis) {
    Strides strides{};
    strides[axis] = 1;
    return Positions(layout_of(shape, strides));
  }

  const Shape& shape() const { return layout_.shape; }
  void collect(Operand*& next, bool /*is_shifted*/) const { *next++ = {&layout_, Use::nowhere}; }

  Positions narrowed(const char* call, const Partition& partition) const {
    Positions share = *this;
    share.first_ += local_slab_offset(call, partition, layout_);
    share.layout_.shape = local_shape_of(&partition, shape());
    return share;
  }

  template <class Binder>
  auto bind(const Binder& binder) const {
    const Placement placement = binder.traversal.place(layout_);
    return Field<decltype(binder.offsets(placement))>{first_ + placement.start,
                                                      binder.offsets(placement)};
  }

 private:
  RawTensor layout_;
  Index first_ = 0;
};

}  // namespace tenspace::detail
