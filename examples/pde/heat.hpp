#pragma once

// The heat equation ∂u/∂t = div(k grad u) on a plate of width 1, whose left edge is kept at
// temperature 1, whose right edge is cooled by air at 0, and whose other edges are insulated.

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

struct Heating {
  double duration = 0.3;
  ts::Index steps = 60;
  double heat_transfer = 5;  ///< from the right edge to the air
};

/// The temperature of a plate that starts at 0, by the second-order backward difference formula
/// (BDF2). `k` has the conductivity of each cell.
template <class T, class Exec>
ts::Tensor<T, Exec> heat_plate(const ts::Tensor<T, Exec>& k, const Heating& heating) {
  const double height = static_cast<double>(k.shape()[0]) / static_cast<double>(k.shape()[1]);
  const auto U = ts::uniform_grid<T, Exec>({0, 0}, {height, 1}, k.shape());
  const auto L =
      ts::diffusion(U, k, {ts::neumann(), {ts::dirichlet(1), ts::robin(heating.heat_transfer)}});
  const double dt = heating.duration / static_cast<double>(heating.steps);

  // Advances `u` to the solution of u - weight dt L(u) = known.
  const auto u = U.zero();
  const auto implicit_step = [&](double weight) {
    const auto A = ts::identity(U) - weight * dt * L;
    return [&u, A, M = ts::jacobi(A)](const ts::Element<T, Exec>& known) {
      const auto report = ts::cg(u, A, known, M, {.max_iterations = 100000, .tolerance = 1e-10});
      if (report.stop_reason != ts::StopReason::converged)
        throw ts::Error("cg " + to_string(report.stop_reason));
    };
  };

  const auto previous = u.copy();
  implicit_step(1)(previous);  // backward Euler, since there is no earlier value yet
  const auto bdf2_step = implicit_step(2.0 / 3);
  for (ts::Index step = 1; step < heating.steps; ++step) {
    const auto known = ts::eval((4 * u - previous) / 3);
    previous.assign(u);
    bdf2_step(known);
  }
  return u.tensor();
}

}  // namespace examples
