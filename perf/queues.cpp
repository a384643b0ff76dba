// Transfers with and without overlap, graphs, and the pool.

#include "harness.hpp"

namespace perf {
namespace {

using Device = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;

constexpr ts::Index floats_in_2_gib = ts::Index{1} << 29;

ts::Tensor<float, Host> host_ones(bool is_pinned, ts::Index size = floats_in_2_gib) {
  const auto vector = is_pinned ? ts::empty_pinned<float>(size) : ts::empty<float, Host>(size);
  vector.assign(1);
  return vector;
}

/// y += 2 x, where 4 GiB of y go up and come down, and x is on the device.
Workload round_trip_axpy(int lanes, ts::Index chunks) {
  const auto x = ts::ones<float>(2 * floats_in_2_gib);
  const auto axpy = [x](const ts::Chunk& chunk, const auto& y) {
    ts::axpy(2, x(ts::slice(chunk.start, chunk.start + chunk.size)), y);
  };
  return {[=, y = host_ones(true, x.size()), pipeline = ts::Pipeline<>(lanes)] {
            pipeline.run({y.size() / chunks}, axpy, ts::in_out(y));
          },
          4.0 * floats_in_2_gib * sizeof(float)};
}

/// The same where 2 GiB each of x and y go up, and y comes down.
Workload streamed_axpy(bool is_pinned, int lanes, ts::Index chunks) {
  const auto axpy = [](const ts::Chunk&, const auto& x, const auto& y) { ts::axpy(2, x, y); };
  return {
      [=, x = host_ones(is_pinned), y = host_ones(is_pinned), pipeline = ts::Pipeline<>(lanes)] {
        pipeline.run({x.size() / chunks}, axpy, ts::input(x), ts::in_out(y));
      },
      3.0 * floats_in_2_gib * sizeof(float)};
}

/// The limit of that: its three copies made by Kokkos, with nothing between them to wait for.
Workload bare_copies(bool is_pinned, bool is_overlapped) {
  const ts::Queue<> up;
  const ts::Queue<> down = is_overlapped ? ts::Queue<>() : up;
  const auto copy = []<class To, class From>(const ts::Queue<>& queue,
                                             const ts::Tensor<float, To>& to,
                                             const ts::Tensor<float, From>& from) {
    Kokkos::deep_copy(queue.exec(),
                      Kokkos::View<float*, typename To::memory_space>(to.data(), to.size()),
                      Kokkos::View<float*, typename From::memory_space>(from.data(), to.size()));
  };
  const auto device = ts::empty<float>({2, floats_in_2_gib});
  return {[=, x = host_ones(is_pinned), y = host_ones(is_pinned)] {
            copy(up, device(0), x), copy(up, device(0), x), copy(down, y, device(1));
            up.fence(), down.fence();
          },
          3.0 * floats_in_2_gib * sizeof(float)};
}

/// Many kernels that are each too short to hide their launch.
Workload short_kernels(bool is_recorded) {
  constexpr int count = 100;
  const auto x = noise<float, Device>(1024);
  const auto y = noise<float, Device>(x.shape());
  const std::function<void()> calls = [=] {
    for (int k = 0; k < count; ++k) y.assign(0.5F * (x + y));
  };
  const auto replay = [graph = ts::record(calls)] { graph.replay(); };
  return {is_recorded ? replay : calls, 3.0 * 1024 * sizeof(float), 0, count};
}

/// A new tensor at each step, for which the pool must not go to the system.
Workload eval_loop() {
  const auto x = noise<float, Device>(stream_bytes<Device> / 4);
  const auto y = std::make_shared<ts::Tensor<float>>(x.copy());
  return {[=] { *y = ts::eval(0.5F * (x + *y)); }, 3.0 * stream_bytes<Device>};
}

}  // namespace

void add_queue_benchmarks() {
  const Machine device = machine<Device>();
  add(device, "eval_loop", eval_loop);
  add(device, "short_kernels/launched", [] { return short_kernels(false); });
  add(device, "short_kernels/replayed", [] { return short_kernels(true); });
  if (ts::detail::is_host<Device>) return;
  add(device, "round_trip_axpy/at_once", [] { return round_trip_axpy(1, 1); });
  add(device, "round_trip_axpy/pipelined", [] { return round_trip_axpy(2, 64); });
  for (const bool is_pinned : {true, false}) {
    const std::string name = is_pinned ? "streamed_axpy/pinned" : "streamed_axpy/pageable";
    add(device, name + "/at_once", [=] { return streamed_axpy(is_pinned, 1, 1); });
    add(device, name + "/pipelined", [=] { return streamed_axpy(is_pinned, 2, 64); });
    add(device, name + "/bare_copies", [=] { return bare_copies(is_pinned, false); });
  }
  add(device, "streamed_axpy/pinned/bare_copies_overlapped",
      [] { return bare_copies(true, true); });
}

}  // namespace perf
