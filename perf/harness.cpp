#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <vector>

namespace perf {
namespace {

double time_batch(const std::function<void()>& run, const std::function<void()>& fence, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) run();
  fence();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

std::string as_text(const std::vector<double>& numbers) {
  std::ostringstream text;
  for (const double number : numbers) text << ' ' << std::setprecision(12) << number;
  return text.str().substr(1);
}

}  // namespace

double seconds_per_call(const std::function<void()>& run, const std::function<void()>& fence) {
  constexpr double batch_seconds = 0.02;
  constexpr double slow_call_seconds = 0.2;
  const double once = time_batch(run, fence, 1);
  const int calls = static_cast<int>(std::ceil(batch_seconds / once));
  std::vector<double> times(once > slow_call_seconds ? 3 : 7);
  for (double& time : times) time = time_batch(run, fence, calls);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void add(const Machine& machine, const std::string& name, std::function<Workload()> prepare) {
  const auto measure = [machine, prepare = std::move(prepare)](benchmark::State& state) {
    const double limit = machine.copy_bandwidth();
    const Workload work = prepare();
    if (work.sample) state.SetLabel(as_text(work.sample()));
    work.run();  // loads the kernel and fills the pool
    const std::size_t allocations_when_warm = machine.memory_usage().allocations;
    double seconds = 0;
    while (state.KeepRunning()) {
      seconds = seconds_per_call(work.run, machine.fence) / work.repeats;
      state.SetIterationTime(seconds);
    }
    state.counters["GB/s"] = work.bytes / seconds / 1e9;
    state.counters["of_copy"] = work.bytes / seconds / limit;
    state.counters["allocations"] =
        static_cast<double>(machine.memory_usage().allocations - allocations_when_warm);
    if (work.flops > 0) state.counters["GFLOP/s"] = work.flops / seconds / 1e9;
  };
  benchmark::RegisterBenchmark((machine.name + '/' + name).c_str(), measure)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

}  // namespace perf

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  const tenspace::Runtime runtime(argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  tenspace::for_each_backend([](auto backend) {
    benchmark::AddCustomContext(std::string(backend.name()), backend.description());
  });
  perf::add_formula_benchmarks();
  perf::add_streaming_benchmarks();
  perf::add_array_benchmarks();
  perf::add_call_benchmarks();
  perf::add_port_benchmarks();
  perf::add_gemm_benchmarks();
  perf::add_sparse_benchmarks();
  perf::add_fft_benchmarks();
  perf::add_queue_benchmarks();
  perf::add_operator_benchmarks();
  perf::add_solver_benchmarks();
  perf::add_krylov_benchmarks();
  perf::add_problem_benchmarks();
  perf::add_imaging_benchmarks();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
} catch (const std::exception& error) {
  std::cerr << "tenspace-bench: " << error.what() << '\n';
  return 1;
}
