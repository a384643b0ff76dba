// Boundary conditions, diffusion and preconditioners.

#include <tenspace/pde/pde.hpp>

#include "sparse.hpp"

namespace tenspace::python {
namespace {

/// Its values stay Python's until a space gives them a type and a device.
struct Condition {
  BoundaryCondition::Kind kind{};
  nb::object value;
  nb::object alpha;
};

using AxisConditions = std::variant<Condition, std::pair<Condition, Condition>>;
using Conditions = std::variant<Condition, std::vector<AxisConditions>>;

GridValues values_on(const Space& X, const Operand& values) {
  if (values.number()) return coefficient_for(X->type, *values.number());
  return dispatch(X, [&](const auto& U) {
    const bool is_complex = values.as_it_is().type.kind == Kind::complex;
    return is_complex ? GridValues(values.tensor_like(U))
                      : GridValues(values.tensor_like(U.real_space()));
  });
}

BoundaryCondition condition_on(const Space& X, const Condition& given) {
  const auto values_of = [&](nb::handle object) {
    const WithGil gil;
    return Operand::required(object);
  };
  return {given.kind, values_on(X, values_of(given.value)), values_on(X, values_of(given.alpha))};
}

Boundaries boundaries_on(const Space& X, const Conditions& given) {
  if (const auto* const all = std::get_if<Condition>(&given)) return condition_on(X, *all);
  std::vector<AxisBoundaries> axes;
  for (const AxisConditions& axis : std::get<1>(given)) {
    const auto* const ends = std::get_if<1>(&axis);
    axes.emplace_back(condition_on(X, ends != nullptr ? ends->first : std::get<0>(axis)),
                      condition_on(X, ends != nullptr ? ends->second : std::get<0>(axis)));
  }
  return axes;
}

void bind_conditions(nb::module_& m) {
  using Rule = BoundaryCondition::Kind;
  using Values = const nb::typed<nb::object, Operand>&;
  nb::class_<Condition>(m, "BoundaryCondition", "The condition on one face of a grid's box.")
      .def("__repr__", [](const Condition& c) {
        if (c.kind == Rule::periodic) return nb::str("periodic()");
        if (c.kind == Rule::robin) return nb::str("robin({!r}, {!r})").format(c.alpha, c.value);
        return nb::str(c.kind == Rule::neumann ? "neumann({!r})" : "dirichlet({!r})")
            .format(c.value);
      });
  m.def(
      "periodic", [] { return Condition{Rule::periodic, nb::int_(0), nb::int_(0)}; },
      "The face is joined to the opposite one.");
  m.def(
      "dirichlet", [](Values value) { return Condition{Rule::dirichlet, value, nb::int_(0)}; },
      "value"_a = 0,
      "u = value on the face. An array has the face's shape, or broadcasts to the space's.");
  m.def(
      "neumann", [](Values flux) { return Condition{Rule::neumann, flux, nb::int_(0)}; },
      "flux"_a = 0, "k du/dn = flux on the face, along the outward normal.");
  m.def(
      "robin", [](Values alpha, Values value) { return Condition{Rule::robin, value, alpha}; },
      "alpha"_a, "value"_a = 0, "k du/dn + alpha u = value on the face.");
}

void bind_diffusion(nb::module_& m) {
  def(
      m, "diffusion",
      [](const Space& X, const Operand& k, const Conditions& faces) {
        return dispatch(X, [&](const auto& U) {
          return diffusion(U, values_on(X, k), boundaries_on(X, faces));
        });
      },
      "space"_a, "k"_a, "boundaries"_a,
      "u -> div(k grad u) by finite volumes.\n\n"
      "`boundaries` is one condition, or a list with one or a pair (lower, upper) for each axis.");
  def(
      m, "laplacian",
      [](const Space& X, const Conditions& faces) {
        return dispatch(X, [&](const auto& U) { return laplacian(U, boundaries_on(X, faces)); });
      },
      "space"_a, "boundaries"_a, "`diffusion` with k = 1.");
  def(
      m, "fast_poisson",
      [](const Space& X, const std::variant<Word<Pad>, Conditions>& faces,
         std::complex<double> shift) {
        return dispatch(X, [&](const auto& U) {
          const auto own = as_entry<EntryOf<decltype(U)>>(shift);
          const auto* const pad = std::get_if<0>(&faces);
          return pad != nullptr ? fast_poisson(U, Pad(*pad), own)
                                : fast_poisson(U, boundaries_on(X, std::get<1>(faces)), own);
        });
      },
      "space"_a, "boundaries"_a, "shift"_a = 0,
      "The inverse of shift - laplacian, by fast transforms, for boundary conditions or a pad "
      "mode.");
}

/// Returns `f(A)` for an operator that keeps its entry type.
template <class F>
auto with_square(const Operator& A, const F& f) {
  return dispatch(A.domain(), [&]<class T, class Exec>(const TensorSpace<T, Exec>& U) {
    A.range().like(U);
    return f(AnyOperator<T, Exec>(A.node));
  });
}

template <class Make>
void def_preconditioner(nb::module_& m, const char* name, const char* doc, const Make& make) {
  def(
      m, name,
      [make](const std::variant<Operator, CsrMatrix>& A) {
        return A.index() == 0 ? with_square(std::get<0>(A), make) : dispatch(std::get<1>(A), make);
      },
      "a"_a, doc);
}

}  // namespace

void bind_pde(nb::module_& m) {
  bind_conditions(m);
  bind_diffusion(m);
  def(
      m, "csr_from_operator",
      [](const Operator& A) {
        return with_square(A, [](const auto& op) { return csr_from_operator(op); });
      },
      "op"_a, "The sparse matrix of a local operator, without the weights.");
  def_preconditioner(m, "jacobi",
                     "Division by the diagonal of a sparse matrix or a local operator.",
                     [](const auto& A) { return jacobi(A); });
  def(
      m, "jacobi",
      [](const Operand& dense) {
        const Array own = dense.as_it_is();
        return with_types(floating_type_of(own), own.device,
                          [&]<class T, class Exec>(T, Backend<Exec>) {
                            return wrapped(jacobi(dense.tensor<T, Exec>()));
                          });
      },
      "a"_a, "Division by the diagonal of a dense matrix.");
  def_preconditioner(m, "ilu0", "The inverse of the incomplete LU factorisation without fill.",
                     [](const auto& A) { return ilu0(A); });
  def_preconditioner(m, "symmetric_gauss_seidel",
                     "A forward and a backward Gauss-Seidel sweep from 0.",
                     [](const auto& A) { return symmetric_gauss_seidel(A); });
}

}  // namespace tenspace::python
