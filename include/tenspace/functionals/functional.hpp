#pragma once

#include <optional>
#include <vector>

#include <tenspace/functionals/detail/functional_node.hpp>

namespace tenspace {

/// A real-valued function on a space, as an immutable handle that is cheap to copy. Its gradient,
/// proximal operator and convex conjugate all refer to that space's own inner product, and throw
/// ValueError where there is no formula. Arguments and outputs may overlap.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class AnyFunctional {
  static_assert(Floating<T>, "tenspace: a functional needs a floating space");

 public:
  using space_type = TensorSpace<T, Exec>;
  using element_type = Element<T, Exec>;
  using real_type = real_t<T>;

  /// No functional yet, for a member that is assigned later. Using it throws ValueError.
  AnyFunctional() = default;

  explicit AnyFunctional(detail::FunctionalHandle handle) : node_(std::move(handle)) {}

  // No move operations: a moved-from handle would be null.
  AnyFunctional(const AnyFunctional&) = default;
  AnyFunctional& operator=(const AnyFunctional&) & = default;
  ~AnyFunctional() = default;

  /// The domain of the functional.
  const space_type& space() const { return detail::typed<T, Exec>(*node()->space); }

  /// The value f(x), which may be infinite. Synchronises with the device.
  template <Expression X>
  real_type operator()(const X& x) const {
    return static_cast<real_type>(node()->value({node()->space, entries_of("functional", x)}));
  }

  /// Whether the proximal operator is available, so that `prox` can be called.
  bool has_prox() const { return node()->has_prox(); }

  /// Applies the proximal operator: `out` = argmin over z of f(z) + ‖z - x‖² / (2 step).
  template <Expression X>
  void prox(double step, const X& x, const element_type& out) const {
    node()->apply_prox(step, entries_of("prox", x), entries_of("prox", out));
  }

  /// Applies the proximal operator of a `separable_sum`, with one step size for each part.
  template <Expression X>
  void prox(const std::vector<double>& steps, const X& x, const element_type& out) const {
    node()->apply_prox(steps, entries_of("prox", x), entries_of("prox", out));
  }

  /// Returns the proximal point argmin over z of f(z) + ‖z - x‖² / (2 step) as a new element.
  template <Expression X>
  element_type prox(double step, const X& x) const {
    const element_type out = space().empty();
    prox(step, x, out);
    return out;
  }

  /// Sets `out` to the gradient ∇f(x), which is defined by f′(x) d = Re⟨∇f(x), d⟩.
  template <Expression X>
  void gradient(const X& x, const element_type& out) const {
    node()->apply_gradient(entries_of("gradient", x), entries_of("gradient", out));
  }

  /// Returns the gradient ∇f(x) as a new element.
  template <Expression X>
  element_type gradient(const X& x) const {
    const element_type out = space().empty();
    gradient(x, out);
    return out;
  }

  /// The convex (Fenchel) conjugate f*(y) = sup over x of Re⟨x, y⟩ - f(x).
  AnyFunctional conjugate() const { return AnyFunctional(node()->conjugate()); }

  /// The translation x ↦ f(x - shift). An Element is shared, not copied.
  template <Expression X>
  AnyFunctional translated(const X& shift) const {
    return AnyFunctional(detail::translated_by(node(), entries_of("translated", shift)));
  }

  /// The linear perturbation x ↦ f(x) + Re⟨x, slope⟩. An Element is shared, not copied.
  template <Expression X>
  AnyFunctional tilted(const X& slope) const {
    return AnyFunctional(detail::tilted_by(node(), entries_of("tilted", slope)));
  }

  /// x ↦ f(scale x), for a scale other than 0.
  AnyFunctional rescaled(double scale) const {
    return AnyFunctional(detail::rescaled_by(node(), scale));
  }

  /// x ↦ f(x) + factor ‖x‖², for a factor of at least 0. It has a proximal operator whenever f has.
  AnyFunctional plus_quadratic(double factor) const {
    return AnyFunctional(detail::with_quadratic(node(), factor));
  }

  /// The strong convexity modulus: the largest γ known for which f - γ‖·‖²/2 is still convex.
  double strong_convexity() const { return node()->strong_convexity(); }

  /// A Lipschitz constant of the gradient, if one is known. It takes `operator_norm` of any
  /// operator in the functional.
  std::optional<double> lipschitz() const { return node()->lipschitz(detail::Norms::estimated); }

  /// x ↦ factor f(x), for a factor of at least 0. With 0 it is the zero functional.
  friend AnyFunctional operator*(double factor, const AnyFunctional& f) {
    return AnyFunctional(detail::multiple_of(f.node(), factor));
  }
  friend AnyFunctional operator*(const AnyFunctional& f, double factor) { return factor * f; }

  /// x ↦ f(x) + constant, for a finite constant.
  friend AnyFunctional operator+(const AnyFunctional& f, double constant) {
    return AnyFunctional(detail::raised_by(f.node(), constant));
  }
  friend AnyFunctional operator-(const AnyFunctional& f, double constant) { return f + -constant; }

 private:
  friend const detail::FunctionalHandle& handle_of(const AnyFunctional& f) { return f.node(); }

  template <class X>
  detail::RawTensor entries_of(const char* call, const X& x) const {
    return raw_of(detail::argument_in(call, space(), x).local());
  }

  const detail::FunctionalHandle& node() const {
    if (!node_)
      detail::refuse("functional", "it was default-constructed; assign one before using it");
    return node_;
  }

  detail::FunctionalHandle node_;
};

/// A short alias of `AnyFunctional`, used in signatures.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
using Functional = AnyFunctional<T, Exec>;

/// Satisfied by a `Functional` of any entry type and execution space.
template <class F>
concept Objective = requires(const F& f) {
  typename F::space_type;
  handle_of(f);
};

}  // namespace tenspace
