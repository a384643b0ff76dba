// The proximal solvers, through their public calls.

#include "iterating.hpp"

namespace perf {
namespace {

/// Noise on a grid, and the pieces of the problems that denoise it.
template <class T, class Exec>
struct Denoising {
  ts::Shape shape;
  ts::TensorSpace<T, Exec> space = ts::uniform_grid<T, Exec>(shape);
  ts::Element<T, Exec> noisy = space.element(noise<T, Exec>(shape));
  ts::Element<T, Exec> x = space.empty();

  auto gradient() const { return ts::gradient(space, {.pad = ts::Pad::symmetric}); }
  auto misfit() const { return 0.5 * ts::l2_squared(space).translated(noisy); }
  int iterations() const { return ts::detail::is_host<Exec> && shape.size() > 1 << 20 ? 50 : 500; }
};

template <class T, class Exec>
void add_pdhg(const ts::Shape& shape) {
  add(machine<Exec>(), "tv_step/" + type_and_shape<T>(shape), [=] {
    const Denoising<T, Exec> problem{shape};
    const auto G = problem.gradient();
    const auto f = problem.misfit();
    const auto g = 0.1 * ts::group_l1(G.range());
    const int arrays = 3 + 2 * shape.rank();  // the data, and x and y in and out
    return iterating(problem.x, problem.iterations(), arrays, [=](ts::Index steps) {
      problem.x.assign(problem.noisy);
      return ts::pdhg(problem.x, f, g, G,
                      {.max_iterations = steps, .tau = 0.25, .sigma = 0.25, .primal_convexity = 0});
    });
  });
}

template <class T, class Exec>
void add_fista(const ts::Shape& shape) {
  add(machine<Exec>(), "fista_step/" + type_and_shape<T>(shape), [=] {
    const Denoising<T, Exec> problem{shape};
    const auto G = problem.gradient();
    const auto f = problem.misfit();
    const auto smooth = 0.1 * ts::group_huber(G.range(), 0.001) * G;
    constexpr int arrays = 5;  // the data, and x and its extrapolation in and out
    return iterating(problem.x, std::min(problem.iterations(), 100), arrays, [=](ts::Index steps) {
      problem.x.assign(problem.noisy);
      return ts::fista(problem.x, f, smooth, {.max_iterations = steps, .check_every = 50});
    });
  });
}

}  // namespace

void add_solver_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    constexpr ts::Index side = ts::detail::is_host<Exec> ? 4096 : 8192;
    constexpr ts::Index cube = ts::detail::is_host<Exec> ? 256 : 384;
    add_pdhg<float, Exec>({side, side});
    add_pdhg<float, Exec>({side - 1, side - 1});
    add_pdhg<float, Exec>({512, 512});
    add_pdhg<float, Exec>({cube, cube, cube});
    add_pdhg<float, Exec>({cube - 1, cube - 1, cube - 1});
    add_pdhg<float, Exec>({48, 48, 48});
    add_pdhg<double, Exec>({side, side});
    add_pdhg<ts::complex<float>, Exec>({side, side});
    add_fista<float, Exec>({side, side});
    add_fista<float, Exec>({cube, cube, cube});
  });
}

}  // namespace perf
