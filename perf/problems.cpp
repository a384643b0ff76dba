// One PDHG step of everyday imaging problems, through the public calls. compare/steps.py has the
// same steps for the peers.

#include "iterating.hpp"

namespace perf {
namespace {

template <class T, class Exec>
struct Problem {
  ts::Functional<T, Exec> f;
  std::vector<ts::Term<T, Exec>> terms;
  ts::Element<T, Exec> start;
  int data_planes = 1;
};

/// The pieces of the problems on one space of noisy images.
template <class T, class Exec>
struct Pieces {
  using Space = ts::TensorSpace<T, Exec>;

  Space space;
  ts::Element<T, Exec> data = space.element(noise<T, Exec>(space.shape()));
  ts::Operator<T, Exec> gradient = ts::gradient(space, {.pad = ts::Pad::symmetric});
  ts::Functional<T, Exec> fit = 0.5 * ts::l2_squared(space).translated(data);
  ts::Term<T, Exec> variation{0.1 * ts::group_l1(gradient.range()), gradient};

  Problem<T, Exec> denoising(int data_planes = 1) const {
    return {fit, {variation}, data, data_planes};
  }

  Problem<T, Exec> fitting(const ts::Operator<T, Exec>& op, double upper,
                           int data_planes = 1) const {
    return {ts::box(space, 0, upper), {{fit, op}, variation}, data, data_planes};
  }

  Problem<T, Exec> generalised() const {
    const Space fields = gradient.range();
    const Space both = ts::product_space({space, fields});
    const auto second = ts::gradient(fields, {.pad = ts::Pad::symmetric});
    const auto v = ts::component_projection(both, 1);
    const auto start = both.zero();
    start.part(0).assign(data);
    return {ts::separable_sum(fit, ts::zero_functional(fields)),
            {{variation.g, gradient * ts::component_projection(both, 0) - v},
             {0.2 * ts::group_l1(second.range(), {.component_axes = 2}), second * v}},
            start};
  }
};

template <class T, class Exec>
Problem<T, Exec> problem_called(const std::string& name, const ts::Shape& shape) {
  using Parts = Pieces<T, Exec>;
  const auto grid = ts::uniform_grid<T, Exec>(shape);
  if (name == "colour") return Parts{ts::power_space(grid, 3)}.denoising(3);
  if (name == "coupled_colour") {
    Parts parts{ts::power_space(grid, 3)};
    parts.variation.g = 0.1 * ts::group_l1(parts.gradient.range(), {.component_axes = 2});
    return parts.denoising(3);
  }
  if (name == "weighted") return Parts{grid.with_weights(noise<T, Exec>(shape, 1))}.denoising(2);

  const Parts parts{grid};
  if (name == "tv_as_term") return parts.denoising();
  if (name == "tgv") return parts.generalised();
  if (name == "tv_box") return parts.fitting(ts::identity(grid), 2);
  if (name == "inpainting")
    return parts.fitting(ts::multiplication(grid, noise<T, Exec>(shape, 1)), HUGE_VAL, 2);
  if (name == "deblur") {
    const std::vector<ts::Tensor<const T, Exec>> kernels(shape.rank(), ts::full<T, Exec>(5, 0.2));
    return parts.fitting(ts::separable_convolution(grid, kernels), HUGE_VAL);
  }
  const auto rays = ts::ray_transform(grid, ts::ParallelBeam{ts::even_angles(360)});
  const auto measured = rays.range().element(noise<T, Exec>(rays.range().shape(), 1));
  const auto scan = 1 / std::sqrt(4 * static_cast<double>(shape[0])) * rays;  // of a norm below 1
  return {ts::nonnegativity(grid),
          {{0.5 * ts::l2_squared(rays.range()).translated(measured), scan}, parts.variation},
          parts.data};
}

template <class T, class Exec>
void add_problem(const std::string& name, const ts::Shape& shape) {
  add(machine<Exec>(), name + "_step/" + type_and_shape<T>(shape), [=] {
    const auto problem = problem_called<T, Exec>(name, shape);
    const auto x = problem.start.copy();
    ts::Index entries = 2 * x.size() + problem.data_planes * shape.size();
    for (const auto& term : problem.terms) entries += 2 * term.op.range().size();

    const bool is_large = shape.size() > 1 << 20 || name == "tv_ct";
    const int iterations =
        ts::detail::is_host<Exec> ? (is_large ? 50 : 200) : (is_large ? 100 : 500);
    return iterating(
        x, iterations, static_cast<double>(entries) / static_cast<double>(x.size()),
        [=](ts::Index steps) {
          x.assign(problem.start);
          return ts::pdhg(
              x, problem.f, problem.terms,
              {.max_iterations = steps, .tau = 0.25, .sigma = 0.25, .primal_convexity = 0});
        });
  });
}

}  // namespace

void add_problem_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    constexpr ts::Index side = ts::detail::is_host<Exec> ? 2100 : 8192;
    constexpr ts::Index cube = ts::detail::is_host<Exec> ? 160 : 384;
    for (const char* name :
         {"tv_as_term", "tv_box", "inpainting", "weighted", "colour", "tgv", "deblur"}) {
      for (const ts::Shape& shape :
           {ts::Shape(side, side), ts::Shape(512, 512), ts::Shape(cube, cube, cube)}) {
        add_problem<float, Exec>(name, shape);
      }
    }
    add_problem<float, Exec>("coupled_colour", {side, side});
    add_problem<double, Exec>("tv_box", {side, side});
    add_problem<float, Exec>("tv_ct", {512, 512});
  });
}

}  // namespace perf
