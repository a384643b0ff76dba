#pragma once

// A linear operator is two spaces and an action. The action knows nothing of weights or aliasing:
//
//   multiply(alpha, x, beta, y)                  y = alpha M x + beta y
//   multiply_conj_transpose(alpha, x, beta, y)   y = alpha M^H x + beta y
//
// on tensors that do not overlap, where beta = 0 does not read y. It may also offer
// `spectral_norm()`, `reads(tensor)` for the data it holds, and `visit_local(visitor)`.

#include <optional>

#include <tenspace/space/element.hpp>

namespace tenspace {
namespace detail {

template <class Action>
struct ConjTransposed;

template <class Domain, class Range, class Action>
struct Adjoint;

template <class Action>
std::optional<double> spectral_norm(const Action& action) {
  if constexpr (requires { action.spectral_norm(); }) {
    return action.spectral_norm();
  } else {
    return std::nullopt;
  }
}

/// Whether an action or a functional's definition holds data in the memory of `array`.
template <class Holder>
bool reads(const Holder& holder, const RawTensor& array) {
  if constexpr (requires { holder.reads(array); }) {
    return holder.reads(array);
  } else {
    return false;
  }
}

/// The c in A* = c M^H, if the weights of both spaces are constant.
template <class Domain, class Range>
std::optional<double> adjoint_factor(const Domain& domain, const Range& range) {
  const auto& from = structure_of(domain)->flat;
  const auto& to = structure_of(range)->flat;
  if (!from.is_constant() || !to.is_constant()) return std::nullopt;
  return to.constant / from.constant;
}

}  // namespace detail

/// A linear map between two spaces; name it with `auto`.
template <class Domain, class Range, class Action>
class LinearOperator {
  static_assert(std::same_as<typename Domain::execution_space, typename Range::execution_space>,
                "tenspace: the domain and the range live on different backends");
  using Value = typename Range::value_type;
  using Result = typename Range::element_type;
  static_assert(Floating<Value> && Floating<typename Domain::value_type>,
                "tenspace: an operator needs floating spaces");

 public:
  using domain_type = Domain;
  using range_type = Range;

  LinearOperator(const Domain& domain, const Range& range, Action action)
      : domain_(domain), range_(range), action_(std::move(action)) {}

  const Domain& domain() const { return domain_; }
  const Range& range() const { return range_; }

  /// A x, in a new element.
  template <Expression X>
  Result operator()(const X& x) const {
    const Result out = range_.empty();
    apply(x, out);
    return out;
  }

  /// `out = A x`. The two may overlap.
  template <Expression X>
  void apply(const X& x, const Result& out) const {
    apply(1, x, 0, out);
  }

  /// `out = alpha A x + beta out`. A `beta` of 0 does not read `out`.
  template <Scalar Alpha, Expression X, Scalar Beta>
  void apply(const Alpha& alpha, const X& x, const Beta& beta, const Result& out) const {
    detail::require_same_space("operator output", range_, out.space());
    auto input = detail::argument_in("operator argument", domain_, x).tensor();
    if (shares_memory(input, out.tensor())) input = input.copy();
    action_.multiply(detail::convert<Value>(alpha), input, detail::convert<Value>(beta),
                     out.tensor());
  }

  /// The A* with ⟨A x, y⟩ = ⟨x, A* y⟩ in the two spaces' own inner products.
  auto adjoint() const {
    structure_of(domain_)->require_inner_product("adjoint");
    structure_of(range_)->require_inner_product("adjoint");
    if constexpr (requires { action_.adjoint_of; }) {
      return reversed(action_.adjoint_of);
    } else {
      return reversed(detail::Adjoint<Domain, Range, Action>{domain_, range_, action_});
    }
  }

  /// The plain M^H, which ignores the weights.
  auto conj_transpose() const { return reversed(detail::ConjTransposed<Action>{action_}); }

  /// The operator norm where it is known in closed form; see also `operator_norm`.
  std::optional<double> known_norm() const {
    const auto plain = detail::spectral_norm(action_);
    const auto factor = detail::adjoint_factor(domain_, range_);
    const bool is_hilbert =
        structure_of(domain_)->has_inner_product() && structure_of(range_)->has_inner_product();
    if (!plain || !factor || !is_hilbert) return std::nullopt;
    return *plain * std::sqrt(*factor);
  }

 private:
  friend const Action& action_of(const LinearOperator& op) { return op.action_; }

  template <class Reverse>
  LinearOperator<Range, Domain, Reverse> reversed(const Reverse& action) const {
    return {range_, domain_, action};
  }

  Domain domain_;
  Range range_;
  Action action_;
};

/// What solvers ask of a linear operator.
template <class A>
concept LinearMap = requires(const A& op, const typename A::domain_type::element_type& x,
                             const typename A::range_type::element_type& y) {
  op.domain();
  op.range();
  op.apply(1, x, 0, y);
  op.adjoint().apply(1, y, 0, x);
  op.known_norm();
};

namespace detail {

template <class Action>
struct ConjTransposed {
  Action action;

  template <class... Arguments>
  void multiply(const Arguments&... arguments) const {
    action.multiply_conj_transpose(arguments...);
  }

  template <class... Arguments>
  void multiply_conj_transpose(const Arguments&... arguments) const {
    action.multiply(arguments...);
  }

  std::optional<double> spectral_norm() const { return detail::spectral_norm(action); }
  bool reads(const RawTensor& array) const { return detail::reads(action, array); }
};

enum class Weigh { multiply, divide };

/// `out = x w` or `x / w`, where `w` is the weights without their constant. Compiled once.
template <class T, class Exec>
void weigh(Weigh how, const FlatWeights<real_t<T>, Exec>& weights, const Tensor<const T, Exec>& x,
           const Tensor<T, Exec>& out);

/// The weight rule, A* = W_X⁻¹ M^H W_Y. Nothing else applies weights to an operator.
template <class Domain, class Range, class Action>
struct Adjoint {
  Domain domain;
  Range range;
  Action adjoint_of;

  template <class T, class X, class Y>
  void multiply(const T& alpha, const X& x, const T& beta, const Y& y) const {
    between(ConjTransposed<const Action&>{adjoint_of}, Weigh::multiply, range, Weigh::divide,
            domain, alpha, x, beta, y);
  }

  template <class T, class X, class Y>
  void multiply_conj_transpose(const T& alpha, const X& x, const T& beta, const Y& y) const {
    between(adjoint_of, Weigh::divide, domain, Weigh::multiply, range, alpha, x, beta, y);
  }

  std::optional<double> spectral_norm() const {
    const auto plain = detail::spectral_norm(adjoint_of);
    const auto factor = adjoint_factor(domain, range);
    return plain && factor ? std::optional(*plain * *factor) : std::nullopt;
  }

  bool reads(const RawTensor& array) const { return detail::reads(adjoint_of, array); }

 private:
  /// Applies `inner` between the weights of the spaces on its two sides.
  template <class Inner, class In, class Out, class T, class S, class Exec>
  void between(const Inner& inner, Weigh before, const In& in, Weigh after, const Out& out,
               const T& alpha, Tensor<S, Exec> x, const T& beta, const Tensor<T, Exec>& y) const {
    const double ratio = structure_of(range)->flat.constant / structure_of(domain)->flat.constant;
    const T scale = convert<T>(ratio * convert<wide_t<T>>(alpha));
    if (const auto& weights = structure_of(in)->flat; !weights.is_constant()) {
      const auto weighted = in.empty().tensor();
      weigh<typename In::value_type, Exec>(before, weights, x, weighted);
      x = weighted;
    }
    const auto& weights = structure_of(out)->flat;
    if (weights.is_constant()) return inner.multiply(scale, x, beta, y);
    const auto product = beta == T(0) ? y : out.empty().tensor();
    inner.multiply(scale, x, T(0), product);
    weigh<T, Exec>(after, weights, product, product);
    combine<T, Exec>("adjoint", T(1), product, beta, y, y);
  }
};

}  // namespace detail
}  // namespace tenspace
