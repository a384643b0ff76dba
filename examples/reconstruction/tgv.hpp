#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// The u that minimises ½ ‖u - noisy‖² + weight ∫ |∇u - v| + 2 weight ∫ |E v| together with a field
/// v, where E is the symmetrised gradient. That is the total generalised variation of Bredies,
/// Kunisch and Pock. It keeps ramps straight, where total variation causes staircasing.
template <class T, class Exec>
ts::Tensor<T, Exec> denoise_by_tgv(const ts::Tensor<T, Exec>& noisy, double weight,
                                   ts::Index iterations) {
  if (!(weight > 0)) throw ts::ValueError("the weight must be positive");
  const auto U = ts::uniform_grid<T, Exec>(noisy.shape());
  const auto G = ts::gradient(U, {.pad = ts::Pad::order1});  // so that a ramp has no edge
  const auto& V = G.range();
  const auto E = ts::symmetrized_gradient(
      V, {.method = ts::Differencing::backward, .pad = ts::Pad::symmetric});

  const auto both = ts::product_space({U, V});
  const auto u = ts::component_projection(both, 0);
  const auto v = ts::component_projection(both, 1);
  const auto data = U.element(noisy);
  const auto x = both.zero();
  x.part(0).assign(data);

  const auto fit =
      ts::separable_sum(0.5 * ts::l2_squared(U).translated(data), ts::zero_functional(V));
  ts::pdhg(x, fit,
           {{weight * ts::group_l1(V), G * u - v}, {2 * weight * ts::group_l1(E.range()), E * v}},
           {.max_iterations = iterations}, ts::ProgressBar());
  return x.part(0).tensor().copy();
}

}  // namespace examples
