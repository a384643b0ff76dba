// Every local problem fuses in every solver, and has the iterates of the reference.

#include "fusion/gpu_tiles.hpp"
#include "fusion/problems.hpp"

namespace tests {
namespace {

template <class Scalar>
using OnDefault = Config<Scalar, Kokkos::DefaultExecutionSpace>;
using FusedTypes = ::testing::Types<OnDefault<float>, OnDefault<double>,
                                    OnDefault<ts::complex<float>>, OnDefault<ts::complex<double>>>;
TYPED_SUITE(Fused, FusedTypes);

enum class Coverage { pdhg, all };

template <class Fixture, class Problem>
void check_problem(Problems<Fixture>& table, const Problem& problem, double unit,
                   Coverage coverage) {
  using T = typename Fixture::T;
  using Exec = typename Fixture::Exec;
  constexpr int iterations = 7;  // some temporally blocked, and some alone
  constexpr double step = 0.125;
  const auto& f = problem.f;
  const auto& space = f.own.space();
  const auto start = table.data_in(space);
  const Exacts x0 = values_of(start);
  std::vector<ts::Term<T, Exec>> terms;
  std::vector<reference::Term> exact_terms;
  for (const auto& [g, op] : problem.terms) {
    terms.emplace_back(g.own, op.own);
    exact_terms.push_back({g.prox, op.matrix, op.adjoint().matrix});
  }

  const auto check = [&](const char* solver, const Exacts& expected, const auto& solve) {
    const auto run = [&](const char* kernel) {
      const auto x = start.copy();
      EXPECT_TRUE(solve(x).fused) << solver;
      EXPECT_TRUE(all_close(values_of(x), expected, 128 * Fixture::epsilon, unit))
          << problem.name << " on " << space.shape() << " in units of " << unit << " by " << solver
          << " on " << kernel;
    };
    run("its backend");
    if constexpr (ts::detail::is_host<Exec>) {
      const GpuTilesOnHost tiles;
      run("a GPU's tiles");
    }
  };

  const double convexity = f.own.strong_convexity();
  check("pdhg", reference::pdhg(x0, f.prox, exact_terms, step, convexity, iterations),
        [&](const auto& x) {
          return ts::pdhg(x, f.own, terms,
                          {.max_iterations = iterations, .tau = step, .sigma = step});
        });
  if (coverage == Coverage::pdhg) return;

  check("douglas_rachford", reference::douglas_rachford(x0, f.prox, exact_terms, step, iterations),
        [&](const auto& x) {
          return ts::douglas_rachford(x, f.own, terms,
                                      {.max_iterations = iterations, .tau = step, .sigma = {step}});
        });

  const auto& [g, op, other] = terms.front();
  const double short_step = 0.5 / ts::operator_norm(op) / ts::operator_norm(op);
  check("linearized_admm", reference::admm(x0, f.prox, exact_terms.front(), short_step, iterations),
        [&](const auto& x) {
          return ts::linearized_admm(x, f.own, terms.front().g, terms.front().op,
                                     {.max_iterations = iterations, .tau = short_step, .sigma = 1});
        });

  reference::Matrix normal = exact_terms.front().adjoint * exact_terms.front().op;
  const auto smooth = 0.5 * ts::l2_squared(op.range()) * op;
  check("fista", reference::fista(x0, f.prox, normal, short_step, iterations), [&](const auto& x) {
    return ts::fista(x, f.own, smooth, {.max_iterations = iterations, .step = short_step});
  });

  const auto system = op.adjoint() * op + ts::scaling(space, 1 / short_step);
  normal.add(reference::Matrix::identity(space.size()), 1 / short_step);
  const auto b = ts::eval(start / short_step);
  check("cg", reference::cg(normal, values_of(b), table.weights_of(space), 3), [&](const auto& x) {
    x.assign(0);
    return ts::cg(x, system, b, {.max_iterations = 3});
  });
}

TYPED_TEST(Fused, EveryBoundaryRuleGivesTheReference) {
  for (const ts::Shape& shape :
       {ts::Shape(1), ts::Shape(3), ts::Shape(2, 1), ts::Shape(5, 3), ts::Shape(67, 35),
        ts::Shape(131, 3), ts::Shape(3, 133), ts::Shape(4, 3, 5)}) {
    Problems table(*this, shape);
    for (const auto& problem : table.of_every_boundary())
      check_problem(table, problem, 1, Coverage::pdhg);
  }
}

TYPED_TEST(Fused, EveryKindOfProblemGivesTheReferenceInEverySolver) {
  for (const ts::Shape& shape : {ts::Shape(37), ts::Shape(9, 7), ts::Shape(5, 4, 3)}) {
    Problems table(*this, shape);
    for (const auto& problem : table.of_every_kind())
      check_problem(table, problem, 1, Coverage::all);
  }
}

TYPED_TEST(Fused, GridsOfSeveralTilesGiveTheReference) {
  USING_TYPES;
  if (!ts::detail::OneOf<T, float, ts::complex<double>> && ts::detail::is_host<Exec>)
    GTEST_SKIP() << "the other two types have the same tiles";
  for (const ts::Shape& shape : {ts::Shape(4201), ts::Shape(41, 131), ts::Shape(5, 19, 35)}) {
    Problems table(*this, shape);
    for (const auto& problem : table.of_every_kind()) {
      if (problem.f.own.space().size() <= 4 * shape.size())
        check_problem(table, problem, 1, Coverage::pdhg);
    }
  }
}

// Axes this long use the boxes' folded coordinates, and a CPU splits them into several rows.
using FusedFloats = Fused<OnDefault<float>>;
TEST_F(FusedFloats, LongAxesGiveTheReference) {
  for (const ts::Shape& shape : {ts::Shape(17001), ts::Shape(16501, 2), ts::Shape(2, 16501)}) {
    Problems table(*this, shape);
    const auto problems = table.of_every_boundary();
    for (std::size_t k = 0; k < problems.size(); k += 5)
      check_problem(table, problems[k], 1, Coverage::pdhg);
  }
}

TYPED_TEST(Fused, DataNearTheEndsOfTheRangeGivesTheReference) {
  USING_TYPES;
  const double large = std::numeric_limits<Real>::max() / 1024;
  for (const double unit : {large, 1 / large / 16 * (1 << 20)}) {
    Problems table(*this, {9, 7}, unit);
    for (const auto& problem : table.of_every_kind())
      check_problem(table, problem, unit, Coverage::pdhg);
  }
}

}  // namespace
}  // namespace tests
