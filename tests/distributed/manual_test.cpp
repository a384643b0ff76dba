// The snippets of clusters.md. See manual/snippets.py.

#include "core/ranks.hpp"
#include "folder.hpp"
#include "slabs.hpp"

namespace tests {
namespace {

TEST(ManualClusters, Denoising) {
  const WorkingFolder folder;
  fs::current_path(ranks_of(ts::world())->text_of("test", 0, fs::current_path()));
  const auto write_log = [] { ts::save_npy("volume.npy", ts::tensor<float>({2, 1, 1}, {0, 1})); };
  ts::world().together([&] {
    if (ts::world().rank() == 0) write_log();
  });

  auto U = ts::partitioned(ts::uniform_grid<float>(ts::npy_shape("volume.npy")));
  auto x = ts::load_npy("volume.npy", U);

  auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
  auto f = 0.5 * ts::l2_squared(U).translated(x.copy());
  auto g = 0.1 * ts::group_l1(G.range());
  ts::pdhg(x, f, g, G, {.max_iterations = 500});

  ts::save_npy("denoised.npy", x);

  EXPECT_TRUE(all_close(values_of(ts::load_npy<float>("denoised.npy")), {0.1, 0.9}, 1e-3));
  ts::world().together([] {});  // before rank 0 removes the folder
}

TEST(ManualClusters, OwnOperators) {
  const auto U = ts::partitioned(ts::TensorSpace<float>({5, 2}));

  auto levers = [](const ts::Slab& slab, ts::Index rows) {
    return ts::arange<float>(slab.global_offset(), slab.global_offset() + rows).reshape({rows, 1});
  };
  auto first_moments = ts::linear_operator(
      U, ts::TensorSpace<float>(U.shape()[1]),
      [=](auto x, auto out, const ts::Slab& slab) {
        out.assign(ts::sum(levers(slab, x.shape()[0]) * x, 0));
        slab.all_reduce(out);
      },
      [=](auto y, auto out, const ts::Slab& slab) {
        out.assign(levers(slab, out.shape()[0]) * y);
      });

  EXPECT_TRUE(equals(first_moments(U.one()), {10, 10}));
  EXPECT_TRUE(ts::check_adjoint(first_moments));
}

}  // namespace
}  // namespace tests
