// Total-variation denoising through the public solver. A step's time is that of a whole call,
// set-up and residual checks included, over its iterations.

#include "harness.hpp"

namespace perf {
namespace {

template <class T, class Exec>
void add_denoising(const std::string& name, const ts::Shape& shape) {
  add(machine<Exec>(), "tv_step/" + name, [=] {
    const int iterations = ts::detail::is_host<Exec> && shape.size() > 1 << 20 ? 50 : 500;
    const auto U = ts::uniform_grid<T, Exec>(shape);
    const auto noisy = U.element(noise<T, Exec>(shape));
    const auto x = U.empty();
    const auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
    const auto f = 0.5 * ts::l2_squared(U).translated(noisy);
    const auto g = 0.1 * ts::group_l1(G.range());
    const auto solve = [=] {
      x.assign(noisy);
      const auto report = ts::pdhg(x, f, g, G, {.max_iterations = iterations});
      if (report.iterations != iterations) throw ts::Error("pdhg " + to_string(report.stop_reason));
    };
    const int arrays = 3 + 2 * shape.rank();  // the data, and x and y in and out
    return Workload{solve, static_cast<double>(shape.size()) * arrays * sizeof(T), 0, iterations};
  });
}

}  // namespace

void add_pdhg_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    constexpr ts::Index side = ts::detail::is_host<Exec> ? 4096 : 8192;
    constexpr ts::Index cube = ts::detail::is_host<Exec> ? 256 : 384;
    add_denoising<float, Exec>("float/" + std::to_string(side), {side, side});
    add_denoising<float, Exec>("float/" + std::to_string(side - 1), {side - 1, side - 1});
    add_denoising<float, Exec>("float/512", {512, 512});
    add_denoising<float, Exec>("float/cube" + std::to_string(cube), {cube, cube, cube});
    add_denoising<double, Exec>("double/" + std::to_string(side), {side, side});
  });
}

}  // namespace perf
