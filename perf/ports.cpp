// Whole programs in NumPy's style, beside loops by hand.

#include "ports.hpp"

#include "harness.hpp"
#include "peers/loops.hpp"

namespace perf {
namespace {

using ts::Index;
using ts::Shape;

template <class T, class Exec>
std::vector<ts::Tensor<T, Exec>> noise_of(const std::vector<Shape>& shapes) {
  std::vector<ts::Tensor<T, Exec>> arrays;
  for (int k = 0; const Shape& shape : shapes) arrays.push_back(noise<T, Exec>(shape, k++));
  return arrays;
}

/// Times `port` on noise of `shapes`, which moves at least `passes` arrays of the first shape.
template <class T, class Exec, class Port>
void add_port(const std::string& work, const std::vector<Shape>& shapes, double passes,
              const Port& port, Loops<T> by_hand = nullptr) {
  const std::string name = work + '/' + type_and_shape<T>(shapes.front());
  const double bytes = passes * static_cast<double>(shapes.front().size()) * sizeof(T);
  add(machine<Exec>(), name, [=] {
    const auto arrays = noise_of<T, Exec>(shapes);
    return Workload{.run = [=] { port(arrays.data()); },
                    .bytes = bytes,
                    .sample = [=] { return samples(port(arrays.data())); }};
  });
  if (ts::Backend<Exec>::name() != "serial" || by_hand == nullptr) return;
  add(machine<Exec>(), name + "@Loops", [=] {
    const auto arrays = noise_of<T, Exec>(shapes);
    const auto given = std::make_shared<LoopArrays<T>>();
    for (const auto& array : arrays) {
      given->inputs.push_back({array.data(), {array.shape().begin(), array.shape().end()}});
    }
    return Workload{.run = [arrays, given, by_hand] { by_hand(*given); },
                    .bytes = bytes,
                    .sample = [=] { return samples(ts::wrap(by_hand(*given))); }};
  });
}

template <class Exec>
void add_ports() {
  using D = const ts::Tensor<double, Exec>*;
  using F = const ts::Tensor<float, Exec>*;
  constexpr bool is_host = ts::detail::is_host<Exec>;
  const Index scale = is_host ? 1 : 8;  // of the side of a square

  const Shape square{700 * scale, 700 * scale};
  add_port<double, Exec>(
      "jacobi_2d", {square, square}, 200, [](D x) { return ports::jacobi_2d(x[0], x[1]); },
      loops::jacobi_2d);
  add_port<double, Exec>(
      "fdtd_2d", {square, square, square}, 500,
      [](D x) { return ports::fdtd_2d(x[0], x[1], x[2]); }, loops::fdtd_2d);
  const Shape cube = is_host ? Shape{70, 70, 70} : Shape{280, 280, 280};
  add_port<double, Exec>(
      "heat_3d", {cube, cube}, 200, [](D x) { return ports::heat_3d(x[0], x[1]); }, loops::heat_3d);
  const Shape box = is_host ? Shape{96, 96, 96} : Shape{384, 384, 384};
  add_port<float, Exec>(
      "periodic_diffusion", {box, box}, 40,
      [](F x) { return ports::periodic_diffusion(x[0], x[1]); }, loops::periodic_diffusion);

  const Shape inner{128 * scale, 128 * scale, 64};
  const std::vector<Shape> layers{{inner[0] + 4, inner[1] + 4, 64}, inner, inner};
  add_port<double, Exec>(
      "hdiff", layers, 13,
      [](D x) {
        return ports::hdiff(x[0], x[1], x[2], [](const auto& stage) { return ts::eval(stage); });
      },
      loops::hdiff_in_stages);
  add_port<double, Exec>(
      "hdiff_lazy", layers, 3, [](D x) { return ports::hdiff(x[0], x[1], x[2], std::identity{}); },
      loops::hdiff);
  const Shape cavity{101 * scale, 101 * scale};
  add_port<double, Exec>(
      "cavity_flow", {cavity, cavity, cavity}, 12500,
      [](D x) { return ports::cavity_flow(x[0], x[1], x[2]); }, loops::cavity_flow);

  const Index bodies = 500 * scale;
  add_port<double, Exec>(
      "nbody", {{bodies, 3}, {bodies, 3}, {bodies, 1}}, 21.0 * 10 * static_cast<double>(bodies) / 3,
      [](D x) { return ports::nbody(x[0], x[1], x[2]); }, loops::nbody);
  const Shape scores{16 * scale * scale, 16, 128, 128};
  add_port<float, Exec>(
      "softmax_written_out", {scores}, 6, [](F x) { return ports::softmax_written_out(x[0]); },
      loops::softmax);
  add_port<float, Exec>(
      "softmax", {scores}, 2, [](F x) { return ts::softmax(x[0], -1); }, loops::softmax);
  add_port<double, Exec>(
      "go_fast", {{2000 * scale, 2000 * scale}}, 2, [](D x) { return ports::go_fast(x[0]); },
      loops::go_fast);
  const Shape pixels{400000 * scale * scale};
  add_port<double, Exec>(
      "azimint_naive", {pixels, pixels}, 100 * 1.375,
      [](D x) { return ports::azimint_naive(x[0], x[1]); }, loops::azimint_naive);
  add_port<double, Exec>(
      "azimint_hist", {pixels, pixels}, 4, [](D x) { return ports::azimint_hist(x[0], x[1]); },
      loops::azimint_hist);
  const Index width = 2000 * scale;
  add_port<float, Exec>("mlp", {{width, width}, {width, width}, {width, 1000}, {8, width}}, 2,
                        [](F x) { return ports::mlp(x[3], x[0], x[1], x[2]); });

  const Shape tokens{4096 * scale * scale, 768};
  add_port<float, Exec>(
      "layer_norm", {tokens, tokens[1]}, 4, [](F x) { return ports::layer_norm(x[0], x[1]); },
      loops::layer_norm);
  add_port<float, Exec>(
      "log_softmax", {{128 * scale * scale, 32000}}, 3,
      [](F x) { return ports::log_softmax(x[0]); }, loops::log_softmax);
  add_port<float, Exec>(
      "nearest_centre", {{8192 * scale * scale, 32}, {64, 32}}, 5,
      [](F x) { return ports::nearest_centre(x[0], x[1]); }, loops::nearest_centre);
  const Shape places{1000000 * scale * scale};
  add_port<double, Exec>(
      "arc_distance", {places, places, places, places}, 5,
      [](D x) { return ports::arc_distance(x[0], x[1], x[2], x[3]); }, loops::arc_distance);
}

}  // namespace

void add_port_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) { add_ports<Exec>(); });
}

}  // namespace perf
