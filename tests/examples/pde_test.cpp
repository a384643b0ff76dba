// The examples on partial differential equations.

#include "pde/convection_diffusion.hpp"
#include "pde/heat.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(PdeExamples, Doubles);

TYPED_TEST(PdeExamples, HeatEntersAsIntoAHalfSpaceAndThenSettles) {
  USING_TYPES;
  const auto k = ts::full<T, Exec>({2, 100}, 2);
  const auto x = (ts::arange<T, Exec>(100) + 0.5) / 100;
  const auto early = examples::heat_plate(k, {.duration = 0.01, .steps = 100});
  EXPECT_LT(ts::max(ts::abs(early - ts::erfc(x / (2 * std::sqrt(2 * 0.01))))), 5e-4);

  // The flux 2 (1 - u) through the plate equals the 6 u that the air takes.
  const auto late = examples::heat_plate(k, {.duration = 20, .steps = 40, .heat_transfer = 6});
  EXPECT_LT(ts::max(ts::abs(late - (1 - 0.75 * x))), 1e-6);
}

// The four turns of the problem add up to walls that are all at 1, and they share the middle.
TYPED_TEST(PdeExamples, ConvectionLeavesAQuarterInTheMiddle) {
  USING_TYPES;
  const auto [u, report] = examples::convect(examples::circulating_wind<T, Exec>(31), 0.05);
  EXPECT_EQ(report.stop_reason, ts::StopReason::converged);
  EXPECT_NEAR(u(15, 15).item(), 0.25, 0.01);
  EXPECT_TRUE(ts::min(u) >= 0 && ts::max(u) <= 1);
}

}  // namespace
}  // namespace tests
