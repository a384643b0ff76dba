// Counts the iterations that bring seven imaging problems within 0.1% of their least objective:
// with the steps that the solvers choose, in three systems of units, and with the best constant
// steps of PDHG that a search finds. Usage: tenspace-count-steps PICTURE.png

#include <cmath>
#include <iomanip>
#include <iostream>

#include "solvers/imaging_problems.hpp"

namespace {

namespace ts = tenspace;
using Exec = Kokkos::DefaultExecutionSpace;
using Problem = tests::ImagingProblem<double, Exec>;

constexpr ts::Index side = 48;
constexpr ts::Index limit = 4000;

ts::Tensor<double> thumbnail(const char* path) {
  const auto photograph = ts::load_png<double>(path);
  const ts::Index block = std::min(photograph.shape()[0], photograph.shape()[1]) / side;
  const auto square = photograph(ts::slice(0, side * block), ts::slice(0, side * block)).copy();
  return ts::mean(square.reshape({side, block, side, block}), {1, 3});
}

/// `solve(x, callback)` calls a solver.
template <class Solve>
ts::Index iterations_to(double goal, const Problem& problem, const Solve& solve) {
  const auto is_short = [&](const auto& x, const ts::Progress& /*progress*/) {
    return problem.objective(x) > goal;
  };
  const ts::SolverReport report = solve(problem.f.space().zero(), ts::every(5, is_short));
  return report.stop_reason == ts::StopReason::callback ? report.iterations : limit;
}

/// Tries powers of 3 for the σ ‖L‖ of the data term and for that of the others.
ts::Index best_of_constant_steps(double goal, const Problem& problem, ts::Index best) {
  std::vector<double> norms;
  for (const auto& term : problem.terms) norms.push_back(ts::operator_norm(term.op));
  for (int first = -6; first < 4; ++first) {
    for (int other = -6; other < 4; ++other) {
      std::vector<double> sigmas;
      double total = 0;
      for (const double norm : norms) {
        sigmas.push_back(std::pow(3, sigmas.empty() ? first : other) / norm);
        total += sigmas.back() * norm * norm;
      }
      const ts::PdhgOptions options{.max_iterations = best, .tau = 0.98 / total, .sigma = sigmas};
      best = std::min(best, iterations_to(goal, problem, [&](const auto& x, auto callback) {
                        return ts::pdhg(x, problem.f, problem.terms, options, callback);
                      }));
    }
  }
  return best;
}

void print_row(std::string_view name, const ts::Tensor<double>& picture) {
  const Problem plain = tests::imaging_problem(name, picture, {});
  const auto x = plain.f.space().zero();
  ts::pdhg(x, plain.f, plain.terms, {.max_iterations = 20000});
  const double goal = 1.001 * plain.objective(x);

  const auto print_counts = [&](const auto& solve) {
    ts::Index most = 0;
    std::cout << " |";
    for (const tests::Units& units : {tests::Units{}, {.data = 6e4}, {.cell = 1e-3}}) {
      const Problem problem = tests::imaging_problem(name, picture, units);
      const ts::Index count = iterations_to(goal, problem, [&](const auto& start, auto callback) {
        return solve(start, problem, callback);
      });
      std::cout << ' ' << count;
      most = std::max(most, count);
    }
    return most;
  };
  std::cout << "| " << name;
  const ts::Index chosen = print_counts([](const auto& start, const Problem& own, auto callback) {
    return ts::pdhg(start, own.f, own.terms, {limit}, callback);
  });
  const ts::Index best = best_of_constant_steps(goal, plain, 4 * chosen);
  std::cout << " | " << best << " | " << std::setprecision(2)
            << static_cast<double>(chosen) / static_cast<double>(best);
  print_counts([](const auto& start, const Problem& own, auto callback) {
    return ts::linearized_admm(start, own.f, own.terms, {limit}, callback);
  });
  print_counts([](const auto& start, const Problem& own, auto callback) {
    return ts::douglas_rachford(start, own.f, own.terms, {limit}, callback);
  });
  std::cout << " |" << std::endl;  // NOLINT(performance-avoid-endl): a row takes seconds
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw ts::ValueError("usage: tenspace-count-steps PICTURE.png");
  const ts::Runtime runtime;
  const auto picture = thumbnail(argv[1]);
  std::cout << "| Problem | PDHG | Best constant steps | Ratio | ADMM | Douglas-Rachford |\n"
            << "|---|---|---|---|---|---|\n";
  for (const std::string_view name : tests::imaging_problems) print_row(name, picture);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
