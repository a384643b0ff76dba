#pragma once

#include <functional>
#include <string>

#include <benchmark/benchmark.h>

#include "values.hpp"

namespace perf {

/// One thing to time. `run` queues `repeats` times the work that `bytes` and `flops` count.
struct Workload {
  std::function<void()> run;
  double bytes = 0;  ///< the least that must cross the memory bus
  double flops = 0;
  int repeats = 1;

  /// Does the work, and gives the `samples` of its result, which peers must match.
  std::function<std::vector<double>()> sample = {};
};

/// Where a workload runs.
struct Machine {
  std::string name;
  std::function<void()> fence;
  std::function<double()> copy_bandwidth;  ///< bytes read plus written, per second
  std::function<ts::MemoryUsage()> memory_usage;
};

/// The median time of `run`, which is warm, over a few synchronised batches.
double seconds_per_call(const std::function<void()>& run, const std::function<void()>& fence);

/// Registers `machine/name`, where a name is `work/type/shape`, and a peer's has `@peer` after
/// that. `prepare` runs only if the benchmark is selected, and outside the timing.
void add(const Machine& machine, const std::string& name, std::function<Workload()> prepare);

/// Sizes that leave the caches far behind, yet fit a small machine's memory.
template <class Exec>
inline constexpr ts::Index stream_bytes = ts::detail::is_host<Exec> ? 1 << 28 : 1 << 30;

/// Such as `float/512x512`.
template <class T>
std::string type_and_shape(const ts::Shape& shape) {
  std::string text = ts::detail::scalar_name<T>();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    text += (axis == 0 ? '/' : 'x') + std::to_string(shape[axis]);
  }
  return text;
}

/// An operator on noise, which reads and writes each entry once.
template <ts::Mapping A>
Workload applying(const A& op) {
  using T = typename A::domain_type::value_type;
  const auto x =
      op.domain().element(noise<T, typename A::domain_type::execution_space>(op.domain().shape()));
  const auto y = op.range().empty();
  const auto run = [=] { op.apply(x, y); };
  return {.run = run, .bytes = static_cast<double>(x.size() + y.size()) * sizeof(T), .sample = [=] {
            return run(), samples(y.tensor());
          }};
}

/// The limit that shares are taken of: a large copy by Kokkos, which on a GPU is the driver's own.
template <class Exec>
Workload plain_copy() {
  using View = Kokkos::View<float*, typename Exec::memory_space>;
  const auto from = noise<float, Exec>(stream_bytes<Exec> / 4);
  const auto to = noise<float, Exec>(from.shape());
  const View source(from.template view<1>().data(), from.size());
  const View target(to.template view<1>().data(), to.size());
  return {[from, to, source, target] { Kokkos::deep_copy(Exec{}, target, source); },
          2.0 * stream_bytes<Exec>};
}

template <class Exec>
Machine machine() {
  const auto fence = [] { ts::Queue<Exec>::current().fence(); };
  const auto bandwidth = [fence] {
    static const double measured = [&] {
      const Workload copy = plain_copy<Exec>();
      copy.run();
      return copy.bytes / seconds_per_call(copy.run, fence);
    }();
    return measured;
  };
  return {std::string(ts::Backend<Exec>::name()), fence, bandwidth, ts::memory_usage<Exec>};
}

void add_formula_benchmarks();
void add_streaming_benchmarks();
void add_array_benchmarks();
void add_call_benchmarks();
void add_port_benchmarks();
void add_gemm_benchmarks();
void add_sparse_benchmarks();
void add_fft_benchmarks();
void add_queue_benchmarks();
void add_operator_benchmarks();
void add_solver_benchmarks();
void add_krylov_benchmarks();
void add_problem_benchmarks();
void add_imaging_benchmarks();

}  // namespace perf
