#pragma once

// The problem of the checkpoints in version_1/, each of which has 6 iterations of one solver from
// x = 1. Neither it nor they may ever change.

#include <array>
#include <string_view>

#include <tenspace/tenspace.hpp>

namespace tests {

namespace ts = tenspace;

inline constexpr std::array<std::string_view, 13> stored_solvers{"cg",
                                                                 "cgn",
                                                                 "landweber",
                                                                 "mlem",
                                                                 "fista",
                                                                 "lbfgs",
                                                                 "pdhg",
                                                                 "linearized_admm",
                                                                 "douglas_rachford",
                                                                 "minres",
                                                                 "gmres",
                                                                 "bicgstab",
                                                                 "lsqr"};

/// Its solution is (1, 2, ..., 8).
template <class Exec>
ts::SolverReport solve_stored_problem(std::string_view solver, const ts::Element<double, Exec>& x,
                                      ts::Index iterations, ts::SolverState& state) {
  const ts::TensorSpace<double, Exec>& X = x.space();
  const auto A = ts::multiplication(X, ts::linspace<double, Exec>(1, 2, 8)) +
                 ts::convolution(X, ts::full<double, Exec>({3}, 0.25));
  const auto b = A(X.element(ts::linspace<double, Exec>(1, 8, 8)));
  const auto f = ts::nonnegativity(X);
  const auto g = ts::l2_squared(X).translated(b) + 1;
  const auto with = [&](auto options) {
    options.max_iterations = iterations;
    options.state = &state;
    return options;
  };
  if (solver == "cg") return ts::cg(x, A, b, with(ts::CgOptions{}));
  if (solver == "cgn") return ts::cgn(x, A, b, with(ts::CgOptions{}));
  if (solver == "minres") return ts::minres(x, A, b, ts::jacobi(A), with(ts::MinresOptions{}));
  if (solver == "gmres") return ts::gmres(x, A, b, with(ts::GmresOptions{.restart = 4}));
  if (solver == "bicgstab") return ts::bicgstab(x, A, b, with(ts::BicgstabOptions{}));
  if (solver == "lsqr") return ts::lsqr(x, A, b, with(ts::LsqrOptions{}));
  if (solver == "landweber") return ts::landweber(x, A, b, with(ts::LandweberOptions{}));
  if (solver == "mlem") return ts::mlem(x, A, b, with(ts::MlemOptions{}));
  if (solver == "fista") return ts::fista(x, f, g * A, with(ts::FistaOptions{}));
  if (solver == "lbfgs") return ts::lbfgs(x, g * A, with(ts::LbfgsOptions{}));
  if (solver == "pdhg") return ts::pdhg(x, f, g, A, with(ts::PdhgOptions{}));
  if (solver == "linearized_admm") return ts::linearized_admm(x, f, g, A, with(ts::AdmmOptions{}));
  return ts::douglas_rachford(x, f, {{g, A}}, with(ts::DouglasRachfordOptions{}));
}

}  // namespace tests
