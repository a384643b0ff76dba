// The functions that make the library's functionals.

#include <tenspace/functionals/functionals.hpp>

#include "binding.hpp"

namespace tenspace::python {
namespace {

/// Binds `make(space, number)`.
template <class Make, class Argument>
void def_with_number(nb::module_& m, const char* name, const Argument& argument, const char* doc,
                     const Make& make) {
  def(
      m, name,
      [make](const Space& X, double number) {
        return dispatch(X, [&](const auto& U) { return make(U, number); });
      },
      "space"_a, argument, doc);
}

/// Returns `f` of a number as it is, or of anything else as an element of `U`.
template <class Typed, class F>
auto with_datum(const Operand& datum, const Typed& U, const F& f) {
  if (!datum.number()) return f(datum.in(U, Use::data));
  return f(coefficient_for(entry_type<double>, *datum.number()).real());
}

void bind_norms(nb::module_& m) {
  const auto def_plain = [&](const char* name, const char* doc, auto make) {
    def(m, name, [make](const Space& X) { return dispatch(X, make); }, "space"_a, doc);
  };
  def_plain("zero_functional", "x -> 0.", [](const auto& U) { return zero_functional(U); });
  def_plain("l1", "The integral of abs(x).", [](const auto& U) { return l1(U); });
  def_plain("l2", "The norm of the space.", [](const auto& U) { return l2(U); });
  def_plain("l2_squared", "The square of the norm, with no factor 1/2.",
            [](const auto& U) { return l2_squared(U); });
  def_plain("linf", "The largest abs(x).", [](const auto& U) { return linf(U); });
  def(
      m, "group_l1",
      [](const Space& X, double exponent, int axes) {
        return dispatch(X, [&](const auto& V) { return group_l1(V, {exponent, axes}); });
      },
      "space"_a, nb::kw_only(), "exponent"_a = 2, "component_axes"_a = 1,
      "The integral of the pointwise norm on a power space. Of a gradient, it is the total "
      "variation.");
  def_with_number(m, "huber", "gamma"_a,
                  "The integral of the Huber function, which is quadratic up to gamma.",
                  [](const auto& U, double gamma) { return huber(U, gamma); });
  def_with_number(m, "group_huber", "gamma"_a, "`huber` of the pointwise norm on a power space.",
                  [](const auto& V, double gamma) { return group_huber(V, gamma); });
  def_with_number(
      m, "nuclear_norm", "exponent"_a = 1,
      "The integral of a Schatten norm (1, 2 or inf) of the matrices of `power_space(X, (n, m))`.",
      [](const auto& V, double exponent) { return nuclear_norm(V, {exponent}); });
}

void bind_balls(nb::module_& m) {
  const auto radius = "radius"_a = 1;
  def_with_number(m, "l1_ball", radius, "The indicator of l1(x) <= radius.",
                  [](const auto& U, double r) { return l1_ball(U, r); });
  def_with_number(m, "l2_ball", radius, "The indicator of l2(x) <= radius.",
                  [](const auto& U, double r) { return l2_ball(U, r); });
  def_with_number(m, "linf_ball", radius, "The indicator of linf(x) <= radius.",
                  [](const auto& U, double r) { return linf_ball(U, r); });
  def_with_number(m, "frobenius_ball", radius,
                  "The indicator of a bound on the Frobenius norm at every point.",
                  [](const auto& V, double r) { return frobenius_ball(V, r); });
  def_with_number(m, "spectral_ball", radius,
                  "The indicator of a bound on the spectral norm at every point.",
                  [](const auto& V, double r) { return spectral_ball(V, r); });
  def_with_number(m, "nuclear_ball", radius,
                  "The indicator of a bound on the nuclear norm at every point.",
                  [](const auto& V, double r) { return nuclear_ball(V, r); });
}

void bind_constraints(nb::module_& m) {
  def(
      m, "box",
      [](const Space& X, const Operand& lower, const Operand& upper) {
        return dispatch_real(X, [&](const auto& U) {
          return with_datum(lower, U, [&](const auto& low) {
            return with_datum(upper, U, [&](const auto& high) { return box(U, low, high); });
          });
        });
      },
      "space"_a, "lower"_a, "upper"_a,
      "The indicator of lower <= x <= upper, for numbers or arrays, which are shared.");
  def(
      m, "nonnegativity",
      [](const Space& X) {
        return dispatch_real(X, [](const auto& U) { return nonnegativity(U); });
      },
      "space"_a, "The indicator of x >= 0.");
  def(
      m, "simplex",
      [](const Space& X, double sum) {
        return dispatch_real(X, [&](const auto& U) { return simplex(U, sum); });
      },
      "space"_a, "sum"_a = 1, "The indicator of x >= 0 with this unweighted sum.");
  def(
      m, "sum_constraint",
      [](const Space& X, double sum) {
        return dispatch_real(X, [&](const auto& U) { return sum_constraint(U, sum); });
      },
      "space"_a, "sum"_a = 1, "The indicator of the x with this unweighted sum.");
  def(
      m, "quadratic_epigraph",
      [](const Space& X, double curvature, std::optional<double> radius) {
        return dispatch_real(X, [&](const auto& V) {
          return quadratic_epigraph(V, curvature, {radius.value_or(HUGE_VAL)});
        });
      },
      "space"_a, "curvature"_a, nb::kw_only(), "radius"_a = nb::none(),
      "The indicator of t >= curvature abs(x) ** 2 / 2 at each point of a power space whose last "
      "part is t.");
  def(
      m, "piecewise_linear_epigraph",
      [](const Space& X, const Operand& slopes, const Operand& offsets,
         const std::optional<Operand>& pieces, int max_steps) {
        return dispatch_real(X, [&]<class T, class Exec>(const TensorSpace<T, Exec>& V) {
          PiecewiseLinearEpigraphOptions<Exec> options{.max_steps = max_steps};
          if (pieces) options.pieces = pieces->indices_like(V);
          return piecewise_linear_epigraph(V, slopes.tensor_like(V), offsets.tensor_like(V),
                                           options);
        });
      },
      "space"_a, "slopes"_a, "offsets"_a, nb::kw_only(), "pieces"_a = nb::none(),
      "max_steps"_a = 100,
      "The indicator of t >= slopes[k] . x - offsets[..., k] for all k, at each point of a power "
      "space whose last part is t.");
}

void bind_entropies(nb::module_& m) {
  def(
      m, "kullback_leibler",
      [](const Space& X, const Operand& data) {
        return dispatch_real(X, [&](const auto& U) {
          return with_datum(data, U, [&](const auto& g) { return kullback_leibler(U, g); });
        });
      },
      "space"_a, "data"_a = 1,
      "The integral of x - g + g log(g / x): the data term for Poisson counts g.");
  def(
      m, "kl_cross_entropy",
      [](const Space& X, const Operand& data) {
        return dispatch_real(X, [&](const auto& U) {
          return with_datum(data, U, [&](const auto& g) { return kl_cross_entropy(U, g); });
        });
      },
      "space"_a, "data"_a = 1, "The integral of g - x + x log(x / g).");
}

}  // namespace

void bind_functionals(nb::module_& m) {
  bind_norms(m);
  bind_balls(m);
  bind_constraints(m);
  bind_entropies(m);
  def(
      m, "separable_sum",
      [](const std::vector<Functional>& parts, const std::optional<Space>& product) {
        std::vector<Space> spaces;
        std::vector<detail::FunctionalHandle> nodes;
        for (const Functional& f : parts) {
          spaces.push_back(f.space());
          nodes.push_back(f.node);
        }
        return Functional{
            detail::separable_on((product ? *product : product_of(spaces)).handle, nodes)};
      },
      "parts"_a, nb::kw_only(), "space"_a = nb::none(),
      "x -> the sum of f_j(x_j), by default on the unweighted product of their spaces.");
  def(
      m, "quadratic_form",
      [](const Operator& A) { return Functional{detail::quadratic_form_of(A.node)}; }, "op"_a,
      "x -> Re <x, A x>, for a positive A.");
}

}  // namespace tenspace::python
