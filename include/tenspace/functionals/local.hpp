#pragma once

// How a pointwise proximal, or a gradient that reads only nearby points, offers itself to a
// solver's kernel.

#include <tenspace/array/components.hpp>

namespace tenspace::experimental {

enum class Locality {
  none,
  per_point,  ///< couples only the components that a power space has at one point
  entrywise,
};

template <class Definition>
inline constexpr Locality locality_of = Locality::none;

template <class Definition>
  requires requires { Definition::locality; }
inline constexpr Locality locality_of<Definition> = Definition::locality;

/// What `local<N>(step)` returns: the proximal at a point is `rule(v, data at that point)`, where
/// `v` is a Vector of `N` components, or for `N` = 0 one entry. `data` is an expression, and the
/// same for every step.
template <class Rule, class Data>
struct LocalProx {
  Rule rule;
  Data data;
};

template <class Rule, class Data>
LocalProx<Rule, Data> local_prox(const Rule& rule, const Data& data) {
  return {rule, data};
}

struct NoData {};

template <class Rule>
auto local_prox(const Rule& rule) {
  return local_prox(rule, detail::constant(NoData{}));
}

/// Whether `local` is right for this definition's space, which only its run-time weights can tell.
template <class Definition>
bool is_local(const Definition& definition) {
  if constexpr (requires { definition.is_local(); }) {
    return definition.is_local();
  } else {
    return locality_of<Definition> != Locality::none;
  }
}

template <class F>
using definition_t = std::decay_t<decltype(definition_of(std::declval<const F&>()))>;

/// The locality of a functional.
template <class F>
inline constexpr Locality locality = Locality::none;

template <class F>
  requires requires { typename definition_t<F>; }
inline constexpr Locality locality<F> = locality_of<definition_t<F>>;

/// If the gradient of `f` at the expression `x` is an expression too, returns `visitor` of that,
/// and else false. On a power space, the values of both may be Vectors.
template <class F, Expression X, class Visitor>
bool visit_gradient([[maybe_unused]] const F& f, [[maybe_unused]] const X& x,
                    [[maybe_unused]] const Visitor& visitor) {
  if constexpr (requires { definition_of(f).visit_gradient(x, visitor); }) {
    return definition_of(f).visit_gradient(x, visitor);
  } else {
    return false;
  }
}

}  // namespace tenspace::experimental
