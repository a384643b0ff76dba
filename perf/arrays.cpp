// The array layer on odd and narrow shapes, and the work that has no peer here.

#include "harness.hpp"

namespace perf {
namespace {

/// Times `work(x, y, out)` on three float arrays of `shape`, of which it moves `arrays`.
template <class Exec, class Work>
void add_case(const std::string& name, const ts::Shape& shape, double arrays, const Work& work) {
  add(machine<Exec>(), name, [=] {
    const auto x = noise<float, Exec>(shape);
    const auto y = noise<float, Exec>(shape, 1);
    const auto out = noise<float, Exec>(shape);
    return Workload{[=] { work(x, y, out); }, arrays * x.size() * sizeof(float)};
  });
}

template <class Exec>
void add_for_backend() {
  using Array = const ts::Tensor<float, Exec>&;
  const ts::Index count = stream_bytes<Exec> / sizeof(float);
  const auto side = static_cast<ts::Index>(std::sqrt(count));
  const ts::Shape square{side, side};
  const ts::Shape odd{side - 1, side - 1};
  const ts::Shape narrow{count / 3, 3};

  add_case<Exec>("assign/float", count, 2, [](Array x, Array /*y*/, Array out) { out.assign(x); });
  add_case<Exec>("transposed_add/float/odd", odd, 3,
                 [](Array x, Array y, Array out) { out.assign(x + y.transpose()); });
  add_case<Exec>("row_add/float/narrow", narrow, 2,
                 [](Array x, Array y, Array out) { out.assign(x + y(0)); });

  for (const int axis : {0, 1}) {
    const auto sum = [axis](Array x, Array /*y*/, Array /*out*/) { ts::sum(x, axis); };
    const std::string name = "sum_axis" + std::to_string(axis) + "/float";
    add_case<Exec>(name + "/odd", odd, 1, sum);
    add_case<Exec>(name + "/narrow", narrow, axis == 0 ? 1 : 4.0 / 3, sum);
    add_case<Exec>("cumsum_axis" + std::to_string(axis) + "/float", square, 2,
                   [axis](Array x, Array /*y*/, Array /*out*/) { ts::cumsum(x, axis); });
  }
  add_case<Exec>("argmax_axis1/float", square, 1,
                 [](Array x, Array /*y*/, Array /*out*/) { ts::argmax(x, 1); });
  add_case<Exec>("sort/float", count / 16, 2,
                 [](Array x, Array /*y*/, Array /*out*/) { ts::sort(x); });
  add_case<Exec>("normal/float", count, 1, [](Array x, Array /*y*/, Array /*out*/) {
    ts::Generator(1).normal<float, Exec>(x.shape());
  });
}

}  // namespace

void add_array_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) { add_for_backend<Exec>(); });
}

}  // namespace perf
