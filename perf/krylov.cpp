// The Krylov solvers on minus the Laplacian, matrix-free and as a CSR matrix.

#include "iterating.hpp"

namespace perf {
namespace {

/// What an iteration must move if its operator is a stencil that shares a pass with inner products.
struct KrylovCost {
  std::string_view solver;
  double arrays;
  int products;  // with the operator
};

// GMRES's is the mean over a cycle of 20.
constexpr std::array<KrylovCost, 5> krylov_costs{
    {{"cg", 10, 1}, {"minres", 12, 1}, {"bicgstab", 17, 2}, {"gmres", 24, 1}, {"lsqr", 11, 2}}};

template <class Exec>
constexpr int krylov_iterations = ts::detail::is_host<Exec> ? 20 : 300;

template <class T, class Exec>
Workload solving(std::string_view solver, const ts::Operator<T, Exec>& A, double arrays) {
  const auto b = A.range().element(noise<T, Exec>(A.range().shape()));
  const auto x = A.domain().empty();
  return iterating(x, krylov_iterations<Exec>, arrays, [=](ts::Index steps) {
    x.assign(0);
    if (solver == "cg") return ts::cg(x, A, b, {steps});
    if (solver == "minres") return ts::minres(x, A, b, {steps});
    if (solver == "bicgstab") return ts::bicgstab(x, A, b, {steps});
    return solver == "gmres" ? ts::gmres(x, A, b, {steps}) : ts::lsqr(x, A, b, {steps});
  });
}

/// CG on div(k grad u), whose conductances are three more arrays.
template <class T, class Exec, class Precondition>
void add_preconditioned(const std::string& name, const ts::Shape& shape, double arrays,
                        const Precondition& precondition) {
  add(machine<Exec>(), "cg_" + name + "_step/" + type_and_shape<T>(shape), [=] {
    const auto U = ts::uniform_grid<T, Exec>(shape);
    const auto A = -ts::diffusion(U, noise<T, Exec>(shape, 1), ts::dirichlet());
    const auto M = precondition(A);
    const auto b = U.element(noise<T, Exec>(shape));
    const auto x = U.empty();
    return iterating(x, name == "jacobi" ? krylov_iterations<Exec> : 6, arrays,
                     [=](ts::Index steps) {
                       x.assign(0);
                       return ts::cg(x, A, b, M, {steps});
                     });
  });
}

template <class T, class Exec>
void add_krylov(const ts::Shape& shape) {
  constexpr double matrix_arrays = 7 + 8.0 * sizeof(std::int32_t) / sizeof(T);
  for (const KrylovCost& cost : krylov_costs) {
    const std::string name(cost.solver);
    add(machine<Exec>(), name + "_step/" + type_and_shape<T>(shape), [=] {
      return solving(cost.solver, -ts::laplacian(ts::uniform_grid<T, Exec>(shape)), cost.arrays);
    });
    add(machine<Exec>(), name + "_csr_step/" + type_and_shape<T>(shape), [=] {
      const ts::TensorSpace<T, Exec> X(shape);
      return solving(cost.solver,
                     ts::matrix_operator(ts::csr_from_operator(-ts::laplacian(X)), X, X),
                     cost.arrays + cost.products * matrix_arrays);
    });
  }
  add_preconditioned<T, Exec>("jacobi", shape, 15, [](const auto& A) { return ts::jacobi(A); });
  add_preconditioned<T, Exec>("ilu0", shape, 19 + matrix_arrays,
                              [](const auto& A) { return ts::ilu0(A); });
  add_preconditioned<T, Exec>("poisson", shape, 27, [](const auto& A) {
    return ts::fast_poisson(A.domain(), ts::dirichlet());
  });
}

}  // namespace

void add_krylov_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    constexpr ts::Index side = ts::detail::is_host<Exec> ? 128 : 256;
    for (const ts::Shape& shape : {ts::Shape(side, side, side), ts::Shape(32, 32, 32)}) {
      add_krylov<float, Exec>(shape);
      add_krylov<double, Exec>(shape);
    }
  });
}

}  // namespace perf
