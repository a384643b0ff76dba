// The examples on images, particles and graphs.

#include <numeric>

#include "graphs/frontier.hpp"
#include "images/line_scan.hpp"
#include "images/mandelbrot.hpp"
#include "images/sobel.hpp"
#include "images/watershed.hpp"
#include "particles/lennard_jones.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(ImageExamples, Doubles);

TYPED_TEST(ImageExamples, SobelMatchesTheWorkedAnswer) {
  const auto u = this->tensor({3, 3}, {1, 2, 4, 3, 7, 5, 0, 6, 9});
  const auto edges = examples::sobel(u);
  EXPECT_TRUE(equals(edges.across, {7, 11, 4, 15, 16, 1, 22, 29, 7}));
  EXPECT_TRUE(equals(edges.down, {11, 13, 8, 1, 12, 19, -10, -1, 11}));
  EXPECT_TRUE(this->near(edges.strength(1, 1).item(), 20));

  const auto ramp = examples::sobel(this->counting({31, 33}).transpose());
  EXPECT_TRUE(equals(ramp.across(whole, slice(1, -1)), Exacts(std::size_t{33} * 29, 8 * 33)));
  EXPECT_TRUE(equals(ramp.down(-1), Exacts(31, 4)));
}

TYPED_TEST(ImageExamples, MandelbrotMatchesTheWorkedAnswer) {
  USING_TYPES;
  EXPECT_TRUE(equals(examples::mandelbrot<T>(ts::linspace<T, Exec>(-2, 1, 4),
                                             ts::linspace<T, Exec>(1, -1, 3), 50, 2),
                     {0, 0, 1, 0, 1, 1, 1, 0, 0, 0, 1, 0}));
  const auto reals =
      ts::linspace<T, Exec>(-2.5, 1.5, 33);  // of which the set has those from -2 to ¼
  EXPECT_TRUE(equals(examples::mandelbrot<T>(reals, this->tensor({1}, {0}), 50, 2),
                     values_of(reals >= -2 && reals <= 0.25)));
}

/// The same rules, one pixel at a time.
std::vector<Index> watershed_by_hand(const std::vector<double>& u, Index rows, Index columns) {
  const auto around = [&](Index p) {
    std::vector<Index> list;
    for (const auto& [down, across] :
         {std::pair(-1, -1), {-1, 0}, {-1, 1}, {0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}}) {
      const Index i = p / columns + down;
      const Index j = p % columns + across;
      if (i >= 0 && i < rows && j >= 0 && j < columns) list.push_back(i * columns + j);
    }
    return list;
  };
  std::vector<Index> next(u.size(), -1);
  for (Index p = 0; p < rows * columns; ++p) {
    for (const Index q : around(p)) next[p] = u[q] < u[next[p] < 0 ? p : next[p]] ? q : next[p];
  }
  for (std::vector<Index> last; std::exchange(last, next) != next;) {
    for (Index p = 0; p < rows * columns; ++p) {
      for (const Index q : around(p))
        next[p] = next[p] < 0 && u[q] == u[p] && last[q] >= 0 ? q : next[p];
    }
  }
  std::vector<Index> labels(u.size());
  std::iota(labels.begin(), labels.end(), 0);
  for (std::vector<Index> last; std::exchange(last, labels) != labels;) {
    for (Index p = 0; p < rows * columns; ++p) {
      if (next[p] >= 0) labels[p] = labels[next[p]];
      for (const Index q : around(p))
        labels[p] = next[p] < 0 && next[q] < 0 ? std::min(labels[p], labels[q]) : labels[p];
    }
  }
  return labels;
}

TYPED_TEST(ImageExamples, WatershedMatchesTheWorkedAnswerAndItsRules) {
  const auto relief = this->tensor({3, 6}, {1, 4, 4, 4, 4, 2, 1, 4, 4, 4, 4, 3, 5, 5, 5, 5, 5, 5});
  EXPECT_TRUE(
      equals(examples::watershed(relief), {0, 0, 0, 5, 5, 5, 0, 0, 0, 5, 5, 5, 0, 0, 0, 0, 5, 5}));
  for (const Index rows : {1, 31}) {
    const auto terraces =
        ts::eval(ts::minimum(ts::floor(30 * ts::abs(this->random({rows, 33}))), 3));
    EXPECT_EQ(examples::watershed(terraces).to_vector(),
              watershed_by_hand(terraces.to_vector(), rows, 33));
  }
}

TYPED_TEST(ImageExamples, TheLineScanMatchesTheWorkedAnswer) {
  const auto matches = this->template of<int>({3, 5}, {0, 0, 0, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1, 0, 0})
                           .template astype<bool>();
  EXPECT_EQ(examples::first_run(matches, 3), std::pair(Index{1}, Index{4}));
  EXPECT_EQ(examples::first_run(matches, 4), std::nullopt) << "runs end with their row";
  const auto pixels = this->template of<std::uint8_t>(
      {1, 7, 3},
      {4, 153, 196, 0, 180, 210, 5, 160, 200, 0, 152, 200, 0, 181, 200, 0, 160, 195, 0, 160, 211});
  EXPECT_TRUE(equals(examples::is_gold(pixels), {1, 1, 0, 0, 0, 0, 0}));
}

Exacts interactions_of_all_pairs(const std::vector<double>& x,
                                 const examples::Fluid<double>& fluid) {
  const std::size_t count = x.size() / 3;
  Exacts totals(4 * count);
  for (std::size_t pair = 0; pair < count * count; ++pair) {
    const std::size_t i = pair / count;
    std::array<double, 3> r{};
    for (int t = 0; t < 3; ++t)
      r[t] = std::remainder(x[3 * i + t] - x[pair % count * 3 + t], fluid.box[t]);
    const double distance = std::hypot(r[0], r[1], r[2]);
    if (distance == 0 || distance >= fluid.cutoff) continue;
    const double q = std::pow(fluid.sigma / distance, 6);
    for (int t = 0; t < 3; ++t)
      totals[4 * i + t] += 24 * fluid.epsilon * (2 * q * q - q) * r[t] / (distance * distance);
    totals[4 * i + 3] += 2 * fluid.epsilon * (q * q - q);
  }
  return totals;
}

TYPED_TEST(ImageExamples, LennardJonesMatchesTheWorkedAnswerAndAllPairs) {
  USING_TYPES;
  const auto three = examples::interactions({{{10, 10, 10}}},
                                            this->tensor({3, 3}, {0.5, 5, 5, 9.3, 5, 5, 5, 5, 5}));
  EXPECT_TRUE(rounds_to(three(whole, 0), {-2.211693, 2.211693, 0}));
  EXPECT_NEAR(ts::sum(three(whole, 3)), -0.890965, 5e-7);

  const examples::Fluid<T> fluid{{{6, 8.4, 13.2}}, 2.5, 0.7, 1.05, 2};  // 2, 3 and 5 cells
  const auto line = [](Index count) { return ts::eval(1.2 * ts::arange<T, Exec>(count) + 0.6); };
  const auto [x, y, z] = ts::meshgrid(line(5), line(7), line(11));
  const auto positions =
      ts::eval(ts::stack({x, y, z}, 3).reshape({-1, 3}) + 0.1 * this->random({385, 3}));
  const auto result = examples::interactions(fluid, positions);
  EXPECT_TRUE(
      all_close(values_of(result), interactions_of_all_pairs(positions.to_vector(), fluid), 1e-12));
  EXPECT_TRUE(all_close(values_of(ts::sum(result(whole, slice(0, 3)), 0)), {0, 0, 0}, 1e-11));
  EXPECT_ERROR(examples::interactions({{{4, 10, 10}}}, positions), ValueError, "cutoff");
}

TYPED_TEST(ImageExamples, VerletStepsKeepTheEnergyAcrossTheEdgeOfTheBox) {
  USING_TYPES;
  const examples::Fluid<T> fluid{.box = {{10, 10, 10}}, .mass = 2};
  const auto positions = this->tensor({2, 3}, {0.5, 5, 5, 9.3, 5, 5});
  const auto velocities = this->tensor({2, 3}, {0, 3, 0, 0, 3, 0});
  EXPECT_NEAR(examples::advance(fluid, positions, velocities, 0.002, 1000), 18 - 0.890965, 1e-4);
  EXPECT_TRUE(rounds_to(positions(whole, 1), {1, 1}));
  EXPECT_GT(std::abs(velocities(0, 0).item()), 0);
}

TYPED_TEST(ImageExamples, TheFrontierMatchesTheWorkedAnswer) {
  USING_TYPES;
  const auto graph =
      examples::graph_of(this->template of<Index>({5}, {2, 3, 3, 2, 2}),
                         this->template of<Index>({12}, {1, 2, 0, 2, 3, 0, 1, 4, 1, 4, 2, 3}),
                         this->tensor({12}, {1, 3, 1, 5, 6, 3, 5, 1, 6, 9, 1, 9}));
  EXPECT_TRUE(equals(graph.row_starts(), {0, 2, 5, 8, 10, 12}));
  const auto costs = this->tensor({5}, {0, 1, 3, infinity, infinity});
  const examples::March<T, Exec> march{graph, costs, ts::eval(costs == 1 || costs == 3)};
  const auto expect = [&](T threshold, const Exacts& front, const Exacts& candidates) {
    EXPECT_TRUE(equals(march.frontier(threshold).front, front));
    EXPECT_TRUE(equals(march.frontier(threshold).candidates, candidates));
  };
  expect(0.5, {}, {});
  expect(1, {1}, {3});
  expect(3, {1, 2}, {3, 4});
  EXPECT_TRUE(equals(examples::march_from<T>(0, graph, 0), {0, 1, 3, 7, 4}));
  const auto detour = ts::csr_from_dense(this->tensor({3, 3}, {0, 10, 1, 0, 0, 0, 0, 1, 0}));
  EXPECT_TRUE(equals(examples::march_from<T>(0, detour, 0), {0, 2, 1}));
}

}  // namespace
}  // namespace tests
