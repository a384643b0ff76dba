#pragma once

// Operator overloads for the ufuncs. Comparisons give expressions, not one bool.

#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators
#define TENSPACE_UNARY(symbol, function) \
  template <Expression X>                \
  auto operator symbol(const X& x) {     \
    return function(x);                  \
  }

#define TENSPACE_BINARY(symbol, function)        \
  template <class A, class B>                    \
    requires detail::LazyOperands<A, B>          \
  auto operator symbol(const A& a, const B& b) { \
    return function(a, b);                       \
  }

#define TENSPACE_WITH_ASSIGNMENT(symbol, in_place, function)     \
  TENSPACE_BINARY(symbol, function)                              \
  template <Writable A, ExpressionOrScalar B>                    \
  const A& operator in_place(const A & a, const B & b) {         \
    detail::store(#in_place, function(a, b), a);                 \
    return a;                                                    \
  }                                                              \
  template <class T, class Exec, ExpressionOrScalar B>           \
  void operator in_place(const Picked<T, Exec>& a, const B& b) { \
    a.assign(function(a.copy(), b));                             \
  }                                                              \
  template <class Array, ExpressionOrScalar B>                   \
  void operator in_place(Copied<Array>&& a, const B& b) {        \
    std::move(a).assign(b); /* gives the static_assert */        \
  }
// NOLINTEND(bugprone-macro-parentheses)

TENSPACE_UNARY(+, positive)
TENSPACE_UNARY(-, negative)
TENSPACE_UNARY(~, invert)
TENSPACE_UNARY(!, logical_not)

TENSPACE_WITH_ASSIGNMENT(+, +=, add)
TENSPACE_WITH_ASSIGNMENT(-, -=, subtract)
TENSPACE_WITH_ASSIGNMENT(*, *=, multiply)
TENSPACE_WITH_ASSIGNMENT(/, /=, divide)
TENSPACE_WITH_ASSIGNMENT(%, %=, remainder)
TENSPACE_WITH_ASSIGNMENT(&, &=, bitwise_and)
TENSPACE_WITH_ASSIGNMENT(|, |=, bitwise_or)
TENSPACE_WITH_ASSIGNMENT(^, ^=, bitwise_xor)
TENSPACE_WITH_ASSIGNMENT(<<, <<=, left_shift)
TENSPACE_WITH_ASSIGNMENT(>>, >>=, right_shift)

TENSPACE_BINARY(==, equal)
TENSPACE_BINARY(!=, not_equal)
TENSPACE_BINARY(<, less)
TENSPACE_BINARY(<=, less_equal)
TENSPACE_BINARY(>, greater)
TENSPACE_BINARY(>=, greater_equal)
TENSPACE_BINARY(&&, logical_and)
TENSPACE_BINARY(||, logical_or)

#undef TENSPACE_UNARY
#undef TENSPACE_BINARY
#undef TENSPACE_WITH_ASSIGNMENT

}  // namespace tenspace
