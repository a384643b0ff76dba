#pragma once

// The arguments of the Krylov solvers. x is an Element or a Tensor. A and a preconditioner are each
// an operator, a CsrMatrix or a dense matrix, and A may be affine.

#include <tenspace/operators/matrix.hpp>
#include <tenspace/solvers/callback.hpp>
#include <tenspace/solvers/state.hpp>

namespace tenspace::detail {

struct LinearSystem {
  ErasedElement x;
  OperatorHandle op;
  ErasedElement b;
  OperatorHandle preconditioner = nullptr;
};

template <class X>
concept IsElement = std::derived_from<X, Element<value_t<X>, backend_t<X>>>;

template <class X>
concept Unknown =
    Expression<X> && (IsElement<X> || std::derived_from<X, Tensor<value_t<X>, backend_t<X>>>);

template <class A>
concept LinearMap = Mapping<A> || Factor<A>;

/// The space of an expression, if it has one with these entries, and otherwise `fallback`.
template <Expression X, class Space>
Space space_or(const X& x, const Space& fallback) {
  if constexpr (IsElement<X> && std::same_as<value_t<X>, typename Space::value_type>) {
    return x.space();
  } else {
    return fallback;
  }
}

/// An operator as it is, or a matrix as one between these spaces.
template <LinearMap A, class T, class Exec>
auto as_operator(const A& op, [[maybe_unused]] const TensorSpace<T, Exec>& domain,
                 [[maybe_unused]] const TensorSpace<T, Exec>& range) {
  if constexpr (Mapping<A>) {
    static_assert(std::same_as<typename A::domain_type, TensorSpace<T, Exec>>,
                  "tenspace: x must have the entry type and the backend of the operator's domain");
    return op;
  } else {
    return matrix_operator(op, domain, range);
  }
}

/// `x` as an element. Unless it is one, it is taken to lie in `space`.
template <class T, class Exec, Expression X>
ErasedElement erased_in(const char* call, const TensorSpace<T, Exec>& space, const X& x) {
  if constexpr (std::derived_from<X, Element<T, Exec>>) {
    return erased(x);
  } else if constexpr (IsElement<decltype(eval(x))>) {
    return erased(argument_in(call, space, x));
  } else {
    require_whole(call, partition_of(space));
    require_same_shape(call, space.shape(), x.shape());
    return {erased(space), raw_of(operand_as<T, Exec>(call, x))};
  }
}

template <Unknown X, LinearMap A, Expression B>
LinearSystem linear_system(const char* call, const X& x, const A& given, const B& b) {
  using Space = TensorSpace<value_t<X>, backend_t<X>>;
  const Space domain = space_or(x, Space(x.shape()));
  const auto op =
      as_operator(given, domain, space_or(b, b.shape() == x.shape() ? domain : Space(b.shape())));
  return {erased_in(call, op.domain(), x), handle_of(op), erased_in(call, op.range(), b)};
}

template <Unknown X, LinearMap A, Expression B, LinearMap M>
LinearSystem linear_system(const char* call, const X& x, const A& op, const B& b,
                           const M& preconditioner) {
  LinearSystem system = linear_system(call, x, op, b);
  const auto& space = typed<value_t<X>, backend_t<X>>(*system.x.space);
  system.preconditioner = handle_of(as_operator(preconditioner, space, space));
  return system;
}

template <Unknown X, class Callback>
ErasedCallback callback_on(Callback& callback) {
  return erased_callback<value_t<X>, backend_t<X>>(callback);
}

}  // namespace tenspace::detail
