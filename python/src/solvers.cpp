// The solvers.

#include <tenspace/solvers/solvers.hpp>

#include "solving.hpp"
#include "sparse.hpp"

namespace tenspace::python {
namespace {

using Real = std::optional<double>;
using Interval = std::optional<Index>;
using Steps = const std::optional<OneOrMany<double>>&;
using Term =
    std::variant<std::tuple<Functional, Operator>, std::tuple<Functional, Operator, Functional>>;
using Terms = std::variant<Functional, std::vector<Term>>;
using LinearMap = std::variant<Operator, CsrMatrix, Operand>;
using Preconditioner = const std::optional<LinearMap>&;

std::vector<detail::ErasedTerm> terms_of(const Terms& g, const std::optional<Operator>& op) {
  if ((g.index() == 0) != op.has_value())
    refuse_type("give g and its operator, or a list of pairs (g, op)");
  if (op) return {{std::get<0>(g).node, op->node}};
  std::vector<detail::ErasedTerm> terms;
  for (const Term& term : std::get<1>(g)) {
    std::visit(
        [&](const auto& own) { terms.push_back({std::get<0>(own).node, std::get<1>(own).node}); },
        term);
    if (term.index() == 1) terms.back().convolved_with = std::get<2>(std::get<1>(term)).node;
  }
  return terms;
}

Operator operator_between(const LinearMap& A, const Space& domain, const Space& range) {
  if (const auto* const op = std::get_if<Operator>(&A)) return *op;
  return operator_of(A.index() == 1 ? Matrix(std::get<1>(A)) : Matrix(std::get<2>(A)), domain,
                     range);
}

/// Beside a matrix, an array lies in the Euclidean space of its shape.
detail::LinearSystem system_of(const Run& run, const LinearMap& A, const Operand& b,
                               Preconditioner M = {}) {
  Space domain;
  Space range;
  if (const auto* const op = std::get_if<Operator>(&A)) {
    domain = op->domain();
    range = op->range();
  } else {
    const Shape shape = b.as_it_is().values.shape;
    domain = run.x.own_space();
    range = b.element() != nullptr   ? b.element()->space
            : shape == domain->shape ? domain
                                     : plain_space(shape, domain->type, domain.device());
  }
  return {run.unknown_in(domain), operator_between(A, domain, range).node, b.in(range),
          M ? operator_between(*M, domain, domain).node : nullptr};
}

template <class Options>
void def_krylov(nb::module_& m, const char* name, const char* summary,
                SolverReport (*solve)(const detail::LinearSystem&, const Options&,
                                      const detail::ErasedCallback&)) {
  def_solver(
      m, name, summary,
      [solve](const Run& run, const LinearMap& A, const Operand& b, Preconditioner M) {
        return solve(system_of(run, A, b, M), run.completed(Options()), run.callback);
      },
      "op"_a, "b"_a, "preconditioner"_a = nb::none(), nb::kw_only());
}

void bind_krylov(nb::module_& m) {
  def_krylov(m, "cg", "Solves A x = b by conjugate gradients, for a positive, self-adjoint A.",
             detail::solve_by_cg);
  def_krylov(m, "minres", "Solves A x = b by MINRES, for a self-adjoint A.",
             detail::solve_by_minres);
  def_krylov(m, "bicgstab", "Solves A x = b by BiCGStab, for any square A.",
             detail::solve_by_bicgstab);
  def_solver(
      m, "gmres", "Solves A x = b by restarted GMRES, for any square A.",
      [](const Run& run, const LinearMap& A, const Operand& b, Preconditioner M, Index restart) {
        return detail::solve_by_gmres(
            system_of(run, A, b, M), run.completed(GmresOptions{.restart = restart}), run.callback);
      },
      "op"_a, "b"_a, "preconditioner"_a = nb::none(), nb::kw_only(), "restart"_a = 20);
  def_solver(
      m, "cgn", "Minimises norm(A x - b) by conjugate gradients on the normal equations.",
      [](const Run& run, const LinearMap& A, const Operand& b) {
        return detail::solve_by_cgn(system_of(run, A, b), run.completed(CgOptions()), run.callback);
      },
      "op"_a, "b"_a, nb::kw_only());
  def_solver(
      m, "lsqr", "Minimises norm(A x - b) ** 2 + (damping norm(x)) ** 2 by LSQR.",
      [](const Run& run, const LinearMap& A, const Operand& b, double damping) {
        return detail::solve_by_lsqr(system_of(run, A, b),
                                     run.completed(LsqrOptions{.damping = damping}), run.callback);
      },
      "op"_a, "b"_a, nb::kw_only(), "damping"_a = 0);
}

/// Binds a primal-dual solver. `make_options` takes the keywords that only this one has.
template <class... Own, class Solve, class MakeOptions, class... Names>
void def_splitting(nb::module_& m, const char* name, const std::string& method, Solve* solve,
                   const MakeOptions& make_options, const Names&... names) {
  def_solver(
      m, name,
      "Minimises f(x) + g(op(x)), or f(x) plus a list g of terms (g, op), by " + method +
          ". Without `tau` and `sigma`, it chooses and adapts its steps.",
      [=](const Run& run, const Functional& f, const Terms& g, const std::optional<Operator>& op,
          Interval check_every, Real tau, Steps sigma, Own... own) {
        auto options = make_options(own...);
        options.check_every = check_every;
        options.tau = tau;
        options.sigma = listed(sigma);
        return solve(run.unknown_in(f.space()), f.node, terms_of(g, op), run.completed(options),
                     run.callback);
      },
      "f"_a, "g"_a, "op"_a = nb::none(), nb::kw_only(), "check_every"_a = nb::none(),
      "tau"_a = nb::none(), "sigma"_a = nb::none(), names...);
}

void bind_splittings(nb::module_& m) {
  def_splitting<double, Real, Real>(
      m, "pdhg", "the primal-dual hybrid gradient method", detail::solve_by_pdhg,
      [](double theta, Real primal, Real dual) {
        return PdhgOptions{.theta = theta, .primal_convexity = primal, .dual_convexity = dual};
      },
      "theta"_a = 1, "primal_convexity"_a = nb::none(), "dual_convexity"_a = nb::none());
  def_splitting<>(m, "linearized_admm", "linearized ADMM", detail::solve_by_admm,
                  [] { return AdmmOptions(); });
  def_splitting<double>(
      m, "douglas_rachford", "the primal-dual Douglas-Rachford method",
      detail::solve_by_douglas_rachford,
      [](double relaxation) { return DouglasRachfordOptions{.relaxation = relaxation}; },
      "relaxation"_a = 1);
}

void bind_descents(nb::module_& m) {
  const auto check_every = "check_every"_a = nb::none();
  const auto step = "step"_a = nb::none();
  def_solver(
      m, "fista",
      "Minimises f(x) + smooth(x) by FISTA. f needs a proximal, and `smooth` a gradient.",
      [](const Run& run, const Functional& f, const Functional& smooth, Interval interval,
         Real length, bool momentum, double relaxation) {
        const FistaOptions options{.check_every = interval,
                                   .step = length,
                                   .momentum = momentum,
                                   .relaxation = relaxation};
        return detail::solve_by_fista(run.unknown_in(f.space()), f.node, smooth.node,
                                      run.completed(options), run.callback);
      },
      "f"_a, "smooth"_a, nb::kw_only(), check_every, step, "momentum"_a = true, "relaxation"_a = 1);
  def_solver(
      m, "landweber",
      "Minimises norm(A(x) - b) by gradient descent, and projects onto a constraint.",
      [](const Run& run, const Operator& A, const Operand& b, const std::optional<Functional>& set,
         Interval interval, Real length) {
        const LandweberOptions options{.check_every = interval, .step = length};
        return detail::solve_by_landweber(run.unknown_in(A.domain()), A.node, b.in(A.range()),
                                          set ? set->node : nullptr, run.completed(options),
                                          run.callback);
      },
      "op"_a, "b"_a, "constraint"_a = nb::none(), nb::kw_only(), check_every, step);
  def_solver(
      m, "lbfgs",
      "Minimises a smooth f by limited-memory BFGS. `first_inverse` approximates the inverse "
      "Hessian.",
      [](const Run& run, const Functional& f, const std::optional<Operator>& inverse, Index memory,
         Real length) {
        return detail::solve_by_lbfgs(
            run.unknown_in(f.space()), f.node, inverse ? inverse->node : nullptr,
            run.completed(LbfgsOptions{.memory = memory, .step = length}), run.callback);
      },
      "f"_a, "first_inverse"_a = nb::none(), nb::kw_only(), "memory"_a = 10, step);

  using Subsets = std::vector<std::pair<Operator, Operand>>;
  def_solver(
      m, "mlem",
      "Maximises the likelihood of Poisson counts b with means op(x), or of a list of ordered "
      "subsets (op, b).",
      [](const Run& run, const std::variant<Operator, Subsets>& op, const std::optional<Operand>& b,
         Interval interval, double epsilon) {
        if ((op.index() == 0) != b.has_value())
          refuse_type("give an operator and its counts, or a list of such pairs");
        std::vector<detail::ErasedSubset> subsets;
        for (const auto& [A, counts] : b ? Subsets{{std::get<0>(op), *b}} : std::get<1>(op)) {
          if (A.domain()->is_complex() || A.range()->is_complex()) refuse_type("needs real spaces");
          subsets.push_back({A.node, counts.in(A.range())});
        }
        if (subsets.empty()) detail::refuse("mlem", "needs at least one subset");
        return detail::solve_by_mlem(
            run.unknown_in({subsets[0].op->domain}), subsets,
            run.completed(MlemOptions{.check_every = interval, .epsilon = epsilon}), run.callback);
      },
      "op"_a, "b"_a = nb::none(), nb::kw_only(), check_every, "epsilon"_a = 0);
}

}  // namespace

void bind_solvers(nb::module_& m) {
  bind_solving(m);
  bind_krylov(m);
  bind_splittings(m);
  bind_descents(m);
}

}  // namespace tenspace::python
