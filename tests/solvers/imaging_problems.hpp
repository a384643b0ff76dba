#pragma once

// Seven everyday problems of imaging, each of which can be stated in any units.

#include <array>
#include <string_view>

#include <tenspace/tenspace.hpp>

namespace tests {

namespace ts = tenspace;

struct Units {
  double data = 1;
  double objective = 1;
  double cell = 1;
};

inline constexpr std::array<std::string_view, 7> imaging_problems{
    "tv", "tv_l1", "inpainting", "deblur", "poisson", "ct", "tgv"};

template <class T, class Exec>
struct ImagingProblem {
  ts::Functional<T, Exec> f;
  std::vector<ts::Term<T, Exec>> terms;
  double unit;  ///< of the objective

  /// In plain units.
  double objective(const ts::Element<T, Exec>& x) const {
    double total = f(x);
    for (const auto& term : terms) total += term.g(term.op(x));
    return total / unit;
  }
};

/// `picture` is square, with values from 0 to 1. The noise is the same in all units.
template <class T, class Exec>
ImagingProblem<T, Exec> imaging_problem(std::string_view name, const ts::Tensor<T, Exec>& picture,
                                        const Units& units) {
  using Operator = ts::Operator<T, Exec>;
  using Functional = ts::Functional<T, Exec>;
  const double u = units.data;
  const double h = units.cell;
  const double half = h * static_cast<double>(picture.shape()[0]) / 2;
  const auto U = ts::uniform_grid<T, Exec>({-half, -half}, {half, half}, picture.shape());
  const auto image = U.element(picture);
  const auto noise = ts::Generator(1).normal(U);
  const auto speckle = ts::Generator(2).uniform(U);
  const auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
  const auto taps = ts::tensor<T, Exec>({5}, {0.0625, 0.25, 0.375, 0.25, 0.0625});
  const Operator blur = ts::separable_convolution(U, {taps, taps});

  const auto squares = [&](const ts::Element<T, Exec>& data) {
    return 0.5 * ts::l2_squared(data.space()).translated(ts::eval(u * data));
  };
  // `size` is the unit of the data term's integrand.
  const auto with_variation = [&](const Functional& fit, const Operator& op, double weight,
                                  double size) -> ImagingProblem<T, Exec> {
    const double factor = units.objective;
    return {ts::nonnegativity(U),
            {{factor * fit, op}, {factor * weight * size / u * h * ts::group_l1(G.range()), G}},
            factor * size * h * h};
  };

  const auto noisy = ts::eval(image + 0.1 * noise);
  if (name == "tv") return with_variation(squares(noisy), ts::identity(U), 0.1, u * u);
  if (name == "tv_l1") {
    const auto spotted = ts::eval(u * ts::where(speckle < 0.2, 5 * speckle, image));
    return with_variation(ts::l1(U).translated(spotted), ts::identity(U), 0.7, u);
  }
  if (name == "inpainting") {
    const Operator mask = ts::multiplication(U, ts::astype<T>(speckle.tensor() < 0.3));
    return with_variation(squares(mask(image + 0.01 * noise)), mask, 0.01, u * u);
  }
  if (name == "deblur")
    return with_variation(squares(ts::eval(blur(image) + 0.01 * noise)), blur, 0.002, u * u);
  if (name == "poisson") {
    const auto counts = ts::Generator(3).poisson(ts::eval(100 * blur(image).tensor()));
    const auto data = U.element(u * ts::astype<T>(counts));
    return with_variation(ts::kullback_leibler(U, data), blur, 0.05, u);
  }
  if (name == "ct") {
    const Operator A = ts::ray_transform(U, ts::ParallelBeam{ts::even_angles(20)});
    const auto data = ts::eval(A(image) + 0.2 * h * ts::Generator(4).normal(A.range()));
    return with_variation(squares(data), A, 0.05, u * u * h);
  }

  // Total generalised variation. Its field has the unit of the image, as a part of the same x must.
  const auto V = G.range();
  const auto both = ts::product_space({U, V});
  const Operator first = ts::component_projection(both, 0);
  const Operator field = 1 / h * ts::component_projection(both, 1);
  const Operator second = ts::gradient(V, {.pad = ts::Pad::symmetric});
  const double factor = units.objective;
  const Functional bends = ts::group_l1(second.range(), {.component_axes = 2});
  return {ts::zero_functional(both),
          {{factor * squares(noisy), first},
           {factor * 0.1 * u * h * ts::group_l1(V), G * first - field},
           {factor * 0.2 * u * h * h * bends, second * field}},
          factor * u * u * h * h};
}

}  // namespace tests
