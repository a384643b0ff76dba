// What kernel fusion guarantees beside correct values: few kernels, little memory, and bitwise
// equal results with and without temporal blocking.

#include "fusion/gpu_tiles.hpp"
#include "fusion/problems.hpp"
#include "fusion/program.hpp"

namespace tests {
namespace {

using ProgramTypes = ::testing::Types<Config<float, Kokkos::DefaultExecutionSpace>>;
TYPED_SUITE(Programs, ProgramTypes);

/// Calls `f` with the backend's own kernel, and on the host with a GPU's too.
template <class Exec, class F>
void with_each_kernel(const F& f) {
  f();
  if constexpr (ts::detail::is_host<Exec>) {
    const GpuTilesOnHost tiles;
    f();
  }
}

template <class Op>
ts::detail::fusion::Program program_of(const Op& op) {
  const ts::detail::OperatorNode& node = *handle_of(op);
  const auto define = [&](auto& trace) {
    trace.output(*node.range, node.forward(trace.input(*node.domain)));
  };
  return {"test", define};
}

template <class Op>
int kernels_of(const Op& op) {
  return program_of(op).kernel_count();
}

template <class Problem>
auto terms_of(const Problem& problem) {
  std::vector<ts::Term<float>> terms;
  for (const auto& [g, op] : problem.terms) terms.emplace_back(g.own, op.own);
  return terms;
}

TYPED_TEST(Programs, LocalOperatorsTakeOnePass) {
  USING_TYPES;
  const auto U = ts::uniform_grid<T>({300, 200});
  const auto volume = ts::uniform_grid<T>({100, 90, 80});
  const auto G = ts::gradient(U, {.pad = Pad::symmetric});
  const auto coefficient = ts::multiplication(G.range().one());
  const auto channels = ts::power_space(ts::uniform_grid<T>({16, 16}), 1024);
  with_each_kernel<Exec>([&] {
    EXPECT_EQ(kernels_of(ts::gradient(volume, {ts::Differencing::staggered})), 1);
    EXPECT_EQ(kernels_of(ts::gradient(channels, {.channel_weights = this->random_weights(1024)})),
              1);
    EXPECT_EQ(kernels_of(ts::identity(U) + G.adjoint() * coefficient * G), 1);
    EXPECT_EQ(kernels_of(ts::symmetrized_gradient(G.range()) * G), 1);
    EXPECT_EQ(kernels_of(ts::convolution(U, ts::ones<T>({5, 5}))), 1);

    // The local operations before an opaque call fuse into one kernel, and so do those after it.
    const auto R = ts::ray_transform(U, ts::ParallelBeam{ts::even_angles(4)});
    EXPECT_EQ(kernels_of(R), 0);
    EXPECT_EQ(kernels_of(G * R.adjoint() * R * ts::laplacian(U)), 2);
  });
}

TYPED_TEST(Programs, WeightsOfAFewComponentsCostNothing) {
  USING_TYPES;
  for (const ts::Shape& shape : {ts::Shape(300, 200), ts::Shape(100, 90, 80)}) {
    const auto E = ts::symmetrized_gradient(ts::gradient(ts::uniform_grid<T>(shape)).range());
    with_each_kernel<Exec>([&] {
      EXPECT_EQ(program_of(E.adjoint()).estimated_time(),
                program_of(E.conj_transpose()).estimated_time());
    });
  }
}

TYPED_TEST(Programs, WeightedChannelsCostNoMoreTogetherThanApart) {
  USING_TYPES;
  const auto time_of_step = [](const Space& space) {
    const auto gradient = ts::gradient(space, {.pad = Pad::symmetric});
    const auto G = handle_of(gradient);
    const auto ball = handle_of(ts::group_l1(gradient.range()).conjugate());
    const auto step = [&](auto& trace) {
      const auto x = trace.input(*G->domain);
      const auto y = trace.input(*G->range);
      const auto next = held(x - G->adjoint(y));
      trace.output(*G->domain, next);
      trace.output(*G->range, ball->prox(1, y + G->forward(next)));
    };
    return ts::detail::fusion::Program("test", step).estimated_time();
  };
  for (const ts::Shape& shape : {ts::Shape(2048, 2048), ts::Shape(160, 160, 160)}) {
    const auto U = ts::uniform_grid<T>(shape);
    const auto channels = ts::power_space(U, 5).with_weights(ts::tensor<T>({5}, {1, 2, 3, 4, 5}));
    with_each_kernel<Exec>(
        [&] { EXPECT_LE(time_of_step(channels), 5 * time_of_step(U) * (1 + 1e-12)) << shape; });
  }
}

TYPED_TEST(Programs, IterationsHaveTheSameBitsInBlocksAndAlone) {
  USING_TYPES;
  const auto look = [](const auto& /*x*/, const ts::Progress& /*progress*/) {};
  for (const ts::Shape& shape : {ts::Shape(37, 70), ts::Shape(4, 5, 7)}) {
    Problems table(*this, shape);
    for (const auto& problem : table.of_every_kind()) {
      if (problem.f.own.space().size() > 4 * shape.size()) continue;
      with_each_kernel<Exec>([&] {
        const ts::PdhgOptions options{.max_iterations = 6, .tau = 0.1, .sigma = 0.1};
        const auto blocked = table.data_in(problem.f.own.space());
        const auto single = blocked.copy();
        EXPECT_EQ(ts::pdhg(blocked, problem.f.own, terms_of(problem), options).residual,
                  ts::pdhg(single, problem.f.own, terms_of(problem), options, look).residual);
        EXPECT_EQ(blocked.to_vector(), single.to_vector()) << problem.name << " on " << shape;
      });
    }
  }
}

TYPED_TEST(Programs, SolvesHoldTheirUnknownsAndDualsTwice) {
  USING_TYPES;
  for (const ts::Shape& shape : {ts::Shape(96, 80), ts::Shape(6, 36, 40)}) {
    Problems table(*this, shape);
    for (const auto& problem : table.of_every_kind()) {
      // These are too large for one kernel, and spill a few planes to memory.
      if (problem.name.ends_with("coupled channels") || problem.name == "a varying stencil")
        continue;
      with_each_kernel<Exec>([&] {
        const auto x = problem.f.own.space().zero();
        Index entries = x.size();
        for (const auto& [g, op] : problem.terms) entries += 2 * op.own.range().size();
        ts::release_cached_memory<Exec>();
        ts::reset_peak_memory<Exec>();
        const auto before = ts::memory_usage<Exec>().current_bytes;
        ts::pdhg(x, problem.f.own, terms_of(problem),
                 {.max_iterations = 1, .tau = 0.1, .sigma = 0.1});
        const auto held =
            static_cast<Index>((ts::memory_usage<Exec>().peak_bytes - before) / sizeof(T));
        EXPECT_LT(held, entries + shape.size() / 2) << problem.name << " on " << shape;
      });
    }
  }
}

TYPED_TEST(Programs, OutputsMayBeTheirInputs) {
  USING_TYPES;
  with_each_kernel<Exec>([&] {
    const auto V = ts::power_space(ts::uniform_grid<T>({5, 70, 40}), 2);
    const auto I = ts::identity(V.part(0));
    for (const auto& op :
         {ts::laplacian(V), ts::block_operator<T>({{{}, I}, {2 * I, {}}}),
          ts::block_operator<T>({{I, {}}, {ts::partial_derivative(V.part(0), 0), I}})}) {
      const auto x = this->random_in(V);
      const auto expected = values_of(op(x));
      op.apply(x, x);
      EXPECT_TRUE(equals(x, expected));
    }
  });
}

TYPED_TEST(Programs, ConstantsHaveDerivativesOfExactlyZero) {
  USING_TYPES;
  with_each_kernel<Exec>([&] {
    const auto U = ts::uniform_grid<T>({0, 0}, {0.7, 0.3}, {41, 37});
    const auto x = U.element(ts::full<T>(U.shape(), 3e38F));
    EXPECT_EQ(ts::norm(ts::gradient(U, {.pad = Pad::order2})(x)), 0);
    EXPECT_EQ(ts::norm(ts::laplacian(U, {.pad = Pad::symmetric})(x)), 0);
  });
}

TYPED_TEST(Programs, StencilsRefuseWhatReachesTooFar) {
  USING_TYPES;
  const Space U({4, 5, 6, 7});
  EXPECT_ERROR(ts::stencil_operator(U, {{{0, 9}, 1}}), ValueError, "stencil_operator", "offset",
               "8");
  EXPECT_ERROR(ts::stencil_operator(U, {{{0, 0, 0, 1}, 1}}), ValueError, "axes");
  EXPECT_ERROR(ts::stencil_operator(Space({4}), {{{0, 1}, 1}}), ShapeError, "(0, 1)", "(4,)");
  EXPECT_ERROR(ts::stencil_operator(U, {{{1}, ts::ones<T>(3)}}), ShapeError, "stencil_operator");
  EXPECT_ERROR(ts::stencil_operator(U, {{{1}, 1}}, {Pad::order1}), ValueError, "stencil_operator");
  EXPECT_ERROR(ts::symmetrized_gradient(ts::power_space(U, 2)), ShapeError,
               "one component for each axis");
  EXPECT_ERROR(ts::group_l1(ts::power_space(U, 2), {.component_axes = 2}), SpaceError, "group_l1");
}

}  // namespace
}  // namespace tests
