#pragma once

// Operands for `map` that give a functor more than one entry: its index, or a small block of
// entries.

#include <tenspace/array/detail/components.hpp>
#include <tenspace/array/eval.hpp>
#include <tenspace/array/views.hpp>

namespace tenspace {
namespace detail {

/// Throws ShapeError unless `shape` ends with `block`.
void require_trailing_block(const Shape& shape, const Shape& block);

template <int Rows, int Columns>
struct ToMatrix {
  template <class T>
  TENSPACE_INLINE Matrix<T, Rows, Columns> operator()(const Vector<T, Rows * Columns>& flat) const {
    return tabulate<Rows>([&](int row) TENSPACE_FLAT {
      return tabulate<Columns>([&](int column)
                                   TENSPACE_FLAT { return flat[row * Columns + column]; });
    });
  }
};

template <int Rows, int Columns>
struct FromMatrix {
  template <class T>
  TENSPACE_INLINE Vector<T, Rows * Columns> operator()(
      const Matrix<T, Rows, Columns>& matrix) const {
    return tabulate<Rows * Columns>([&](int k)
                                        TENSPACE_FLAT { return matrix[k / Columns][k % Columns]; });
  }
};

}  // namespace detail

/// The expression whose values are their own indices, as `Vector<Index, Rank>`.
template <int Rank>
auto coordinates(const Shape& shape) {
  detail::require_rank("coordinates", Rank, shape);
  return [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
    return detail::pointwise("coordinates", detail::MakeVector{},
                             detail::Positions::along(shape, Axis)...);
  }(std::make_integer_sequence<int, Rank>{});
}

/// A tensor seen as an array of small blocks; see `blocks`.
template <class T, class Exec, int... Extents>
class Blocks : detail::NotAssignable {
  static constexpr bool are_matrices = sizeof...(Extents) == 2;
  static_assert(sizeof...(Extents) == 1 || are_matrices,
                "tenspace: a block is a vector or a matrix");

 public:
  explicit Blocks(const Tensor<T, Exec>& tensor) : tensor_(tensor) {
    detail::require_trailing_block(tensor.shape(), {Extents...});
  }

  /// The shape of the array of blocks: the tensor's, without the block's axes.
  Shape shape() const { return part(0).shape(); }

  /// Writes an expression whose values are Vectors or Matrices of the block's shape.
  template <Expression X>
  void assign(const X& values) const {
    static_assert(!std::is_const_v<T>, "tenspace: a Tensor<const T> is read-only");
    with_parts([&](const auto&... parts) {
      if constexpr (are_matrices) {
        detail::assign_to("assign", map(detail::FromMatrix<Extents...>{}, values),
                          detail::node_of(parts)...);
      } else {
        detail::assign_to("assign", detail::node_of(values), detail::node_of(parts)...);
      }
    });
  }

 private:
  friend auto to_node(const Blocks& blocks) {
    auto flat =
        blocks.with_parts([](const auto&... parts) { return map(detail::MakeVector{}, parts...); });
    if constexpr (are_matrices) {
      return map(detail::ToMatrix<Extents...>{}, flat);
    } else {
      return flat;
    }
  }

  Tensor<T, Exec> part(Index k) const {
    const Index columns = tensor_.shape()[-1];
    return are_matrices ? tensor_(ellipsis, k / columns, k % columns) : tensor_(ellipsis, k);
  }

  template <class F>
  auto with_parts(const F& f) const {
    return detail::with_components<(Extents * ...)>([this](int k) { return part(k); }, f);
  }

  Tensor<T, Exec> tensor_;
};

/// The last axis of `tensor` as `Vector<T, N>`s, or the last two as `Matrix<T, Rows, Columns>`s.
/// It is an expression, and it can be assigned: `blocks<3>(out).assign(map(f, blocks<3>(x)))`.
template <int... Extents, class T, class Exec>
Blocks<T, Exec, Extents...> blocks(const Tensor<T, Exec>& tensor) {
  return Blocks<T, Exec, Extents...>(tensor);
}

}  // namespace tenspace
