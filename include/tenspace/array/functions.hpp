#pragma once

// The entrywise functions under NumPy's names, and the operators that spell some of them.

#include <tenspace/array/complex_math.hpp>
#include <tenspace/array/tie.hpp>

namespace tenspace {
namespace detail {

/// Calls `Op` on arguments of one precision, the highest among them. Real ones stay real.
template <class Op>
struct Promoting {
  template <class... T>
  TENSPACE_INLINE auto operator()(const T&... values) const {
    using Real = std::common_type_t<real_t<T>...>;
    return Op::apply(convert<with_precision_t<T, Real>>(values)...);
  }
};

template <class... X>
concept LazyOperands = (ExpressionOrScalar<X> && ...) && (Expression<X> || ...);

}  // namespace detail

/// The type of `sin`, `add` and the like. A call broadcasts its operands and gives an expression.
template <class Op>
struct EntrywiseFunction {
  template <class... X>
    requires(detail::LazyOperands<X...> && sizeof...(X) == Op::arity)
  auto operator()(const X&... operands) const {
    return detail::pointwise(Op::name, detail::Promoting<Op>{}, operands...);
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators

/// Makes the overloads of `detail::math::function` a public function object.
#define TENSPACE_ENTRYWISE(function, argument_count)        \
  namespace detail::op {                                    \
  struct function {                                         \
    static constexpr const char* name = #function;          \
    static constexpr std::size_t arity = argument_count;    \
    template <class... T>                                   \
    TENSPACE_INLINE static auto apply(const T&... values) { \
      return math::function(values...);                     \
    }                                                       \
  };                                                        \
  }                                                         \
  inline constexpr EntrywiseFunction<detail::op::function> function {}

TENSPACE_ENTRYWISE(add, 2);
TENSPACE_ENTRYWISE(subtract, 2);
TENSPACE_ENTRYWISE(multiply, 2);
TENSPACE_ENTRYWISE(divide, 2);
TENSPACE_ENTRYWISE(power, 2);
TENSPACE_ENTRYWISE(maximum, 2);
TENSPACE_ENTRYWISE(minimum, 2);
TENSPACE_ENTRYWISE(negative, 1);
TENSPACE_ENTRYWISE(absolute, 1);
TENSPACE_ENTRYWISE(real, 1);
TENSPACE_ENTRYWISE(imag, 1);
TENSPACE_ENTRYWISE(conj, 1);
TENSPACE_ENTRYWISE(square, 1);
TENSPACE_ENTRYWISE(sqrt, 1);
TENSPACE_ENTRYWISE(exp, 1);
TENSPACE_ENTRYWISE(log, 1);
TENSPACE_ENTRYWISE(sin, 1);
TENSPACE_ENTRYWISE(cos, 1);
TENSPACE_ENTRYWISE(tan, 1);
TENSPACE_ENTRYWISE(sinh, 1);
TENSPACE_ENTRYWISE(cosh, 1);
TENSPACE_ENTRYWISE(tanh, 1);

// For real operands only.
TENSPACE_ENTRYWISE(hypot, 2);
TENSPACE_ENTRYWISE(arctan2, 2);
TENSPACE_ENTRYWISE(floor, 1);
TENSPACE_ENTRYWISE(ceil, 1);

#undef TENSPACE_ENTRYWISE

inline constexpr auto abs = absolute;

template <Expression X>
auto operator-(const X& x) {
  return negative(x);
}

#define TENSPACE_OPERATOR(symbol, in_place, function)    \
  template <class A, class B>                            \
    requires detail::LazyOperands<A, B>                  \
  auto operator symbol(const A& a, const B& b) {         \
    return function(a, b);                               \
  }                                                      \
  template <Writable A, ExpressionOrScalar B>            \
  const A& operator in_place(const A & a, const B & b) { \
    detail::store(#in_place, function(a, b), a);         \
    return a;                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

TENSPACE_OPERATOR(+, +=, add)
TENSPACE_OPERATOR(-, -=, subtract)
TENSPACE_OPERATOR(*, *=, multiply)
TENSPACE_OPERATOR(/, /=, divide)

#undef TENSPACE_OPERATOR

}  // namespace tenspace
