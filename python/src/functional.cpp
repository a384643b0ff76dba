// Functional: its value, proximal, gradient and calculus, and users' own functionals.

#include <tenspace/functionals/combined.hpp>
#include <tenspace/functionals/user_functional.hpp>

#include "binding.hpp"

namespace tenspace::python {
namespace {

using FunctionalClass = nb::class_<Functional>;

Functional derived(const Functional& f, const detail::FunctionalHandle& node) {
  return {node, formula_of(f.formula, '.', Call::name(), "(...)")};
}

Functional scaled(const Functional& f, double factor) {
  return {detail::multiple_of(f.node, factor), formula_of('(', factor, " * ", f.formula, ')')};
}

Functional raised(const Functional& f, double constant) {
  return {detail::raised_by(f.node, constant), formula_of('(', f.formula, " + ", constant, ')')};
}

void bind_evaluation(FunctionalClass& functional) {
  using Output = const std::optional<Operand>&;
  functional.def_prop_ro("space", &Functional::space, "The space of its arguments.")
      .def_prop_ro(
          "has_prox", [](const Functional& f) { return f.node->has_prox(); },
          "Whether `prox` can be called.")
      .def_prop_ro(
          "strong_convexity", [](const Functional& f) { return f.node->strong_convexity(); },
          "The largest modulus of strong convexity that is known.")
      .def("__repr__", [](const Functional& f) {
        return message("<Functional ", f.formula, "\n  on the ", description_of(f.space()), '>');
      });
  def(
      functional, "__call__",
      [](const Functional& f, const Operand& x) { return f.node->value(x.in(f.space())); }, "x"_a,
      "The value, which may be infinite.");
  def(
      functional, "prox",
      [](const Functional& f, const OneOrMany<double>& step, const Operand& x, Output out) {
        const Element point = x.in(f.space());
        Element result = output_in(f.space(), out);
        std::visit([&](const auto& own) { f.node->apply_prox(own, point.values, result.values); },
                   step);
        return result;
      },
      "step"_a, "x"_a, "out"_a = nb::none(),
      "The z that minimises f(z) + norm(z - x) ** 2 / (2 step). A separable sum takes a step for "
      "each part.");
  def(
      functional, "gradient",
      [](const Functional& f, const Operand& x, Output out) {
        const Element point = x.in(f.space());
        Element result = output_in(f.space(), out);
        f.node->apply_gradient(point.values, result.values);
        return result;
      },
      "x"_a, "out"_a = nb::none(), "The gradient in the space's weighted inner product.");
  def(
      functional, "lipschitz",
      [](const Functional& f) { return f.node->lipschitz(detail::Norms::estimated); },
      "A Lipschitz constant of the gradient, or None.");
}

void bind_calculus(FunctionalClass& functional) {
  def(
      functional, "conjugate",
      [](const Functional& f) {
        return Functional{f.node->conjugate(), formula_of(f.formula, ".conjugate()")};
      },
      "The convex conjugate.");
  def(
      functional, "translated",
      [](const Functional& f, const Operand& shift) {
        return derived(f, detail::translated_by(f.node, shift.in(f.space(), Use::data).values));
      },
      "shift"_a, "x -> f(x - shift). The shift is shared.");
  def(
      functional, "tilted",
      [](const Functional& f, const Operand& slope) {
        return derived(f, detail::tilted_by(f.node, slope.in(f.space(), Use::data).values));
      },
      "slope"_a, "x -> f(x) + Re <x, slope>. The slope is shared.");
  def(
      functional, "rescaled",
      [](const Functional& f, double scale) {
        return derived(f, detail::rescaled_by(f.node, scale));
      },
      "scale"_a, "x -> f(scale x).");
  def(
      functional, "plus_quadratic",
      [](const Functional& f, double factor) {
        return derived(f, detail::with_quadratic(f.node, factor));
      },
      "factor"_a, "x -> f(x) + factor norm(x) ** 2.");

  const nb::is_operator binary;
  def(
      functional, "__add__",
      [](const Functional& f, const Functional& g) {
        return Functional{detail::sum_of(f.node, g.node),
                          formula_of('(', f.formula, " + ", g.formula, ')')};
      },
      binary);
  for (const char* const name : {"__add__", "__radd__"})
    def(
        functional, name, [](const Functional& f, double constant) { return raised(f, constant); },
        binary);
  def(
      functional, "__sub__",
      [](const Functional& f, double constant) { return raised(f, -constant); }, binary);
  for (const char* const name : {"__mul__", "__rmul__"})
    def(
        functional, name, [](const Functional& f, double factor) { return scaled(f, factor); },
        binary);
  def(
      functional, "__truediv__",
      [](const Functional& f, double divisor) { return scaled(f, reciprocal_of(divisor).real()); },
      binary);
  def(
      functional, "__matmul__",
      [](const Functional& f, const Operator& A) {
        return Functional{detail::composition_of(f.node, A.node),
                          formula_of('(', f.formula, " @ ", A.formula, ')')};
      },
      binary, "The composition x -> f(A(x)).");
}

using Value = std::optional<Callback<double(Element)>>;

Functional custom_on(const Space& X, const Value& value,
                     const std::optional<Callback<Operand(Element)>>& partials,
                     const std::optional<Callback<Operand(double, Element)>>& prox,
                     const Value& conjugate_value, std::optional<double> lipschitz,
                     double convexity) {
  return dispatch(X, [&]<class T, class Exec>(const TensorSpace<T, Exec>& U) {
    using Point = const ts::Element<T, Exec>&;
    const auto value_by = [](const Function& f) {
      return [f](Point x) { return number_from<double>(f, lent(detail::erased(x))); };
    };
    FunctionalParts<T, Exec> parts{.lipschitz = lipschitz, .strong_convexity = convexity};
    if (value) parts.value = value_by(*value);
    if (conjugate_value) parts.conjugate_value = value_by(*conjugate_value);
    if (partials) {
      parts.partial_derivatives = [f = *partials](Point x, Point out) {
        store_result(detail::erased(out), f, lent(detail::erased(x)));
      };
    }
    if (prox) {
      parts.prox = [f = *prox](double step, Point x, Point out) {
        store_result(detail::erased(out), f, step, lent(detail::erased(x)));
      };
    }
    return custom_functional(U, parts);
  });
}

}  // namespace

void bind_functional(nb::module_& m) {
  FunctionalClass functional(
      m, "Functional",
      "A real-valued function on a space, with its proximal, gradient and conjugate.",
      nb::dynamic_attr());
  def_immutable(functional);
  bind_evaluation(functional);
  bind_calculus(functional);
  def_in_python(
      functional, "to_odl", "tenspace._to_odl", "functional_to_odl",
      "def to_odl(self, impl: str | None = None, *, space: typing.Any = None) -> typing.Any",
      "An ODL functional on `space.to_odl(impl)`, or on the equal ODL space that is given.");
  def_in_python(functional, "to_torch", "tenspace._torch", "FunctionalModule",
                "def to_torch(self) -> typing.Any",
                "A torch.nn.Module that gives a value for each item of a batch.");

  def(
      m, "custom_functional",
      [](const Space& X, const Value& value,
         const std::optional<Callback<Operand(Element)>>& partials,
         const std::optional<Callback<Operand(double, Element)>>& prox,
         const Value& conjugate_value, std::optional<double> lipschitz, double convexity) {
        Functional f = custom_on(X, value, partials, prox, conjugate_value, lipschitz, convexity);
        f.unclaimed = given_among(value, partials, prox, conjugate_value);
        return f;
      },
      "space"_a, nb::kw_only(), "value"_a = nb::none(), "partial_derivatives"_a = nb::none(),
      "prox"_a = nb::none(), "conjugate_value"_a = nb::none(), "lipschitz"_a = nb::none(),
      "strong_convexity"_a = 0,
      "A functional from your functions, of which any may be left out.\n\n"
      "`prox(step, x)` is in the space's own norm. The library divides `partial_derivatives(x)` by "
      "the weights.");
  def(
      m, "check_derivative",
      [](const Functional& f, const Operand& x, int trials, std::optional<double> tolerance,
         std::uint64_t seed) {
        return dispatch(f.space(), [&]<class T, class Exec>(const TensorSpace<T, Exec>& U) {
          return check_derivative(AnyFunctional<T, Exec>(f.node), x.in(U),
                                  {trials, tolerance, seed});
        });
      },
      "f"_a, "x"_a, nb::kw_only(), "trials"_a = 3, "tolerance"_a = nb::none(), "seed"_a = 0,
      "Whether a functional's gradient agrees with central differences around x.");
}

}  // namespace tenspace::python
