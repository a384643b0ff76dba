#pragma once

// The ufuncs (elementwise functions), under NumPy's names.

#include <tenspace/array/detail/uniform_operand.hpp>
#include <tenspace/array/ufuncs/ufunc.hpp>
#include <tenspace/math/complex_analytic.hpp>

namespace tenspace {
namespace detail {

// Traits that tell how a binary ufunc reduces; see detail/ufunc_methods.hpp.

template <template <class> class R>
struct ReducesWith {
  template <class T>
  using reducer = R<T>;
};

struct IsAssociative {
  static constexpr bool is_associative = true;
};

template <int Identity>
struct WithIdentity : IsAssociative {
  static constexpr int identity = Identity;
};

struct WithIdentityMinusInf : IsAssociative {
  static constexpr double identity = -math::infinity<double>;
};

template <class... Traits>
struct With : Traits... {};

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names

/// Defines a public ufunc from the overloads of `detail::math::function`. The type promotion rule
/// follows the arity, and then come any reduction traits.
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
TENSPACE_ENTRYWISE(add, 2, Promoted, ReducesWith<Sum>);           ///< a + b
TENSPACE_ENTRYWISE(subtract, 2, Promoted);                        ///< a - b
TENSPACE_ENTRYWISE(multiply, 2, Promoted, ReducesWith<Product>);  ///< a b
TENSPACE_ENTRYWISE(divide, 2, Quotient);                          ///< a / b; integers give doubles
TENSPACE_ENTRYWISE(floor_divide, 2, Numeric, HasUniformDivision<false>);  ///< ⌊a / b⌋
TENSPACE_ENTRYWISE(remainder, 2, Numeric, HasUniformDivision<true>);      ///< a - b ⌊a / b⌋
TENSPACE_ENTRYWISE(fmod, 2, Numeric);                    ///< the remainder with the sign of a
TENSPACE_ENTRYWISE(power, 2, Numeric, HasUniformPower);  ///< a to the b
TENSPACE_ENTRYWISE(positive, 1, Promoted);               ///< +x
TENSPACE_ENTRYWISE(negative, 1, Promoted);               ///< -x
TENSPACE_ENTRYWISE(reciprocal, 1, Numeric);              ///< 1 / x
TENSPACE_ENTRYWISE(square, 1, Numeric);                  ///< x²

// Sign, complex parts and rounding.
TENSPACE_ENTRYWISE(absolute, 1, Promoted);  ///< |x|, which is real
TENSPACE_ENTRYWISE(sign, 1, Promoted);      ///< x / |x|, or 0
TENSPACE_ENTRYWISE(real, 1, Promoted);      ///< Re x
TENSPACE_ENTRYWISE(imag, 1, Promoted);      ///< Im x
TENSPACE_ENTRYWISE(conj, 1, Numeric);       ///< Re x - i Im x
TENSPACE_ENTRYWISE(angle, 1, Inexact);      ///< arg x, from -π to π
TENSPACE_ENTRYWISE(floor, 1, Promoted);     ///< ⌊x⌋
TENSPACE_ENTRYWISE(ceil, 1, Promoted);      ///< ⌈x⌉
TENSPACE_ENTRYWISE(trunc, 1, Promoted);     ///< x rounded towards 0
TENSPACE_ENTRYWISE(rint, 1, Inexact);       ///< x rounded to nearest, ties to even
TENSPACE_ENTRYWISE(modf, 1, Inexact);       ///< a Vector of the fractional and integral parts
TENSPACE_ENTRYWISE(copysign, 2, Inexact);   ///< |a| with the sign of b
TENSPACE_ENTRYWISE(nextafter, 2, Inexact);  ///< the next representable number after a towards b

// Order. `maximum`, `minimum` and `clip` propagate NaN.
TENSPACE_ENTRYWISE(maximum, 2, Promoted, ReducesWith<Maximum>);  ///< max(a, b), or NaN
TENSPACE_ENTRYWISE(minimum, 2, Promoted, ReducesWith<Minimum>);  ///< min(a, b), or NaN
TENSPACE_ENTRYWISE(fmax, 2, Promoted, IsAssociative);            ///< max(a, b), ignoring NaN
TENSPACE_ENTRYWISE(fmin, 2, Promoted, IsAssociative);            ///< min(a, b), ignoring NaN
TENSPACE_ENTRYWISE(clip, 3, Promoted);                           ///< minimum(maximum(x, low), high)

// Analytic functions. Outside its real domain, a real argument gives NaN.
TENSPACE_ENTRYWISE(sqrt, 1, Inexact);                    ///< √x
TENSPACE_ENTRYWISE(exp, 1, Inexact);                     ///< eˣ
TENSPACE_ENTRYWISE(exp2, 1, Inexact);                    ///< 2ˣ
TENSPACE_ENTRYWISE(expm1, 1, Inexact);                   ///< eˣ - 1, accurate near 0
TENSPACE_ENTRYWISE(log, 1, Inexact);                     ///< ln x
TENSPACE_ENTRYWISE(log2, 1, Inexact);                    ///< ln x / ln 2
TENSPACE_ENTRYWISE(log10, 1, Inexact);                   ///< ln x / ln 10
TENSPACE_ENTRYWISE(log1p, 1, Inexact);                   ///< ln(1 + x), accurate near 0
TENSPACE_ENTRYWISE(sin, 1, Inexact);                     ///< sine of x in radians
TENSPACE_ENTRYWISE(cos, 1, Inexact);                     ///< cosine of x in radians
TENSPACE_ENTRYWISE(tan, 1, Inexact);                     ///< tangent of x in radians
TENSPACE_ENTRYWISE(arcsin, 1, Inexact);                  ///< inverse sine, from -π/2 to π/2
TENSPACE_ENTRYWISE(arccos, 1, Inexact);                  ///< inverse cosine, from 0 to π
TENSPACE_ENTRYWISE(arctan, 1, Inexact);                  ///< inverse tangent, from -π/2 to π/2
TENSPACE_ENTRYWISE(sinh, 1, Inexact);                    ///< (eˣ - e⁻ˣ) / 2
TENSPACE_ENTRYWISE(cosh, 1, Inexact);                    ///< (eˣ + e⁻ˣ) / 2
TENSPACE_ENTRYWISE(tanh, 1, Inexact);                    ///< sinh x / cosh x
TENSPACE_ENTRYWISE(arcsinh, 1, Inexact);                 ///< the inverse of `sinh`
TENSPACE_ENTRYWISE(arccosh, 1, Inexact);                 ///< the inverse of `cosh`, from 0 up
TENSPACE_ENTRYWISE(arctanh, 1, Inexact);                 ///< the inverse of `tanh`
TENSPACE_ENTRYWISE(deg2rad, 1, Inexact);                 ///< x π / 180
TENSPACE_ENTRYWISE(rad2deg, 1, Inexact);                 ///< x 180 / π
TENSPACE_ENTRYWISE(arctan2, 2, Inexact);                 ///< arctan2(y, x) = arg(x + iy)
TENSPACE_ENTRYWISE(hypot, 2, Inexact, WithIdentity<0>);  ///< √(a² + b²), without overflow
TENSPACE_ENTRYWISE(logaddexp, 2, Inexact, WithIdentityMinusInf);   ///< ln(eᵃ + eᵇ), no overflow
TENSPACE_ENTRYWISE(logaddexp2, 2, Inexact, WithIdentityMinusInf);  ///< log₂(2ᵃ + 2ᵇ), no overflow

// Special functions of real numbers, under SciPy's names.
TENSPACE_ENTRYWISE(cbrt, 1, Inexact);   ///< ∛x
TENSPACE_ENTRYWISE(erf, 1, Inexact);    ///< the error function
TENSPACE_ENTRYWISE(erfc, 1, Inexact);   ///< 1 - erf x, accurate for large x
TENSPACE_ENTRYWISE(gamma, 1, Inexact);  ///< Γ(x)
TENSPACE_ENTRYWISE(sinc, 1, Quotient);  ///< sin(πx) / (πx), or 1 at 0

// Bits. A shift by the width or more moves all of them out.
TENSPACE_ENTRYWISE(invert, 1, Promoted);                         ///< ~x, or !x for bool
TENSPACE_ENTRYWISE(bitwise_and, 2, Promoted, WithIdentity<-1>);  ///< a & b
TENSPACE_ENTRYWISE(bitwise_or, 2, Promoted, WithIdentity<0>);    ///< a | b
TENSPACE_ENTRYWISE(bitwise_xor, 2, Promoted, WithIdentity<0>);   ///< a ^ b
TENSPACE_ENTRYWISE(left_shift, 2, Numeric);                      ///< a << b
TENSPACE_ENTRYWISE(right_shift, 2, Numeric);                     ///< a >> b

// With a bool result.
TENSPACE_ENTRYWISE(isfinite, 1, Promoted);    ///< neither infinite nor NaN
TENSPACE_ENTRYWISE(isinf, 1, Promoted);       ///< infinite, in either part
TENSPACE_ENTRYWISE(isnan, 1, Promoted);       ///< NaN, in either part
TENSPACE_ENTRYWISE(signbit, 1, Inexact);      ///< negative, or -0
TENSPACE_ENTRYWISE(equal, 2, Compared);       ///< a == b
TENSPACE_ENTRYWISE(not_equal, 2, Compared);   ///< a != b
TENSPACE_ENTRYWISE(less, 2, Compared);        ///< a < b; complex numbers by their real parts first
TENSPACE_ENTRYWISE(less_equal, 2, Compared);  ///< a ≤ b
TENSPACE_ENTRYWISE(greater, 2, Compared);     ///< a > b
TENSPACE_ENTRYWISE(greater_equal, 2, Compared);                 ///< a ≥ b
TENSPACE_ENTRYWISE(logical_not, 1, Logical);                    ///< x is 0
TENSPACE_ENTRYWISE(logical_and, 2, Logical, ReducesWith<All>);  ///< a && b
TENSPACE_ENTRYWISE(logical_or, 2, Logical, ReducesWith<Any>);   ///< a || b
TENSPACE_ENTRYWISE(logical_xor, 2, Logical, WithIdentity<0>);   ///< !a != !b

#undef TENSPACE_ENTRYWISE

/// Another name for `absolute`.
inline constexpr auto abs = absolute;
/// Another name for `remainder`.
inline constexpr auto mod = remainder;
/// Another name for `divide`.
inline constexpr auto true_divide = divide;

// The Array API's spellings.
inline constexpr auto pow = power;                        ///< `power`
inline constexpr auto acos = arccos;                      ///< `arccos`
inline constexpr auto asin = arcsin;                      ///< `arcsin`
inline constexpr auto atan = arctan;                      ///< `arctan`
inline constexpr auto atan2 = arctan2;                    ///< `arctan2`
inline constexpr auto acosh = arccosh;                    ///< `arccosh`
inline constexpr auto asinh = arcsinh;                    ///< `arcsinh`
inline constexpr auto atanh = arctanh;                    ///< `arctanh`
inline constexpr auto bitwise_invert = invert;            ///< `invert`
inline constexpr auto bitwise_left_shift = left_shift;    ///< `left_shift`
inline constexpr auto bitwise_right_shift = right_shift;  ///< `right_shift`

namespace detail {

struct RoundTo {
  double unit;  ///< 10 to the size of the number of decimals
  bool is_fraction;

  template <class T>
  TENSPACE_INLINE T operator()(const T& x) const {
    if constexpr (is_complex<T>) {
      return {(*this)(x.real()), (*this)(x.imag())};
    } else if constexpr (Floating<T>) {
      const auto scale = static_cast<T>(unit);
      const T scaled = is_fraction ? x * scale : x / scale;
      const T whole = math::rint(scaled);
      return !math::isfinite(scaled) ? x
             : whole == 0            ? whole
             : is_fraction           ? whole / scale
                                     : whole * scale;
    } else {
      return is_fraction ? x : Cast<T>{}((*this)(static_cast<double>(x)));
    }
  }
};

template <class T>
struct Choose {
  template <class Condition, class A, class B>
  TENSPACE_INLINE T operator()(const Condition& condition, const A& a, const B& b) const {
    return blend(convert<bool>(condition), convert<T>(a), convert<T>(b));
  }
};

}  // namespace detail

/// The expression of `x` rounded to `decimals` places, with ties to even. Integers keep their type.
template <Expression X>
auto round(const X& x, int decimals = 0) {
  return detail::pointwise(
      "round", detail::RoundTo{std::pow(10.0, std::abs(1.0 * decimals)), decimals >= 0}, x);
}

/// The expression that is `a` where `condition` is not 0, and `b` elsewhere.
template <Expression Condition, ExpressionOrScalar A, ExpressionOrScalar B>
auto where(const Condition& condition, const A& a, const B& b) {
  using T = detail::common_argument_t<detail::Promoted, A, B>;
  return detail::pointwise("where", detail::Choose<T>{}, condition,
                           detail::argument_node<T>("where", a),
                           detail::argument_node<T>("where", b));
}

}  // namespace tenspace
