// Finite differences.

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

}  // namespace

void add_operator_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    constexpr ts::Index side = ts::detail::is_host<Exec> ? 4096 : 8192;
    constexpr ts::Index cube = ts::detail::is_host<Exec> ? 256 : 512;
    add_differences<float, Exec>({side, side});
    add_differences<float, Exec>({cube, cube, cube});
    add_differences<float, Exec>({cube - 1, cube - 1, cube - 1});
    add_differences<float, Exec>({15, side / 2, side / 2});  // slices that outgrow the caches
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
  });
}

}  // namespace perf
