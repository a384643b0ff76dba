// The calls of overheads.py in C++. It prints the name and the least seconds of each.

#include <chrono>
#include <iostream>

#include <tenspace/tenspace.hpp>

namespace {

namespace ts = tenspace;

template <class Call>
void print_time(const std::string& name, int count, const Call& call) {
  double least = HUGE_VAL;
  for (int round = 0; round < 5; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < count; ++k) call();
    Kokkos::fence();
    const std::chrono::duration<double> all = std::chrono::steady_clock::now() - start;
    least = std::min(least, all.count() / count);
  }
  std::cout << name << ' ' << least << '\n';
}

void time_small_calls() {
  constexpr int count = 2000;
  const auto U = ts::uniform_grid<float>({4, 4});
  const auto G = ts::gradient(U);
  const auto f = ts::l1(U);
  const auto x = U.one();
  const auto y = U.one();
  const auto out = U.one();
  const auto field = G(x);
  print_time("x+y", count, [&] { ts::eval(x + y); });
  print_time("lincomb", count, [&] { ts::lincomb(2, x, 3, y, out); });
  print_time("norm", count, [&] { ts::norm(x); });
  print_time("inner", count, [&] { ts::inner(x, y); });
  print_time("G(x)", count, [&] { G(x); });
  print_time("G(x,out)", count, [&] { G.apply(x, field); });
  print_time("prox", count, [&] { f.prox(0.5, x, out); });
}

void time_solvers(ts::Index side, ts::Index iterations) {
  const auto U = ts::uniform_grid<float>({side, side});
  const auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
  const auto data = ts::Generator(0).normal(U);
  const auto f = 0.5 * ts::l2_squared(U).translated(data);
  const auto g = 0.5 * ts::group_l1(G.range());
  const auto A = -ts::laplacian(U);
  print_time("pdhg/" + std::to_string(side), 1, [&] {
    ts::pdhg(U.zero(), f, g, G, {.max_iterations = iterations, .tau = 0.01, .primal_convexity = 0});
  });
  print_time("cg/" + std::to_string(side), 1,
             [&] { ts::cg(U.zero(), A, data, {.max_iterations = iterations}); });
}

}  // namespace

int main(int argc, char** argv) try {
  const ts::Runtime runtime(argc, argv);
  time_small_calls();
  time_solvers(512, 500);
  time_solvers(2048, 50);
} catch (const std::exception& error) {
  std::cerr << "tenspace-twin: " << error.what() << '\n';
  return 1;
}
