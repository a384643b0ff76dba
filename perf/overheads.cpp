// What an expression costs beside a loop that is compiled the same way: on small arrays, and
// without optimisation. CMake builds this at -O3, -Og and -O0.

#include <chrono>
#include <cstdio>
#include <iostream>

#include <tenspace/array/array.hpp>
#include <tenspace/core/backend.hpp>

namespace {

namespace ts = tenspace;
using ts::Index;
using Array = ts::Tensor<double>;

/// The least time of a call in ns, for two calls that take turns.
template <class Own, class Loop>
void compare(const char* name, const Own& own, const Loop& loop) {
  const auto time = [](const auto& call, int count) {
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < count; ++k) {
      call();
      asm volatile("" ::: "memory");
    }
    Kokkos::fence();
    const std::chrono::duration<double, std::nano> all = std::chrono::steady_clock::now() - start;
    return all.count() / count;
  };
  time(own, 1), time(loop, 1);
  const int count = 1 + static_cast<int>(5e6 / time(own, 3));
  double of_own = HUGE_VAL;
  double of_loop = HUGE_VAL;
  for (int round = 0; round < 15; ++round) {
    of_own = std::min(of_own, time(own, count));
    of_loop = std::min(of_loop, time(loop, count));
  }
  std::printf("%-24s %12.0f ns, the loop %12.0f ns: %.2f\n", name, of_own, of_loop,
              of_own / of_loop);
}

/// A bare loop on a CPU, and a bare launch on a GPU.
template <class Body>
void bare_loop(Index count, const Body& body) {
  if constexpr (ts::detail::is_host<ts::Device>) {
    for (Index k = 0; k < count; ++k) body(k);
  } else {
    Kokkos::parallel_for(count, body);
  }
}

}  // namespace

// nvcc takes lambdas for the device only in functions that can be named.
namespace perf {

void small_arrays(Index count) {
  const Array x = ts::ones<double>(count);
  const Array y = x.copy();
  const Array z = x.copy();
  const double* const a = x.data();
  const double* const b = y.data();
  double* const c = z.data();
  std::printf("%ld entries\n", count);
  const auto combine = KOKKOS_LAMBDA(Index k) { c[k] = 2 * a[k] + 3 * b[k]; };
  compare("z = 2 x + 3 y", [&] { z.assign(2 * x + 3 * y); }, [&] { bare_loop(count, combine); });
  const auto add = KOKKOS_LAMBDA(Index k) { c[k] += a[k]; };
  compare("z += x", [&] { z += x; }, [&] { bare_loop(count, add); });
  const auto differ = KOKKOS_LAMBDA(Index k) { c[k + 1] = a[k + 1] - a[k]; };
  const ts::Slice tail = ts::slice(1, {});
  compare(
      "z[1:] = x[1:] - x[:-1]", [&] { z(tail).assign(x(tail) - x(ts::slice({}, -1))); },
      [&] { bare_loop(count - 1, differ); });
  double total = 0;
  const auto term = KOKKOS_LAMBDA(Index k, double& sum) { sum += a[k] * b[k]; };
  compare(
      "sum(x y)", [&] { total = ts::sum(x * y); },
      [&] {
        if constexpr (ts::detail::is_host<ts::Device>) {
          double sum = 0;
          for (Index k = 0; k < count; ++k) term(k, sum);
          *c = sum;
        } else {
          Kokkos::parallel_reduce(count, term, total);
        }
      });
}

struct Average {
  KOKKOS_FUNCTION double operator()(const ts::Neighbours<double, 2>& u) const {
    return 0.2 * (u(0, 0) + u(0, -1) + u(0, 1) + u(1, 0) + u(-1, 0));
  }
};

void sweeps(Index side) {
  const Array x = ts::ones<double>({side, side});
  const Array y = x.copy();
  const Kokkos::View<double**, Kokkos::LayoutRight> u(x.data(), side, side);
  const Kokkos::View<double**, Kokkos::LayoutRight> v(y.data(), side, side);
  const auto row = KOKKOS_LAMBDA(Index i) {
    for (Index j = 1; j < side - 1; ++j) {
      v(i, j) = 0.2 * (u(i, j) + u(i, j - 1) + u(i, j + 1) + u(i + 1, j) + u(i - 1, j));
    }
  };
  const auto by_kokkos = [&] { Kokkos::parallel_for(Kokkos::RangePolicy<>(1, side - 1), row); };
  const ts::Slice in = ts::slice(1, -1);
  const ts::Slice lo = ts::slice({}, -2);
  const ts::Slice hi = ts::slice(2, {});
  std::printf("%ld by %ld entries\n", side, side);
  compare(
      "a sweep by slices",
      [&] { y(in, in).assign(0.2 * (x(in, in) + x(in, lo) + x(in, hi) + x(hi, in) + x(lo, in))); },
      by_kokkos);
  compare(
      "a sweep by neighbours", [&] { y.assign(ts::map(Average{}, ts::neighbours<2>(x))); },
      by_kokkos);
  double total = 0;
  const auto row_sum = KOKKOS_LAMBDA(Index i, double& sum) {
    for (Index j = 0; j < side; ++j) sum += u(i, j) * v(i, j);
  };
  compare(
      "sum(x y)", [&] { total = ts::sum(x * y); },
      [&] { Kokkos::parallel_reduce(side, row_sum, total); });
}

}  // namespace perf

int main(int argc, char** argv) try {
  const ts::Runtime runtime(argc, argv);
  for (const Index count : {16, 1024}) perf::small_arrays(count);
  if constexpr (ts::detail::is_host<ts::Device>) perf::sweeps(500);
} catch (const std::exception& error) {
  std::cerr << "tenspace-overheads: " << error.what() << '\n';
  return 1;
}
