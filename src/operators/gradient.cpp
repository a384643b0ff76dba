#include <cmath>
#include <numbers>

#include <tenspace/array/components.hpp>
#include <tenspace/operators/gradient.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

template <class Matrix>
struct Forward {
  Matrix matrix;

  template <class P, class Field>
  TENSPACE_INLINE auto operator()(const P& p, const Field& u) const {
    return matrix.forward(p, u);
  }
};

template <class Matrix>
struct Backward {
  Matrix matrix;

  template <class P, class Field>
  TENSPACE_INLINE auto operator()(const P& p, const Field& v) const {
    return matrix.conj_transpose(p, v);
  }
};

/// One axis of a grid of any rank, seen as the middle one of three.
template <class Real>
struct MiddleAxis {
  Difference<Real> difference;

  template <class P, class Field>
  TENSPACE_INLINE auto forward(const P& p, const Field& u) const {
    return difference.forward(1, p, u);
  }

  template <class P, class Field>
  TENSPACE_INLINE auto conj_transpose(const P& p, const Field& v) const {
    return difference.transposed(1, p, v);
  }
};

/// `y = alpha values + beta y`, where `y` has `N` components.
template <int N, class Node, class T, class Exec>
void accumulate(const T& alpha, const Node& values, const T& beta, const Tensor<T, Exec>& y) {
  constexpr const char* call = "gradient";
  if (beta == T(0)) {
    assign_components<N>(call, pointwise(call, Scale<T>{alpha}, values), y);
  } else {
    assign_components<N>(call, pointwise(call, Combine<T>{alpha, beta}, values, point_values<N>(y)),
                         y);
  }
}

template <template <class> class Direction, class T, class Exec>
void accumulate_along(int axis, const Difference<real_t<T>>& difference, const T& alpha,
                      Tensor<const T, Exec> x, const T& beta, const Tensor<T, Exec>& y) {
  std::array<Index, 3> extents{1, 1, 1};
  for (int k = 0; k < x.rank(); ++k) extents[k < axis ? 0 : k == axis ? 1 : 2] *= x.shape()[k];
  const Shape folded(extents);
  if (!x.is_contiguous()) x = x.copy();
  const auto values = empty<T, Exec>(folded);
  const Direction<MiddleAxis<real_t<T>>> rule{{difference}};
  store("gradient", experimental::stencil<3>(rule, x.reshape(folded)), values);
  combine<T, Exec>("gradient", alpha, values.reshape(y.shape()), beta, y, y);
}

/// The largest singular value of the difference on `extent` nodes of unit spacing.
double difference_norm(Index extent, Pad pad) {
  const auto n = static_cast<double>(extent);
  constexpr double pi = std::numbers::pi;
  if (pad == Pad::constant) return 2 * std::cos(pi / (2 * n + 1));
  if (pad == Pad::symmetric) return 2 * std::sin(pi * (n - 1) / (2 * n));
  return 2 * std::sin(pi * std::floor(n / 2) / n);
}

}  // namespace

template <class T, class Exec>
GradientAction<T, Exec>::GradientAction(const TensorSpace<T, Exec>& domain,
                                        const TensorSpace<T, Exec>& range, Pad pad)
    : shape_(domain.shape()), pad_(pad == Pad::edge ? Pad::symmetric : pad) {  // alike one node out
  if (pad == Pad::reflect) throw ValueError("gradient: does not take Pad::reflect");
  if (domain.is_power() || domain.rank() == 0) {
    throw SpaceError(
        message("gradient: needs a grid or a plain space with an axis, got the ", domain));
  }
  structure_of(range)->require_power("gradient (the range)");
  require_same_shape("gradient (the range)", concatenate(shape_.rank(), shape_), range.shape());
  const auto& grid = structure_of(domain)->grid;
  for (int axis = 0; axis < shape_.rank(); ++axis)
    spacings_[axis] = grid ? (*grid)[axis].spacing : 1;
}

template <class T, class Exec>
void GradientAction<T, Exec>::multiply(const T& alpha, const Tensor<const T, Exec>& x,
                                       const T& beta, const Tensor<T, Exec>& y) const {
  const bool is_done = visit_local([&]<class Matrix>(const Matrix& matrix) {
    const auto values = experimental::stencil<Matrix::grid_rank>(Forward<Matrix>{matrix}, x);
    accumulate<Matrix::components>(alpha, values, beta, y);
  });
  for (int axis = 0; !is_done && axis < shape_.rank(); ++axis) {
    accumulate_along<Forward>(axis, along(axis), alpha, x, beta, y(axis));
  }
}

template <class T, class Exec>
void GradientAction<T, Exec>::multiply_conj_transpose(const T& alpha,
                                                      const Tensor<const T, Exec>& x, const T& beta,
                                                      const Tensor<T, Exec>& y) const {
  const bool is_done = visit_local([&]<class Matrix>(const Matrix& matrix) {
    const auto field = point_values<Matrix::components>(x);
    accumulate<0>(alpha, experimental::stencil<Matrix::grid_rank>(Backward<Matrix>{matrix}, field),
                  beta, y);
  });
  for (int axis = 0; !is_done && axis < shape_.rank(); ++axis) {
    accumulate_along<Backward>(axis, along(axis), alpha, x(axis), axis == 0 ? beta : T(1), y);
  }
}

// The axes' normal matrices commute, so their largest eigenvalues add.
template <class T, class Exec>
std::optional<double> GradientAction<T, Exec>::spectral_norm() const {
  double total = 0;
  for (int axis = 0; shape_.size() > 0 && axis < shape_.rank(); ++axis) {
    total = std::hypot(total, difference_norm(shape_[axis], pad_) / spacings_[axis]);
  }
  return total;
}

#define TENSPACE_INSTANTIATE(T, Exec) template class GradientAction<T, Exec>;
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
