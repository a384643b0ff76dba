// Times steps of TV and CG on a volume, in the threads of one process or in the ranks of an MPI
// job. scaling.py runs it at several sizes.

#include <algorithm>
#include <chrono>
#include <iostream>

#include "../programs/job.hpp"

namespace ts = tenspace;

namespace {

/// The median of three calls after a first, each from when all ranks start until all have finished.
double seconds_per_step(const programs::Job& job, ts::Index steps,
                        const std::function<ts::SolverReport()>& solve) {
  std::array<double, 4> seconds{};
  for (double& taken : seconds) {
    job.together([] {});
    const auto start = std::chrono::steady_clock::now();
    if (solve().iterations != steps) throw ts::Error("the solver stopped early");
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(seconds.begin() + 1, seconds.end());
  return seconds[2] / static_cast<double>(steps);
}

}  // namespace

int main(int argc, char** argv) try {
  const ts::Runtime runtime(argc, argv);
  if (argc != 4) throw ts::ValueError("usage: tenspace-scaling SLICES SIDE STEPS");
  const programs::Job job;
  const ts::Index side = std::stol(argv[2]);
  const ts::Index steps = std::stol(argv[3]);
  const auto U = job.spread(ts::uniform_grid<float, ts::Host>({std::stol(argv[1]), side, side}));
  const auto data = ts::Generator(1).uniform(U);
  const auto x = U.empty();

  const auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
  const auto f = 0.5 * ts::l2_squared(U).translated(data);
  const auto g = 0.1 * ts::group_l1(G.range());
  const double tv = seconds_per_step(job, steps, [&] {
    x.assign(data);
    return ts::pdhg(x, f, g, G, {.max_iterations = steps});
  });
  const double tv_norm = ts::norm(x);

  const double cg = seconds_per_step(job, steps, [&] {
    x.assign(0);
    return ts::cg(x, -ts::laplacian(U), data, {.max_iterations = steps});
  });
  const double cg_norm = ts::norm(x);

  if (job.is_first())
    std::cout << "TV " << tv << ' ' << tv_norm << "\nCG " << cg << ' ' << cg_norm << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
