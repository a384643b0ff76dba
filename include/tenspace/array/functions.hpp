#pragma once

// The entrywise functions under NumPy's names.

#include <tenspace/array/complex_analytic.hpp>
#include <tenspace/array/entrywise.hpp>

namespace tenspace {
namespace detail {

// What a binary function can say about its folds; see methods.hpp.

template <template <class> class R>
struct ReducesWith {
  template <class T>
  using reducer = R<T>;
};

struct IsAssociative {
  static constexpr bool is_associative = true;
};

template <int Identity>
struct StartsFrom : IsAssociative {
  static constexpr int identity = Identity;
};

struct StartsFromLogOfZero : IsAssociative {
  static constexpr double identity = -math::infinity<double>;
};

template <class... Traits>
struct With : Traits... {};

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names

/// Makes the overloads of `detail::math::function` a public function object. A rule for its
/// arguments' type follows their number, and then what it says about its folds.
#define TENSPACE_ENTRYWISE(function, argument_count, ...)                     \
  namespace detail::op {                                                      \
  struct function : With<__VA_ARGS__> {                                       \
    static constexpr const char* name = #function;                            \
    static constexpr std::size_t arity = argument_count;                      \
    template <class... T>                                                     \
    TENSPACE_INLINE static auto apply(const T&... values) {                   \
      static_assert(                                                          \
          requires { math::function(values...); },                            \
          "tenspace: " #function " is not defined for entries of this type"); \
      return math::function(values...);                                       \
    }                                                                         \
  };                                                                          \
  }                                                                           \
  inline constexpr EntrywiseFunction<detail::Promoting<detail::op::function>> function {}

// NOLINTEND(bugprone-macro-parentheses)

// Arithmetic. Integers wrap around, and give 0 where they are divided by 0.
TENSPACE_ENTRYWISE(add, 2, Promoted, ReducesWith<Sum>);
TENSPACE_ENTRYWISE(subtract, 2, Promoted);
TENSPACE_ENTRYWISE(multiply, 2, Promoted, ReducesWith<Product>);
TENSPACE_ENTRYWISE(divide, 2, Quotient);
TENSPACE_ENTRYWISE(floor_divide, 2, Numeric);
TENSPACE_ENTRYWISE(remainder, 2, Numeric);
TENSPACE_ENTRYWISE(fmod, 2, Numeric);
TENSPACE_ENTRYWISE(power, 2, Numeric);
TENSPACE_ENTRYWISE(positive, 1, Promoted);
TENSPACE_ENTRYWISE(negative, 1, Promoted);
TENSPACE_ENTRYWISE(reciprocal, 1, Numeric);
TENSPACE_ENTRYWISE(square, 1, Numeric);

// Parts.
TENSPACE_ENTRYWISE(absolute, 1, Promoted);
TENSPACE_ENTRYWISE(sign, 1, Promoted);
TENSPACE_ENTRYWISE(real, 1, Promoted);
TENSPACE_ENTRYWISE(imag, 1, Promoted);
TENSPACE_ENTRYWISE(conj, 1, Numeric);
TENSPACE_ENTRYWISE(angle, 1, Inexact);
TENSPACE_ENTRYWISE(floor, 1, Promoted);
TENSPACE_ENTRYWISE(ceil, 1, Promoted);
TENSPACE_ENTRYWISE(trunc, 1, Promoted);
TENSPACE_ENTRYWISE(rint, 1, Inexact);
TENSPACE_ENTRYWISE(modf, 1, Inexact);
TENSPACE_ENTRYWISE(copysign, 2, Inexact);
TENSPACE_ENTRYWISE(nextafter, 2, Inexact);

// Order. `maximum`, `minimum` and `clip` pass NaN on, and `fmax` and `fmin` ignore it.
TENSPACE_ENTRYWISE(maximum, 2, Promoted, ReducesWith<Maximum>);
TENSPACE_ENTRYWISE(minimum, 2, Promoted, ReducesWith<Minimum>);
TENSPACE_ENTRYWISE(fmax, 2, Promoted, IsAssociative);
TENSPACE_ENTRYWISE(fmin, 2, Promoted, IsAssociative);
TENSPACE_ENTRYWISE(clip, 3, Promoted);

// Analytic functions.
TENSPACE_ENTRYWISE(sqrt, 1, Inexact);
TENSPACE_ENTRYWISE(exp, 1, Inexact);
TENSPACE_ENTRYWISE(exp2, 1, Inexact);
TENSPACE_ENTRYWISE(expm1, 1, Inexact);
TENSPACE_ENTRYWISE(log, 1, Inexact);
TENSPACE_ENTRYWISE(log2, 1, Inexact);
TENSPACE_ENTRYWISE(log10, 1, Inexact);
TENSPACE_ENTRYWISE(log1p, 1, Inexact);
TENSPACE_ENTRYWISE(sin, 1, Inexact);
TENSPACE_ENTRYWISE(cos, 1, Inexact);
TENSPACE_ENTRYWISE(tan, 1, Inexact);
TENSPACE_ENTRYWISE(arcsin, 1, Inexact);
TENSPACE_ENTRYWISE(arccos, 1, Inexact);
TENSPACE_ENTRYWISE(arctan, 1, Inexact);
TENSPACE_ENTRYWISE(sinh, 1, Inexact);
TENSPACE_ENTRYWISE(cosh, 1, Inexact);
TENSPACE_ENTRYWISE(tanh, 1, Inexact);
TENSPACE_ENTRYWISE(arcsinh, 1, Inexact);
TENSPACE_ENTRYWISE(arccosh, 1, Inexact);
TENSPACE_ENTRYWISE(arctanh, 1, Inexact);
TENSPACE_ENTRYWISE(deg2rad, 1, Inexact);
TENSPACE_ENTRYWISE(rad2deg, 1, Inexact);
TENSPACE_ENTRYWISE(arctan2, 2, Inexact);
TENSPACE_ENTRYWISE(hypot, 2, Inexact, StartsFrom<0>);
TENSPACE_ENTRYWISE(logaddexp, 2, Inexact, StartsFromLogOfZero);
TENSPACE_ENTRYWISE(logaddexp2, 2, Inexact, StartsFromLogOfZero);

// Bits. A shift by the width or more moves all of them out.
TENSPACE_ENTRYWISE(invert, 1, Promoted);
TENSPACE_ENTRYWISE(bitwise_and, 2, Promoted, StartsFrom<-1>);
TENSPACE_ENTRYWISE(bitwise_or, 2, Promoted, StartsFrom<0>);
TENSPACE_ENTRYWISE(bitwise_xor, 2, Promoted, StartsFrom<0>);
TENSPACE_ENTRYWISE(left_shift, 2, Numeric);
TENSPACE_ENTRYWISE(right_shift, 2, Numeric);

// With a bool result.
TENSPACE_ENTRYWISE(isfinite, 1, Promoted);
TENSPACE_ENTRYWISE(isinf, 1, Promoted);
TENSPACE_ENTRYWISE(isnan, 1, Promoted);
TENSPACE_ENTRYWISE(signbit, 1, Inexact);
TENSPACE_ENTRYWISE(equal, 2, Compared);
TENSPACE_ENTRYWISE(not_equal, 2, Compared);
TENSPACE_ENTRYWISE(less, 2, Compared);
TENSPACE_ENTRYWISE(less_equal, 2, Compared);
TENSPACE_ENTRYWISE(greater, 2, Compared);
TENSPACE_ENTRYWISE(greater_equal, 2, Compared);
TENSPACE_ENTRYWISE(logical_not, 1, Logical);
TENSPACE_ENTRYWISE(logical_and, 2, Logical, ReducesWith<All>);
TENSPACE_ENTRYWISE(logical_or, 2, Logical, ReducesWith<Any>);
TENSPACE_ENTRYWISE(logical_xor, 2, Logical, StartsFrom<0>);

#undef TENSPACE_ENTRYWISE

inline constexpr auto abs = absolute;
inline constexpr auto mod = remainder;
inline constexpr auto true_divide = divide;

namespace detail {

template <class T>
struct Choose {
  template <class Condition, class A, class B>
  TENSPACE_INLINE T operator()(const Condition& condition, const A& a, const B& b) const {
    return convert<bool>(condition) ? convert<T>(a) : convert<T>(b);
  }
};

}  // namespace detail

/// The expression that is `a` where `condition` is not 0, and `b` elsewhere.
template <Expression Condition, ExpressionOrScalar A, ExpressionOrScalar B>
auto where(const Condition& condition, const A& a, const B& b) {
  using T = detail::common_argument_t<detail::Promoted, A, B>;
  return detail::pointwise("where", detail::Choose<T>{}, condition,
                           detail::argument_node<T>("where", a),
                           detail::argument_node<T>("where", b));
}

}  // namespace tenspace
