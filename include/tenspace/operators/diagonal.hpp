#pragma once

// The linear operators that multiply each entry by a number.

#include <tenspace/linalg/operands.hpp>
#include <tenspace/operators/any_operator.hpp>

namespace tenspace {
namespace detail {

enum class Conjugated { no, yes };

/// Compiled once.
template <class T, class Exec>
struct Factors {
  /// `y = alpha v x + beta y`, where `v` broadcasts.
  static void multiply(const T& alpha, const Input<T, Exec>& v, Conjugated conjugated,
                       const Input<T, Exec>& x, const T& beta, const Tensor<T, Exec>& y);

  /// Throws ValueError if one is not finite.
  static Tensor<T, Exec> reciprocals(const Input<T, Exec>& v);

  static double largest_modulus(const Input<T, Exec>& v);
};

template <class T, class Exec>
struct Scaling {
  T factor;

  void multiply(const T& alpha, const Input<T, Exec>& x, const T& beta,
                const Tensor<T, Exec>& y) const {
    combine<T, Exec>("scaling", alpha * factor, x, beta, y, y);
  }

  void multiply_conj_transpose(const T& alpha, const Input<T, Exec>& x, const T& beta,
                               const Tensor<T, Exec>& y) const {
    Scaling{math::conj(factor)}.multiply(alpha, x, beta, y);
  }

  std::optional<double> known_norm() const { return math::absolute(factor); }

  std::optional<Banded> banded() const {
    return math::imag(factor) == 0 ? std::optional(Banded{{}, math::real(factor)}) : std::nullopt;
  }

  AnyOperator<T, Exec> inverse(const TensorSpace<T, Exec>& domain,
                               const TensorSpace<T, Exec>& range) const {
    if (factor == T(0)) refuse("inverse", "the operator has a factor of 0");
    return {range, domain, Scaling{math::divide(T(1), factor)}};
  }
};

template <class T, class Exec>
struct Multiplication {
  Input<T, Exec> factors;  ///< for this rank's rows
  Partition::Handle partition;

  void multiply(const T& alpha, const Input<T, Exec>& x, const T& beta,
                const Tensor<T, Exec>& y) const {
    Factors<T, Exec>::multiply(alpha, factors, Conjugated::no, x, beta, y);
  }

  void multiply_conj_transpose(const T& alpha, const Input<T, Exec>& x, const T& beta,
                               const Tensor<T, Exec>& y) const {
    Factors<T, Exec>::multiply(alpha, factors, Conjugated::yes, x, beta, y);
  }

  std::optional<double> known_norm() const {
    return largest_of_ranks("known_norm", partition.get(),
                            Factors<T, Exec>::largest_modulus(factors));
  }

  bool reads(const RawTensor& array) const { return shares_memory(raw_of(factors), array); }

  AnyOperator<T, Exec> inverse(const TensorSpace<T, Exec>& domain,
                               const TensorSpace<T, Exec>& range) const {
    Multiplication division = *this;
    together("inverse", partition.get(),
             [&] { division.factors = Factors<T, Exec>::reciprocals(factors); });
    return {range, domain, division};
  }
};

struct ZeroAction {
  template <class T, class X, class Exec>
  void multiply(const T& /*alpha*/, const X& /*x*/, const T& beta, const Tensor<T, Exec>& y) const {
    combine<T, Exec>("zero_operator", T(0), y, beta, y, y);
  }

  template <class... Arguments>
  void multiply_conj_transpose(const Arguments&... arguments) const {
    multiply(arguments...);
  }

  static std::optional<double> known_norm() { return 0; }
};

}  // namespace detail

/// x ↦ factor x.
template <class T, class Exec, Scalar Factor>
auto scaling(const TensorSpace<T, Exec>& space, const Factor& factor) {
  return Operator(space, space, detail::Scaling<T, Exec>{detail::convert<T>(factor)});
}

/// x ↦ x.
template <class T, class Exec>
auto identity(const TensorSpace<T, Exec>& space) {
  return scaling(space, 1);
}

/// x ↦ 0.
template <class From, class To, class Exec>
auto zero_operator(const TensorSpace<From, Exec>& domain, const TensorSpace<To, Exec>& range) {
  return Operator(domain, range, detail::ZeroAction{});
}

/// x ↦ factors x, entry by entry. The factors broadcast to the space's shape. A Tensor or an
/// Element with the space's entry type is shared, not copied.
template <class T, class Exec, Expression X>
auto multiplication(const TensorSpace<T, Exec>& space, const X& factors) {
  const char* const call = "multiplication";
  detail::require_broadcastable(call, factors.shape(), space.shape());
  const auto& partition = structure_of(space)->partition;
  return Operator(space, space,
                  detail::Multiplication<T, Exec>{
                      detail::share_as<T, Exec>(call, partition.get(), factors), partition});
}

/// The same in the factors' own space.
template <class T, class Exec>
auto multiplication(const Element<T, Exec>& factors) {
  return multiplication(factors.space(), factors);
}

}  // namespace tenspace
