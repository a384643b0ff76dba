// Finite differences, and conjugate gradients on a Laplacian. An iteration's time is that of a
// whole call, set-up included, over its iterations.

#include "harness.hpp"

namespace perf {
namespace {

template <class T, class Exec>
void add_differences(const ts::Shape& shape) {
  const std::string name = type_and_shape<T>(shape);
  const auto grid = [=] { return ts::uniform_grid<T, Exec>(shape); };
  add(machine<Exec>(), "gradient/" + name, [=] { return applying(ts::gradient(grid())); });
  add(machine<Exec>(), "divergence/" + name,
      [=] { return applying(ts::divergence(ts::power_space(grid(), shape.rank()))); });
  add(machine<Exec>(), "laplacian/" + name, [=] { return applying(ts::laplacian(grid())); });
}

template <class T, class Exec>
void add_cg(const ts::Shape& shape) {
  add(machine<Exec>(), "cg_step/" + type_and_shape<T>(shape), [=] {
    constexpr int iterations = ts::detail::is_host<Exec> ? 20 : 100;
    const auto U = ts::uniform_grid<T, Exec>(shape);
    const auto A = -ts::laplacian(U);
    const auto b = U.element(noise<T, Exec>(shape));
    const auto x = U.empty();
    const auto solve = [=](ts::Index steps) {
      x.assign(0);
      const auto report = ts::cg(x, A, b, {.max_iterations = steps});
      if (report.iterations != steps) throw ts::Error("cg " + to_string(report.stop_reason));
    };
    constexpr int arrays = 8;  // p and r for the sums, and then x, r and p in and out
    return Workload{.run = [=] { solve(iterations); },
                    .bytes = static_cast<double>(shape.size()) * arrays * sizeof(T),
                    .repeats = iterations,
                    .sample = [=] { return solve(sampled_steps), samples(x.tensor()); }};
  });
}

}  // namespace

void add_operator_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    constexpr ts::Index side = ts::detail::is_host<Exec> ? 4096 : 8192;
    constexpr ts::Index cube = ts::detail::is_host<Exec> ? 256 : 512;
    add_differences<float, Exec>({side, side});
    add_differences<float, Exec>({cube, cube, cube});
    add_differences<float, Exec>({cube - 1, cube - 1, cube - 1});
    add_differences<double, Exec>({side, side});
    add_differences<double, Exec>({cube, cube, cube});
    add(machine<Exec>(), "gradient/float/colour" + std::to_string(side / 2), [] {
      return applying(
          ts::gradient(ts::power_space(ts::uniform_grid<float, Exec>({side / 2, side / 2}), 3)));
    });
    add(machine<Exec>(), "gradient/float/staggered" + std::to_string(side), [] {
      return applying(
          ts::gradient(ts::uniform_grid<float, Exec>({side, side}), {ts::Differencing::staggered}));
    });
    add(machine<Exec>(), "gradient/float/1024channels128", [] {
      return applying(
          ts::gradient(ts::power_space(ts::uniform_grid<float, Exec>({128, 128}), 1024)));
    });
    add_cg<float, Exec>({256, 256, 256});
    add_cg<double, Exec>({256, 256, 256});
  });
}

}  // namespace perf
