#pragma once

#include <optional>

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

template <class T, class Exec = ts::Device>
struct DecompositionModel {
  ts::Tensor<T, Exec> basis;  ///< B, with one orthonormal column for each mode
  double gamma;
  std::optional<ts::Tensor<T, Exec>> lambda = {};  ///< of the image's shape; without it, S = 0

  /// The values that T and S must take, and NaN where they are free.
  std::optional<ts::Tensor<T, Exec>> pinned_smooth = {};
  std::optional<ts::Tensor<T, Exec>> pinned_sparse = {};

  ts::Index max_iterations = 10000;
  double tolerance = lambda ? 0.1 : 0.2;  ///< for the mean change of the energy in five steps
};

template <class T, class Exec>
struct Decomposition {
  ts::Tensor<T, Exec> normal;  ///< d - T - S
  ts::Tensor<T, Exec> sparse;
  ts::Tensor<T, Exec> smooth;
  ts::Tensor<T, Exec> coefficients;
  std::vector<double> energies;  ///< after each iteration
};

/// ½ ‖d - T - S - B α‖², on a product of (α, T) or of (α, T, S).
template <class T, class Exec>
ts::AnyFunctional<T, Exec> decomposition_misfit(const ts::TensorSpace<T, Exec>& unknowns,
                                                const ts::Tensor<T, Exec>& d,
                                                const DecompositionModel<T, Exec>& model) {
  using Point = ts::Element<T, Exec>;
  const ts::Index parts = unknowns.part_count();
  const auto remainder = [=](const Point& x) {
    const auto r = d.copy();
    for (ts::Index k = 1; k < parts; ++k) r -= x.part(k).tensor();
    return r;
  };
  const auto less_modes = [=](const ts::Tensor<T, Exec>& r, const Point& x) {
    ts::gemv(model.basis, x.part(0), r.reshape(r.size()), {.alpha = -1, .beta = 1});
    return r;
  };
  const auto value = [=](const Point& x) {
    return std::pow(ts::nrm2(less_modes(remainder(x), x)), 2) / 2;
  };
  const auto prox = [=](double tau, const Point& x, const Point& out) {
    const double images = 1 + static_cast<double>(parts - 1) * tau;
    const auto r = remainder(x);
    const auto overlaps = ts::matvec(model.basis, r.reshape(r.size()), ts::Op::transpose);
    out.part(0).assign((images * x.part(0) + tau * overlaps) / (images + tau));
    less_modes(r, out);
    for (ts::Index k = 1; k < parts; ++k) {
      const auto image = out.part(k);
      image.assign(x.part(k) + tau / images * r);
      const auto& pinned = k == 1 ? model.pinned_smooth : model.pinned_sparse;
      if (pinned) image.assign(ts::where(ts::isnan(*pinned), image, *pinned));
    }
  };
  return ts::custom_functional(unknowns, {.value = value, .prox = prox});
}

/// Splits d, an image less its population's mean, by minimising
/// ½ ‖d - T - S - B α‖² + γ Σ |∇T| + Σ λ |S|.
template <class T, class Exec>
Decomposition<T, Exec> decompose(const ts::Tensor<T, Exec>& d,
                                 const DecompositionModel<T, Exec>& model) {
  if (d.rank() > 3) throw ts::ShapeError("an image has at most three axes");
  if (!(model.gamma > 0)) throw ts::ValueError("gamma must be positive");
  const ts::TensorSpace<T, Exec> U(d.shape());
  std::vector spaces{ts::TensorSpace<T, Exec>({model.basis.shape()[1]}), U};
  if (model.lambda) spaces.push_back(U);
  const auto P = ts::product_space(spaces);

  const auto misfit = decomposition_misfit(P, d, model);
  const auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
  std::vector<ts::Term<T, Exec>> terms{
      {model.gamma * ts::group_l1(G.range()), G * ts::component_projection(P, 1)}};
  if (model.lambda) {
    const auto within_lambda = ts::box(U, U.element(-*model.lambda), U.element(*model.lambda));
    terms.emplace_back(within_lambda.conjugate(), ts::component_projection(P, 2));
  }

  std::vector<double> energies;
  int calm_steps = 0;
  const auto goes_on = [&](const ts::Element<T, Exec>& x, const ts::Progress& progress) {
    double& energy = energies.emplace_back(misfit(x));
    for (const auto& term : terms) energy += term.g(term.op(x));
    if (!std::isfinite(energy)) throw ts::ValueError("the energy is not finite");
    const bool is_calm =
        progress.iteration > 100 && std::abs(energy - energies.end()[-6]) / 5 < model.tolerance;
    calm_steps = is_calm ? calm_steps + 1 : 0;
    return calm_steps < 3;
  };
  const auto x = P.zero();
  ts::pdhg(x, misfit, terms, {.max_iterations = model.max_iterations}, goes_on);

  const auto smooth = x.part(1).tensor();
  const auto sparse = model.lambda ? x.part(2).tensor() : ts::zeros_like(d);
  return {ts::eval(d - smooth - sparse), sparse, smooth, x.part(0).tensor(), energies};
}

}  // namespace examples
