#pragma once

#include "gpu_passes.hpp"
#include "support.hpp"

namespace tests {

struct KrylovRun {
  Index iterations = 1000;
  double tolerance = 0;
  ts::SolverState* state = nullptr;
};

inline constexpr std::array<std::string_view, 4> square_solvers{"cg", "minres", "gmres",
                                                                "bicgstab"};

inline bool needs_symmetry(std::string_view solver) { return solver == "cg" || solver == "minres"; }

/// Calls a solver by its name, with the preconditioner if there is one.
template <class X, class A, class... M>
ts::SolverReport krylov(std::string_view solver, const X& x, const A& op, const X& b,
                        const KrylovRun& run, const M&... preconditioner) {
  const auto& [iterations, tolerance, state] = run;
  if constexpr (sizeof...(M) == 0) {
    if (solver == "lsqr") return ts::lsqr(x, op, b, {iterations, tolerance, 0, state});
  }
  if (solver == "cg") return ts::cg(x, op, b, preconditioner..., {iterations, tolerance, state});
  if (solver == "minres")
    return ts::minres(x, op, b, preconditioner..., {iterations, tolerance, state});
  if (solver == "gmres")
    return ts::gmres(x, op, b, preconditioner..., {iterations, tolerance, 20, state});
  return ts::bicgstab(x, op, b, preconditioner..., {iterations, tolerance, state});
}

}  // namespace tests
