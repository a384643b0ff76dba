// Operator: applying one, its algebra and its checks.

#include <tenspace/operators/algebra.hpp>
#include <tenspace/operators/checks.hpp>
#include <tenspace/operators/operator_norm.hpp>

#include "binding.hpp"

namespace tenspace::python {
namespace {

using OperatorClass = nb::class_<Operator>;

Element applied(const Operator& A, const Operand& x, const std::optional<Operand>& out = {},
                std::complex<double> alpha = 1, std::complex<double> beta = 0) {
  if (beta != 0.0 && !out) detail::refuse(Call::name(), "beta needs an out");
  const Element argument = x.in(A.domain());
  Element y = output_in(A.range(), out);
  A.node->apply(coefficient_for(y.type, alpha), argument.values, coefficient_for(y.type, beta),
                y.values);
  return y;
}

Operator multiple_of(const Operator& A, std::complex<double> factor) {
  const auto scaling = detail::scaling_by(A.node->range, coefficient_for(A.range()->type, factor));
  return {detail::composition_of(scaling, A.node),
          factor.imag() == 0 ? formula_of('(', factor.real(), " * ", A.formula, ')')
                             : formula_of('(', factor, " * ", A.formula, ')')};
}

Operator shifted(const Operator& A, const Operand& shift, double sign) {
  if (shift.number() == 0.0) return A;  // with which Python's `sum` starts
  return {
      detail::composition_of(detail::translation_by(shift.in(A.range(), Use::data), sign), A.node),
      formula_of('(', A.formula, sign > 0 ? " + v)" : " - v)")};
}

/// Returns `f(A)` for the typed operator. Its two spaces have one precision and one device.
template <class F>
CheckResult with_typed(const Operator& A, const F& f) {
  return dispatch(A.domain(), [&]<class T, class Exec>(const TensorSpace<T, Exec>& /*domain*/) {
    using Real = real_t<T>;
    return A.range()->is_complex() ? f(AnyOperator<T, Exec, complex<Real>>(A.node))
                                   : f(AnyOperator<T, Exec, Real>(A.node));
  });
}

void bind_members(OperatorClass& op) {
  op.def_prop_ro("domain", &Operator::domain, "The space of its arguments.")
      .def_prop_ro("range", &Operator::range, "The space of its values.")
      .def_prop_ro(
          "is_linear", [](const Operator& A) { return A.node->is_linear(); },
          "Whether it is linear over the real numbers.")
      .def_prop_ro(
          "is_affine", [](const Operator& A) { return A.node->is_affine(); },
          "Whether it is known to be linear up to a constant.")
      .def_prop_ro(
          "H", [](nb::handle A) { return nb::typed<nb::object, Operator>(A.attr("adjoint")()); },
          "`adjoint()`.")
      .def("__repr__", [](const Operator& A) {
        const char* const kind = A.node->is_linear()   ? "linear"
                                 : A.node->is_affine() ? "affine"
                                                       : "nonlinear";
        return message('<', kind, " Operator ", A.formula, "\n  from the ",
                       description_of(A.domain()), "\n  to the ", description_of(A.range()), '>');
      });
  def(
      op, "__call__",
      [](const Operator& A, const Operand& x, const std::optional<Operand>& out,
         std::complex<double> alpha,
         std::complex<double> beta) { return applied(A, x, out, alpha, beta); },
      "x"_a, "out"_a = nb::none(), nb::kw_only(), "alpha"_a = 1, "beta"_a = 0,
      "alpha A(x) + beta out, in `out` or in a new element. `out` may overlap x.");
  def(
      op, "adjoint",
      [](const Operator& A) {
        return Operator{detail::adjoint_of(A.node), formula_of(A.formula, ".H")};
      },
      "The adjoint in the weighted inner products of the two spaces.");
  def(
      op, "conj_transpose",
      [](const Operator& A) {
        return Operator{detail::conj_transpose_of(A.node),
                        formula_of(A.formula, ".conj_transpose()")};
      },
      "The conjugate transpose of its matrix. Unlike the adjoint, it ignores the weights.");
  def(
      op, "inverse",
      [](const Operator& A) {
        return Operator{detail::inverse_of(A.node), formula_of(A.formula, ".inverse()")};
      },
      "The inverse. Raises ValueError where it has no closed form.");
  def(
      op, "derivative",
      [](const Operator& A, const Operand& x) {
        const ErasedElement point = x.in(A.domain());
        return Operator{A.node->derivative(&point), formula_of(A.formula, ".derivative(x)")};
      },
      "x"_a, "The derivative at x, a linear operator.");
  def(
      op, "known_norm",
      [](const Operator& A) { return A.node->is_linear() ? A.node->known_norm() : std::nullopt; },
      "The operator norm if it has a closed form, and else None.");
}

void bind_algebra(OperatorClass& op) {
  const nb::is_operator binary;
  def(
      op, "__mul__",
      [](const Operator& A, const std::variant<std::complex<double>, Operator>& factor) {
        if (factor.index() == 1) refuse_type("compose with @, or multiply with entrywise_product");
        if (!A.node->is_linear()) refuse_type("write c * A, or A @ scaling(A.domain, c)");
        return multiple_of(A, std::get<0>(factor));
      },
      binary);
  def(
      op, "__matmul__",
      [](const Operator& A, const Operator& B) {
        return Operator{detail::composition_of(A.node, B.node),
                        formula_of('(', A.formula, " @ ", B.formula, ')')};
      },
      binary, "The composition.");
  def(
      op, "__matmul__", [](const Operator& A, const Operand& x) { return applied(A, x); }, binary,
      "A(x).");
  def(
      op, "__add__",
      [](const Operator& A, const Operator& B) {
        return Operator{detail::sum_of(A.node, B.node),
                        formula_of('(', A.formula, " + ", B.formula, ')')};
      },
      binary);
  def(
      op, "__sub__",
      [](const Operator& A, const Operator& B) {
        return Operator{detail::sum_of(A.node, multiple_of(B, -1).node),
                        formula_of('(', A.formula, " - ", B.formula, ')')};
      },
      binary);
  def(
      op, "__add__", [](const Operator& A, const Operand& v) { return shifted(A, v, 1); }, binary,
      "x -> A(x) + v.");
  def(op, "__radd__", [](const Operator& A, const Operand& v) { return shifted(A, v, 1); }, binary);
  def(
      op, "__sub__", [](const Operator& A, const Operand& v) { return shifted(A, v, -1); }, binary,
      "x -> A(x) - v.");
  def(
      op, "__rsub__",
      [](const Operator& A, const Operand& v) { return shifted(multiple_of(A, -1), v, 1); },
      binary);
  def(op, "__neg__", [](const Operator& A) { return multiple_of(A, -1); });
  def(
      op, "__truediv__",
      [](const Operator& A, std::complex<double> divisor) {
        return multiple_of(A, reciprocal_of(divisor));
      },
      binary);
  def(
      op, "__rmul__",
      [](const Operator& A, const Operand& v) {
        if (v.number()) return multiple_of(A, *v.number());
        const auto factors =
            detail::multiplication_by(A.node->range, v.in(A.range(), Use::data).values);
        return Operator{detail::composition_of(factors, A.node),
                        formula_of("(v * ", A.formula, ')')};
      },
      binary, "x -> v A(x), for a number or entry by entry.");
}

void bind_neighbours(OperatorClass& op) {
  def_in_python(op, "to_scipy", "tenspace._scipy", "operator_to_scipy",
                "def to_scipy(self) -> typing.Any",
                "Its matrix on flat vectors, without the weights: SciPy's LinearOperator, or on a "
                "GPU CuPy's.");
  def_in_python(op, "to_odl", "tenspace._to_odl", "operator_to_odl",
                "def to_odl(self, impl: str | None = None, *, domain: typing.Any = None, range: "
                "typing.Any = None) -> typing.Any",
                "An odl.Operator between `domain.to_odl(impl)` and `range.to_odl(impl)`, or the "
                "equal ODL spaces that are given.");
  def_in_python(op, "to_torch", "tenspace._torch", "OperatorModule",
                "def to_torch(self) -> typing.Any",
                "A torch.nn.Module, whose input may have batch axes in front.");
}

void bind_checks(nb::module_& m) {
  nb::class_<CheckResult>(m, "CheckResult", "The outcome of a check, which is true if it passed.")
      .def_ro("error", &CheckResult::error, "The largest relative error of the trials.")
      .def_ro("tolerance", &CheckResult::tolerance, "The most that passes.")
      .def("__bool__", [](const CheckResult& result) { return static_cast<bool>(result); })
      .def("__repr__",
           [](const CheckResult& result) { return message("<CheckResult: ", result, '>'); });
  def(
      m, "check_adjoint",
      [](const Operator& A, int trials, std::optional<double> tolerance, std::uint64_t seed) {
        return with_typed(
            A, [&](const auto& typed) { return check_adjoint(typed, {trials, tolerance, seed}); });
      },
      "op"_a, nb::kw_only(), "trials"_a = 3, "tolerance"_a = nb::none(), "seed"_a = 0,
      "The dot-product test: whether <A x, y> = <x, A.H y> for random x and y.");
  def(
      m, "check_derivative",
      [](const Operator& A, const Operand& x, int trials, std::optional<double> tolerance,
         std::uint64_t seed) {
        return with_typed(A, [&](const auto& typed) {
          return check_derivative(typed, x.in(typed.domain()), {trials, tolerance, seed});
        });
      },
      "op"_a, "x"_a, nb::kw_only(), "trials"_a = 3, "tolerance"_a = nb::none(), "seed"_a = 0,
      "Whether an operator's derivative agrees with central differences around x.");
  def(
      m, "operator_norm",
      [](const Operator& A, Index max_applications, double tolerance, std::uint64_t seed) {
        return detail::stacked_operator_norm({A.node}, {max_applications, tolerance, seed});
      },
      "op"_a, nb::kw_only(), "max_applications"_a = 100, "tolerance"_a = 1e-5, "seed"_a = 0,
      "The operator norm: exact where it has a closed form, and else an estimate from below.");
}

}  // namespace

void bind_operator(nb::module_& m) {
  OperatorClass op(
      m, "Operator",
      "A map between two spaces, linear or not. `A @ B` composes, and `A.H` is the adjoint.",
      nb::dynamic_attr());
  def_immutable(op);
  bind_members(op);
  bind_algebra(op);
  bind_neighbours(op);
  bind_checks(m);
}

}  // namespace tenspace::python
