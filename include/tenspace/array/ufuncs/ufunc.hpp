#pragma once

// Ufuncs: scalar functions applied elementwise, with broadcasting and type promotion.

#include <tenspace/array/detail/ufunc_methods.hpp>
#include <tenspace/array/tie.hpp>

namespace tenspace {
namespace detail {

// Type promotion rules: `argument_t` maps the operands' types to the type that a ufunc computes in.

struct Promoted {
  template <class... T>
  using argument_t = promote_t<T...>;
};

/// bool counts as int8.
struct Numeric {
  template <class... T>
  using argument_t = std::conditional_t<(OneOf<T, bool> && ...), std::int8_t, promote_t<T...>>;
};

/// Integers become the narrowest floating type that holds them.
struct Inexact {
  template <class... T>
  using argument_t = promote_t<float, T...>;
};

/// Integers become double.
struct Quotient {
  template <class... T>
  using argument_t = floating_t<promote_t<T...>>;
};

struct Logical {
  template <class... T>
  using argument_t = bool;
};

/// Integers stay as they are, which `void` stands for.
struct Compared {
  template <class... T>
  using argument_t = std::conditional_t<(std::integral<T> && ...), void, promote_t<T...>>;
};

/// Calls `Op` on arguments of the type that its rule gives.
template <class Op>
struct Promoting : Op {
  template <class... T>
  TENSPACE_INLINE auto operator()(const T&... values) const {
    using Argument = typename Op::template argument_t<T...>;
    return Op::apply(convert<std::conditional_t<std::is_void_v<Argument>, T, Argument>>(values)...);
  }
};

template <class... X>
concept LazyOperands = (ExpressionOrScalar<X> && ...) && (Expression<X> || ...);

/// The type with which an operand enters promotion beside arrays of type `Arrays`.
template <class X, class Arrays>
struct OperandType {
  using type = adopted_t<X, Arrays>;
};

template <Expression X, class Arrays>
struct OperandType<X, Arrays> {
  using type = value_t<X>;
};

template <class X>
using array_type_t = std::conditional_t<Scalar<X>, bool, typename OperandType<X, bool>::type>;

/// The type that `Rule` computes in for these operands. Scalars are weakly typed: they adopt the
/// arrays' type.
template <class Rule, class... X>
using common_argument_t = typename Rule::template argument_t<
    typename OperandType<X, promote_t<array_type_t<X>...>>::type...>;

template <class Argument, class X>
decltype(auto) argument_node(const char* call, const X& x) {
  if constexpr (Expression<X>) {
    return node_of(x);
  } else {
    return constant(
        number_as<std::conditional_t<std::is_void_v<Argument>, entry_for_t<X>, Argument>>(call, x));
  }
}

/// Whether `F` has a faster form for these operands, of which the last is one number.
template <class F, class Argument, class... X>
concept HasFormWithScalar = requires { F::with_scalar(std::declval<Argument>()); } &&
                            Scalar<std::tuple_element_t<sizeof...(X) - 1, std::tuple<X...>>>;

template <class F, class... X>
auto call_entrywise(const F& function, const X&... operands) {
  if constexpr (requires { F::arity; }) {
    static_assert(sizeof...(X) == F::arity, "tenspace: wrong number of operands for this function");
    using Argument = common_argument_t<F, X...>;
    if constexpr (HasFormWithScalar<F, Argument, X...>) {
      const auto& [x, number] = std::tie(operands...);
      return pointwise(F::name, F::with_scalar(number_as<Argument>(F::name, number)), x);
    } else {
      return pointwise(F::name, function, argument_node<Argument>(F::name, operands)...);
    }
  } else {
    return pointwise(F::name, function, operands...);
  }
}

template <class F>
concept MayBeBinary = !requires { requires F::arity != 2; };

template <class F, bool IsAssociative>
struct UserFunction {
  static constexpr const char* name = "entrywise";
  static constexpr bool is_associative = IsAssociative;

  F function;

  template <class... T>
  TENSPACE_INLINE auto operator()(const T&... values) const {
    return function(values...);
  }
};

}  // namespace detail

/// A ufunc, such as `sin` or `add`. Binary ones also have NumPy's ufunc methods.
template <class F>
class EntrywiseFunction {
 public:
  constexpr EntrywiseFunction() = default;
  constexpr explicit EntrywiseFunction(const F& function) : function_(function) {}

  /// Broadcasts the operands, and returns a lazy expression.
  template <class... X>
    requires detail::LazyOperands<X...>
  auto operator()(const X&... operands) const {
    return detail::call_entrywise(function_, operands...);
  }

  /// Reduces along `axes` by a left fold. More than one axis needs an associative function.
  template <Expression X>
    requires detail::MayBeBinary<F>
  auto reduce(const X& x, const Axes& axes = 0, KeepDims keep = {}) const {
    return detail::fold_axes(function_, x, axes, keep);
  }

  /// The inclusive scan (running left fold) along `axis`.
  template <Expression X>
    requires detail::MayBeBinary<F>
  auto accumulate(const X& x, int axis = 0) const {
    return detail::scanned(F::name, x, detail::fold_of<value_t<X>>(function_), axis,
                           Scan::inclusive);
  }

  /// The expression `f(x[i...], y[j...])`, whose shape is that of `x` and then that of `y`.
  template <Expression X, Expression Y>
    requires detail::MayBeBinary<F>
  auto outer(const X& x, const Y& y) const {
    const auto [first, second] = detail::outer_operands(F::name, x, y);
    return (*this)(first, second);
  }

  /// Unbuffered in-place update: `entry = f(entry, value)` for each index in turn, so a repeated
  /// index acts each time it appears.
  template <class T, class Exec, ExpressionOrScalar X>
    requires detail::MayBeBinary<F>
  void at(const Picked<T, Exec>& target, const X& values) const {
    detail::fold_at(function_, target, values);
  }

  template <Writable Target, ExpressionOrScalar X, detail::HasArray S = std::vector<Index>>
    requires detail::MayBeBinary<F>
  void at(const Target& target, const S& indices, const X& values) const {
    at(target.at(indices), values);
  }

  /// Segmented reduction: folds from each of `starts` to the next, and from the last to the end.
  /// Where the next is not larger, the result is the entry at the start.
  template <Expression X, detail::ArraySubscript S = std::vector<Index>>
    requires detail::MayBeBinary<F>
  auto reduceat(const X& x, const S& starts, int axis = 0) const {
    return detail::fold_segments(function_, x, Indices<detail::backend_t<X>>(starts), axis);
  }

 private:
  F function_{};
};

/// The type of `associative`.
struct Associative {};

/// Promises that a function is associative and commutative, so that its reductions can run in
/// parallel.
inline constexpr Associative associative{};

/// Makes a ufunc, with `reduce`, `accumulate` and the other methods, from a functor as `map` takes.
template <class F>
constexpr auto entrywise(const F& function) {
  return EntrywiseFunction<detail::UserFunction<F, false>>({function});
}

template <class F>
constexpr auto entrywise(const F& function, Associative /*promise*/) {
  return EntrywiseFunction<detail::UserFunction<F, true>>({function});
}

}  // namespace tenspace
