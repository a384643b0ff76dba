// The functions that make nonlinear operators of each entry, or of each point's vector.

#include <tenspace/operators/complex_parts.hpp>
#include <tenspace/operators/entrywise.hpp>
#include <tenspace/operators/pointwise.hpp>

#include "binding.hpp"

namespace tenspace::python {
namespace {

using Maker = Operator (*)(const Space&);

template <const auto& Analytic>
Operator operator_of_function(const Space& X) {
  return dispatch(X, [](const auto& U) { return entrywise_operator(U, Analytic); });
}

// Only the usual ones, since nvcc takes 20 seconds for the kernels of each.
Operator operator_named(const Space& X, const std::string& name) {
#define TENSPACE_NAMED(f) {#f, operator_of_function<ts::f>}
  static const std::map<std::string, Maker> makers{
      TENSPACE_NAMED(square), TENSPACE_NAMED(reciprocal), TENSPACE_NAMED(sqrt),
      TENSPACE_NAMED(exp),    TENSPACE_NAMED(expm1),      TENSPACE_NAMED(log),
      TENSPACE_NAMED(log1p),  TENSPACE_NAMED(sin),        TENSPACE_NAMED(cos),
      TENSPACE_NAMED(tanh)};
#undef TENSPACE_NAMED
  if (const auto found = makers.find(name); found != makers.end())
    return {found->second(X).node, name};
  std::vector<std::string> names;
  for (const auto& known : makers) names.push_back(known.first);
  throw ValueError(message("entrywise_operator: '", name, "' is none of ", detail::joined(names),
                           "; give a function and its derivative instead"));
}

}  // namespace

void bind_entrywise(nb::module_& m) {
  using Map = Callback<Operand(Element)>;
  def(
      m, "entrywise_operator",
      [](const Space& X, const std::string& name) { return operator_named(X, name); }, "space"_a,
      "function"_a,
      "x -> function(x), for 'square', 'reciprocal', 'sqrt', 'exp', 'expm1', 'log', 'log1p', "
      "'sin', 'cos' or 'tanh'.");
  def(
      m, "entrywise_operator",
      [](const Space& X, const Map& function, const Map& derivative) {
        detail::OperatorFunctions functions{map_by(function, X, X)};
        functions.derivative = [derivative](const ErasedElement& x) {
          const ErasedElement factors = ErasedElement::empty(x.space);
          store_result(factors, derivative, lent(x));
          return detail::multiplication_by(x.space, factors.values);
        };
        return Operator{detail::operator_from(X.handle, X.handle, functions),
                        Call::name(),
                        {function, derivative}};
      },
      "space"_a, "function"_a, "derivative"_a,
      "x -> function(x), for functions of whole arrays that act entry by entry, such as "
      "`np.cbrt`.");
  def(
      m, "power_operator",
      [](const Space& X, double exponent) {
        return dispatch(X, [&](const auto& U) { return power_operator(U, exponent); });
      },
      "space"_a, "exponent"_a, "x -> x ** exponent.");
  def(
      m, "modulus",
      [](const Space& X) { return dispatch(X, [](const auto& U) { return modulus(U); }); },
      "space"_a, "x -> abs(x). At 0 its derivative is taken as 0.");
  def(
      m, "pointwise_norm",
      [](const Space& X, std::optional<double> exponent, const Numbers& weights) {
        return dispatch(
            X, [&](const auto& V) { return pointwise_norm(V, {exponent, listed(weights)}); });
      },
      "space"_a, nb::kw_only(), "exponent"_a = nb::none(), "weights"_a = nb::none(),
      "v -> the weighted norm of its components at each point.");
}

}  // namespace tenspace::python
