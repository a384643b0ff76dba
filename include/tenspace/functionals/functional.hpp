#pragma once

// A functional is a definition behind one checked interface. A definition has a `space`, and any of
//
//   value(x)   prox(step, x, out)   gradient(x, out)
//   conjugate(), or else conjugate_value, conjugate_prox and conjugate_gradient
//   strong_convexity()   lipschitz(norms)   has_prox()   reads(array)
//   visit_gradient(x, visitor)   see local.hpp
//
// where `out` is `x` itself or apart from it. A pointwise one also has a `locality` and
// `local<N>(step)`; see local.hpp. If that is entrywise, it needs no `prox` of its own.

#include <tenspace/functionals/local.hpp>
#include <tenspace/operators/operator.hpp>

namespace tenspace {

template <class Definition>
class Functional;

namespace detail {

// These are in derived.hpp and conjugate.hpp.

template <class F>
struct Translated;

template <class F>
struct Tilted;

template <class F>
struct Rescaled;

template <class F>
struct Raised;

template <class F>
struct PlusQuadratic;

template <class F>
struct Conjugate;

template <class Definition>
Functional<Definition> functional(Definition definition) {
  return Functional<Definition>(std::move(definition));
}

/// Whether a Lipschitz constant may come from the power method, or only from formulas.
enum class Norms { known, estimated };

/// 0 inside a set and infinity outside, from how far outside a point is. NaN stays.
TENSPACE_INLINE double indicator(double excess) {
  return excess <= 0 ? 0 : excess * math::infinity<double>;
}

/// The relative error that an indicator allows, so that it accepts its own projection.
template <class T>
inline constexpr double slack = 16 * math::epsilon<real_t<T>>;

/// Σ w values. Compiled once.
template <class Real, class Exec>
double integral(const Structure<Real, Exec>& space, const Tensor<Real, Exec>& values);

}  // namespace detail

/// A real-valued function on a space. Name it with `auto`, or as an `AnyFunctional`. Its gradient,
/// proximal and conjugate all refer to that space's own inner product, and throw ValueError where
/// there is no formula. Arguments and outputs may overlap.
template <class Definition>
class Functional {
 public:
  using space_type = decltype(Definition::space);
  using element_type = typename space_type::element_type;
  using real_type = real_t<typename space_type::value_type>;
  static_assert(Floating<real_type>, "tenspace: a functional needs a floating space");

  explicit Functional(Definition definition) : definition_(std::move(definition)) {}

  /// The space that it is defined on.
  const space_type& space() const { return definition_.space; }

  /// f(x), which may be infinite. Waits for it.
  template <Expression X>
  real_type operator()(const X& x) const {
    return static_cast<real_type>(wide_value(*this, detail::argument_in("functional", space(), x)));
  }

  /// Whether `prox` has a formula.
  bool has_prox() const {
    if constexpr (requires { definition_.has_prox(); }) {
      return definition_.has_prox();
    } else {
      return is_entrywise || has_own_prox;
    }
  }

  /// `out` = argmin over z of f(z) + ‖z - x‖² / (2 step).
  template <Expression X>
  void prox(double step, const X& x, const element_type& out) const {
    detail::require_positive("prox", "the step", step);
    if (!has_prox()) detail::refuse("prox", "this functional has no known proximal");
    [[maybe_unused]] const element_type input = input_for("prox", x, out);
    if constexpr (is_entrywise) {
      const auto local = definition_.template local<0>(step);
      detail::store("prox", detail::pointwise("prox", local.rule, input.local(), local.data),
                    out.local());
    } else if constexpr (has_own_prox) {
      definition_.prox(step, input, out);
    }
  }

  /// The same for a `separable_sum`, with one step for each part.
  template <Expression X>
  void prox(const std::vector<double>& steps, const X& x, const element_type& out) const {
    static_assert(
        requires { definition_.prox_of_parts(steps, out, out); },
        "tenspace: only a separable_sum takes a step for each part");
    definition_.prox_of_parts(steps, input_for("prox", x, out), out);
  }

  template <Expression X>
  element_type prox(double step, const X& x) const {
    const element_type out = space().empty();
    prox(step, x, out);
    return out;
  }

  /// `out` = the ∇f(x) with f′(x) d = Re⟨∇f(x), d⟩.
  template <Expression X>
  void gradient([[maybe_unused]] const X& x, [[maybe_unused]] const element_type& out) const {
    if constexpr (requires { definition_.gradient(out, out); }) {
      definition_.gradient(input_for("gradient", x, out), out);
    } else {
      detail::refuse("gradient", "this functional has no known gradient");
    }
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
      return detail::functional(detail::Conjugate<Functional>{{space(), *this}});
    }
  }

  /// x ↦ f(x - shift). An Element is shared, not copied.
  template <Expression X>
  auto translated(const X& shift) const {
    return detail::functional(detail::Translated<Functional>{
        {{{space(), *this}}, detail::argument_in("translated", space(), shift)}});
  }

  /// x ↦ f(x) + Re⟨x, slope⟩. An Element is shared, not copied.
  template <Expression X>
  auto tilted(const X& slope) const {
    return detail::functional(detail::Tilted<Functional>{
        {{{space(), *this}}, detail::argument_in("tilted", space(), slope)}});
  }

  /// x ↦ f(scale x), for a scale other than 0.
  auto rescaled(double scale) const {
    detail::require_positive("rescaled", "the size of the scale", std::abs(scale));
    return detail::functional(detail::Rescaled<Functional>{{space(), *this}, 1, scale});
  }

  /// x ↦ f(x) + factor ‖x‖², for a factor of at least 0. Unlike a sum, it keeps its proximal.
  auto plus_quadratic(double factor) const {
    detail::require_within("plus_quadratic", "the factor", factor, 0, HUGE_VAL);
    return detail::functional(detail::PlusQuadratic<Functional>{{space(), *this}, factor});
  }

  /// The largest γ known for which f - γ‖·‖²/2 is still convex.
  double strong_convexity() const {
    if constexpr (requires { definition_.strong_convexity(); }) {
      return definition_.strong_convexity();
    } else {
      return 0;
    }
  }

  /// A Lipschitz constant of the gradient, if one is known. It takes `operator_norm` of any
  /// operator in the functional.
  std::optional<double> lipschitz() const { return lipschitz_of(*this, detail::Norms::estimated); }

  /// x ↦ factor f(x), for a factor above 0.
  friend auto operator*(double factor, const Functional& f) {
    detail::require_positive("scaling a functional", "the factor", factor);
    return detail::functional(detail::Rescaled<Functional>{{f.space(), f}, factor, 1});
  }

  friend auto operator*(const Functional& f, double factor) { return factor * f; }

  /// x ↦ f(x) + constant, for a finite constant.
  friend auto operator+(const Functional& f, double constant) {
    detail::require_within("adding to a functional", "the constant", constant, -HUGE_VAL, HUGE_VAL);
    return detail::functional(detail::Raised<Functional>{{{f.space(), f}}, constant});
  }

  friend auto operator-(const Functional& f, double constant) { return f + -constant; }

 private:
  static constexpr bool is_entrywise =
      experimental::locality_of<Definition> == experimental::Locality::entrywise;
  static constexpr bool has_own_prox =
      requires(const Definition& own, const element_type& x) { own.prox(1.0, x, x); };

  friend const Definition& definition_of(const Functional& f) { return f.definition_; }

  /// The value before it is rounded to the space's precision.
  friend double wide_value([[maybe_unused]] const Functional& f,
                           [[maybe_unused]] const element_type& x) {
    if constexpr (requires { f.definition_.value(x); }) {
      return f.definition_.value(x);
    } else {
      detail::refuse("functional", "its value is not known");
    }
  }

  friend std::optional<double> lipschitz_of([[maybe_unused]] const Functional& f,
                                            [[maybe_unused]] detail::Norms norms) {
    if constexpr (requires { f.definition_.lipschitz(norms); }) {
      return f.definition_.lipschitz(norms);
    } else {
      return std::nullopt;
    }
  }

  template <class X>
  element_type input_for(const char* call, const X& x, const element_type& out) const {
    detail::require_same_space(call, space(), out.space());
    const auto target = out.local();
    if (detail::overlaps_on_any_rank(call, detail::partition_of(out),
                                     detail::reads(definition_, raw_of(target)))) {
      detail::refuse(call, "the output shares memory with the functional's data");
    }
    const element_type input = detail::argument_in(call, space(), x);
    const auto source = input.local();
    const bool is_safe =
        detail::same_entries(raw_of(source), raw_of(target)) || !shares_memory(source, target);
    return is_safe ? input : input.copy();
  }

  Definition definition_;
};

/// Any `Functional`, an `AnyFunctional` too.
template <class F>
concept Objective = requires(const F& f) {
  typename F::space_type;
  definition_of(f);
};

}  // namespace tenspace
