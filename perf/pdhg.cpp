// Total-variation denoising through the public solver. A step's time is that of a whole call,
// set-up and residual checks included, over its iterations.

#include "harness.hpp"

namespace perf {
namespace {

template <class T, class Exec>
void add_denoising(const ts::Shape& shape) {
  add(machine<Exec>(), "tv_step/" + type_and_shape<T>(shape), [=] {
    const int iterations = ts::detail::is_host<Exec> && shape.size() > 1 << 20 ? 50 : 500;
    const auto U = ts::uniform_grid<T, Exec>(shape);
    const auto noisy = U.element(noise<T, Exec>(shape));
    const auto x = U.empty();
    const auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
    const auto f = 0.5 * ts::l2_squared(U).translated(noisy);
    const auto g = 0.1 * ts::group_l1(G.range());
    const auto solve = [=](ts::Index steps) {
      x.assign(noisy);
      const auto report = ts::pdhg(
          x, f, g, G, {.max_iterations = steps, .tau = 0.25, .sigma = 0.25, .primal_convexity = 0});
      if (report.iterations != steps) throw ts::Error("pdhg " + to_string(report.stop_reason));
    };
    const int arrays = 3 + 2 * shape.rank();  // the data, and x and y in and out
    return Workload{.run = [=] { solve(iterations); },
                    .bytes = static_cast<double>(shape.size()) * arrays * sizeof(T),
                    .repeats = iterations,
                    .sample = [=] { return solve(sampled_steps), samples(x.tensor()); }};
  });
}

}  // namespace

void add_pdhg_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    constexpr ts::Index side = ts::detail::is_host<Exec> ? 4096 : 8192;
    constexpr ts::Index cube = ts::detail::is_host<Exec> ? 256 : 384;
    add_denoising<float, Exec>({side, side});
    add_denoising<float, Exec>({side - 1, side - 1});
    add_denoising<float, Exec>({512, 512});
    add_denoising<float, Exec>({cube, cube, cube});
    add_denoising<double, Exec>({side, side});
  });
}

}  // namespace perf
