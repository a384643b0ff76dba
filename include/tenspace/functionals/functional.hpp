#pragma once

// A functional is a definition behind one checked interface. A definition has a `space`, and any of
//
//   value(x)   prox(step, x, out)   gradient(x, out)   conjugate()   strong_convexity()
//   reads(array)
//
// where `out` is `x` itself or apart from it. A pointwise one also has a `locality` and
// `local<N>(step)`; see local.hpp. If that is entrywise, it needs no `prox` of its own.

#include <tenspace/functionals/local.hpp>
#include <tenspace/operators/linear_operator.hpp>

namespace tenspace {

template <class Definition>
class Functional;

namespace detail {

// These three are in derived.hpp.

template <class F>
struct Translated;

template <class F>
struct Rescaled;

template <class F>
struct MoreauConjugate;

template <class Definition>
Functional<Definition> functional(Definition definition) {
  return Functional<Definition>(std::move(definition));
}

}  // namespace detail

/// A convex, real-valued function on a space; name it with `auto`. Its gradient, proximal and
/// conjugate all refer to that space's own inner product. Arguments and outputs may overlap.
template <class Definition>
class Functional {
 public:
  using space_type = decltype(Definition::space);
  using element_type = typename space_type::element_type;
  using real_type = real_t<typename space_type::value_type>;
  static_assert(Floating<real_type>, "tenspace: a functional needs a floating space");

  explicit Functional(Definition definition) : definition_(std::move(definition)) {}

  const space_type& space() const { return definition_.space; }

  template <Expression X>
  real_type operator()(const X& x) const {
    static_assert(
        requires(const element_type& e) { definition_.value(e); },
        "tenspace: the value of this functional is not known, only its proximal");
    return static_cast<real_type>(definition_.value(detail::argument_in("functional", space(), x)));
  }

  /// `out` = argmin over z of f(z) + ‖z - x‖² / (2 step).
  template <Expression X>
  void prox(double step, const X& x, const element_type& out) const {
    detail::require_positive("prox", "the step", step);
    const element_type input = input_for("prox", x, out);
    if constexpr (experimental::locality_of<Definition> == experimental::Locality::entrywise) {
      const auto local = definition_.template local<0>(step);
      detail::store("prox", detail::pointwise("prox", local.rule, input.tensor(), local.data),
                    out.tensor());
    } else {
      definition_.prox(step, input, out);
    }
  }

  template <Expression X>
  element_type prox(double step, const X& x) const {
    const element_type out = space().empty();
    prox(step, x, out);
    return out;
  }

  template <Expression X>
  void gradient(const X& x, const element_type& out) const {
    static_assert(
        requires { definition_.gradient(out, out); }, "tenspace: this functional has no gradient");
    definition_.gradient(input_for("gradient", x, out), out);
  }

  template <Expression X>
  element_type gradient(const X& x) const {
    const element_type out = space().empty();
    gradient(x, out);
    return out;
  }

  /// f*(y) = sup over x of Re⟨x, y⟩ - f(x).
  auto conjugate() const {
    if constexpr (requires { definition_.conjugate(); }) {
      return definition_.conjugate();
    } else {
      return detail::functional(detail::MoreauConjugate<Functional>{{space(), *this}});
    }
  }

  /// x ↦ f(x - shift). An Element is shared, not copied.
  template <Expression X>
  auto translated(const X& shift) const {
    return detail::functional(detail::Translated<Functional>{
        {{space(), *this}, detail::argument_in("translated", space(), shift)}});
  }

  /// The largest γ known for which f - γ‖·‖²/2 is still convex.
  double strong_convexity() const {
    if constexpr (requires { definition_.strong_convexity(); }) {
      return definition_.strong_convexity();
    } else {
      return 0;
    }
  }

  /// x ↦ factor f(x), for a factor above 0.
  friend auto operator*(double factor, const Functional& f) {
    detail::require_positive("scaling a functional", "the factor", factor);
    return detail::functional(detail::Rescaled<Functional>{{f.space(), f}, factor, 1});
  }

  friend auto operator*(const Functional& f, double factor) { return factor * f; }

 private:
  friend const Definition& definition_of(const Functional& f) { return f.definition_; }

  template <class X>
  element_type input_for(const char* call, const X& x, const element_type& out) const {
    detail::require_same_space(call, space(), out.space());
    const auto target = out.tensor();
    if (detail::reads(definition_, raw_of(target))) {
      throw ValueError(std::string(call) + ": the output shares memory with the functional's data");
    }
    const element_type input = detail::argument_in(call, space(), x);
    const auto source = input.tensor();
    const bool is_safe =
        detail::same_entries(raw_of(source), raw_of(target)) || !shares_memory(source, target);
    return is_safe ? input : input.copy();
  }

  Definition definition_;
};

/// What solvers ask of a functional.
template <class F>
concept Proximable = requires(const F& f, const typename F::element_type& x) {
  f.space();
  f.prox(1.0, x, x);
  f.strong_convexity();
};

}  // namespace tenspace
