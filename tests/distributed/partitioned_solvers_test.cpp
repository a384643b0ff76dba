#include "reconstruction/sparse_view_ct.hpp"
#include "slabs.hpp"

namespace tests {
namespace {

using Erased = ts::AnyFunctional<double>;

/// Iterations add up the rounding of sums that are taken in another order.
constexpr double solver_rounding = 1e-9;

ts::SolverReport smooth(const Field& x, Pad pad, Index iterations) {
  const auto G = ts::gradient(x.space(), {.pad = pad});
  return ts::pdhg(x, 0.5 * ts::l2_squared(x.space()).translated(x.copy()),
                  0.3 * ts::group_l1(G.range()), G, {.max_iterations = iterations});
}

ts::SolverReport solve_poisson(const Field& x, Pad pad, Index iterations) {
  const auto A = ts::scaling(x.space(), 0.5) - ts::laplacian(x.space(), {pad});
  return ts::cg(x, A, x.copy(), {.max_iterations = iterations});
}

TEST(PartitionedFunctionals, HaveTheSameValuesAndProximals) {
  expect_same_when_split(
      with_random_weights(Volume({5, 3})), [](const Volume& U, Results& results) {
        const Volume V = ts::power_space(U, 2);
        const Field positive = ts::Generator(4).uniform(0.5, 2, U);
        for (const Erased& f : std::vector<Erased>{
                 ts::l1(U), ts::l2(U), ts::linf(U), ts::l1_ball(U, 2), ts::simplex(U),
                 ts::sum_constraint(U, 2), ts::box(U, 0, positive),
                 ts::kullback_leibler(U, positive), ts::group_huber(V, 0.5),
                 ts::group_l1(V).conjugate(), ts::nuclear_norm(ts::power_space(U, {2, 3})),
                 ts::spectral_ball(ts::power_space(U, {2, 2})),
                 ts::separable_sum(ts::l1(U), ts::l2(Volume({3})))}) {
          const Field x = noise_in(f.space());
          const Field nearer = f.prox(0.7, x);
          results.add(f(x), nearer, f(nearer), f.conjugate().prox(0.7, x));
        }
        const auto epigraph = ts::quadratic_epigraph(V, 2);
        const Field z = V.zero();
        z(1, slice(4, 5)).assign(-1);  // outside on one rank alone
        results.add(epigraph(z), epigraph.prox(1, z));
      });
}

TEST(PartitionedSolvers, FusedStepsGiveTheSameIterates) {
  for (const ts::Shape& shape :
       {ts::Shape(9), ts::Shape(2, 5), ts::Shape(11, 8), ts::Shape(13, 5, 8), ts::Shape(5, 4, 3)}) {
    expect_same_when_split(
        ts::uniform_grid<double>(shape),
        [](const Volume& U, Results& results) {
          for (const Pad pad : {Pad::constant, Pad::symmetric, Pad::periodic}) {
            const Field x = noise_in(U);
            const Field y = noise_in(U);
            const double primal_dual = smooth(x, pad, 12).residual;
            results.add(x, primal_dual, solve_poisson(y, pad, 3).residual, y);
          }
        },
        solver_rounding);
  }
}

// Several iterations in a pass, and the blurs, reach beyond the next rank's slab.
TEST(PartitionedSolvers, EveryKindOfLocalProblemGivesTheSameIterates) {
  for (const ts::Shape& shape :
       {ts::Shape(700), ts::Shape(3, 9), ts::Shape(41, 10), ts::Shape(7, 4, 5)}) {
    expect_same_when_split(
        with_random_weights(ts::uniform_grid<double>(shape)),
        [](const Volume& U, Results& results) {
          const auto solve = [&](const Erased& f, const std::vector<ts::Term<double>>& terms) {
            const Field x = noise_in(f.space());
            const auto report =
                ts::pdhg(x, f, terms, {.max_iterations = 8, .tau = 0.05, .sigma = 0.05});
            EXPECT_TRUE(report.fused);
            results.add(x, report.residual);
          };
          const auto fit = [](const Volume& X) {
            return ts::l2_squared(X).translated(ts::Generator(5).normal(X));
          };
          const auto G = ts::gradient(U, {.pad = Pad::symmetric});
          const ts::Term<double> variation(0.1 * ts::group_l1(G.range()), G);

          const auto taps = ts::full<double>(5, 0.2);
          std::vector<int> offset(U.rank());
          offset[0] = -3;
          for (const Pad pad : {Pad::constant, Pad::reflect, Pad::periodic}) {
            const auto blur = ts::separable_convolution(
                U, std::vector<ts::Tensor<const double>>(U.rank(), taps), {pad});
            solve(ts::nonnegativity(U), {{fit(U), blur}, variation});
            solve(ts::l1(U),
                  {{fit(U), ts::stencil_operator(U, {{offset, noise_in(U)}}, {pad})}, variation});
          }

          const auto colour =
              ts::gradient(ts::power_space(U, 3), {.method = ts::Differencing::staggered});
          solve(fit(colour.domain()),
                {{ts::group_l1(colour.range(), {.component_axes = 2}), colour}});

          const Volume P = ts::product_space({U, G.range()});
          const auto v = ts::component_projection(P, 1);
          const auto E = ts::symmetrized_gradient(G.range());
          solve(ts::separable_sum(fit(U), ts::zero_functional(G.range())),
                {{variation.g, G * ts::component_projection(P, 0) - v},
                 {ts::group_l1(E.range()), E * v}});
        },
        solver_rounding);
  }
}

TEST(PartitionedSolvers, TheOthersRunUnchanged) {
  expect_same_when_split(
      box_grid({6, 5}),
      [](const Volume& U, Results& results) {
        const ts::AnyOperator<double> G = ts::gradient(U);
        const ts::AnyOperator<double> blur = ts::convolution(U, ts::ones<double>({3, 3}));
        const Field data = ts::Generator(2).uniform(1, 2, U);
        const Erased f = ts::l2_squared(U).translated(data);
        const Erased g = ts::group_huber(G.range(), 0.5);
        const Field x = U.one();
        const auto record = [&](const ts::SolverReport& report) {
          results.add(x, report.iterations, report.residual);
          x.assign(1);
        };
        record(ts::cg(x, ts::identity(U) + G.adjoint() * G, data, {.max_iterations = 4}));
        record(ts::cgn(x, blur, data, {.max_iterations = 4}));
        record(ts::landweber(x, blur, data, {.max_iterations = 4}));
        record(ts::mlem(x, blur, data, {.max_iterations = 4}));
        record(ts::fista(x, f, g * G, {.max_iterations = 4}));
        record(ts::pdhg(x, f, g, G, {.max_iterations = 4}));
        record(ts::linearized_admm(x, f, g, G, {.max_iterations = 4}));
        record(ts::douglas_rachford(x, f, {{g, G}}, {.max_iterations = 4}));
        record(ts::lbfgs(x, f + g * G, {.max_iterations = 4}));
      },
      solver_rounding);
}

TEST(PartitionedSolvers, CtWithTotalVariation) {
  const auto head = ts::shepp_logan(ts::uniform_grid<double>({17, 15})).tensor();
  expect_same_when_split(
      ts::uniform_grid<double>({5, 17, 15}),
      [&](const Volume& U, Results& results) {
        const auto A = ts::ray_transform(U, ts::ParallelBeam{ts::even_angles(9)});
        const Field truth = U.element(U.coordinate(0) * head);
        const Field sinogram = A(truth);
        ts::lincomb(1, sinogram, 0.1, noise_in(A.range()), sinogram);
        const Field x = examples::reconstruct_ct(A, sinogram, {.weight = 0.01, .iterations = 30});
        EXPECT_LT(ts::dist(x, truth), ts::dist(ts::filtered_back_projection(A, sinogram), truth));
        results.add(x);
      },
      solver_rounding);
}

/// The most that `work` holds at once, from making the unknown on, in units of one row.
double peak_rows(const Volume& U, const std::function<void(const Field&)>& work) {
  const std::size_t before = ts::memory_usage().current_bytes;
  ts::reset_peak_memory();
  work(noise_in(U));
  const Index row = U.size() / U.shape()[0];
  return static_cast<double>(ts::memory_usage().peak_bytes - before) / sizeof(double) /
         static_cast<double>(row);
}

// Fused PDHG holds the data and two copies of x and of its three duals. CG holds the data, x, the
// best x, r, p and A p. An array that is read shifted has a patch of 3 rows at either end.
TEST(PartitionedSolvers, StayFusedAndHoldOnlyTheirShareAndHalos) {
  constexpr Index rows = 64;
  const Volume U = ts::partitioned(ts::uniform_grid<double>({rows * ts::world().size(), 32, 32}));
  const auto most = [](ts::Index arrays, ts::Index shifted) {
    return arrays * rows + shifted * 2 * 3 + 1;
  };
  EXPECT_LE(peak_rows(U, [](const Field& x) { EXPECT_TRUE(smooth(x, Pad::periodic, 3).fused); }),
            most(9, 5));
  EXPECT_LE(
      peak_rows(U, [](const Field& x) { EXPECT_TRUE(solve_poisson(x, Pad::periodic, 3).fused); }),
      most(6, 1));
}

}  // namespace
}  // namespace tests
