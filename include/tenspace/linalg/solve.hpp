#pragma once

// Square systems by LU with row pivoting. Leading axes are batches, which broadcast. Both calls
// wait, and throw LinAlgError for a matrix that is singular within rounding.

#include <tenspace/linalg/operands.hpp>

namespace tenspace {
namespace detail {

template <class T, class Exec>
struct LinearSystems {
  using Input = Tensor<const T, Exec>;

  static Tensor<T, Exec> solve(const Input& a, const Input& b);
  static Tensor<T, Exec> inv(const Input& a);
};

}  // namespace detail

/// The x with `a x = b`. As in NumPy, `b` is a vector only if it has rank 1. A matrix that the
/// batch shares is factored once.
template <Expression A, Expression B>
auto solve(const A& a, const B& b) {
  using T = detail::algebra_t<A, B>;
  using Exec = detail::backend_t<A, B>;
  return detail::LinearSystems<T, Exec>::solve(detail::operand_as<T, Exec>("solve", a),
                                               detail::operand_as<T, Exec>("solve", b));
}

template <Expression A>
auto inv(const A& a) {
  using T = detail::algebra_t<A>;
  using Exec = detail::backend_t<A>;
  return detail::LinearSystems<T, Exec>::inv(detail::operand_as<T, Exec>("inv", a));
}

}  // namespace tenspace
