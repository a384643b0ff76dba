#pragma once

// Steady convection and diffusion, v · grad u - ε Δu = 0, in the square (-1, 1)² with its right
// wall at 1 and the others at 0. With `circulating_wind` it is the double-glazing problem of Elman,
// Silvester and Wathen.

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// The components along both axes, in shape (2, side, side).
template <class T, class Exec = ts::Device>
ts::Tensor<T, Exec> circulating_wind(ts::Index side) {
  const auto U = ts::uniform_grid<T, Exec>({-1, -1}, {1, 1}, {side, side});
  const auto y = U.coordinate(0);
  const auto x = U.coordinate(1);
  return ts::stack({ts::eval(2 * x * (y * y - 1)), ts::eval(2 * y * (1 - x * x))});
}

/// Upwind differences keep u between the walls' values, however strong the wind. They read 0 beyond
/// the grid, so the wind must not blow in through the right wall.
template <class T, class Exec>
std::pair<ts::Tensor<T, Exec>, ts::SolverReport> convect(const ts::Tensor<T, Exec>& wind,
                                                         double diffusivity) {
  const auto U = ts::uniform_grid<T, Exec>({-1, -1}, {1, 1}, wind(0).shape());
  auto A = -ts::diffusion(U, diffusivity, {ts::dirichlet(0), {ts::dirichlet(0), ts::dirichlet(1)}});
  for (const int axis : {0, 1}) {
    const auto along = [&](ts::Differencing method) {
      return ts::partial_derivative(U, axis, {method});
    };
    A = A + ts::multiplication(U, ts::maximum(wind(axis), 0)) * along(ts::Differencing::backward) +
        ts::multiplication(U, ts::minimum(wind(axis), 0)) * along(ts::Differencing::forward);
  }

  const auto u = U.zero();
  const auto report = ts::gmres(u, A, U.zero(), ts::ilu0(A),
                                {.max_iterations = 10000, .tolerance = 1e-10, .restart = 50});
  return {u.tensor(), report};
}

}  // namespace examples
