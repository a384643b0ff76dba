#include "folder.hpp"
#include "promise.hpp"

namespace promise {
namespace {

TEST(ApiFiles, Arrays) {
  const tests::WorkingFolder folder;
  ts::save_npy("a.npy", square());
  EXPECT_EQ(ts::npy_shape("a.npy"), ts::Shape(2, 2));
  EXPECT_TRUE(has(ts::load_npy<float>("a.npy"), {1, 2, 3, 4}));
  EXPECT_TRUE(has(ts::load_npy("a.npy", Space({2, 2})), {1, 2, 3, 4}));
  EXPECT_TRUE(has(ts::from_dlpack<double>(ts::to_dlpack(square())), {1, 2, 3, 4}));
  EXPECT_TRUE(has(ts::from_dlpack<double>(ts::to_dlpack_versioned(square())), {1, 2, 3, 4}));
  EXPECT_THROW(ts::npz_names("a.npy"), ts::IoError);
  EXPECT_THROW(ts::load_npz<float>("a.npy", "a"), ts::IoError);

  ts::save_matrix_market("a.mtx", ts::csr_from_dense(square()));
  const ts::MatrixMarketOptions options{.max_empty_rows = 0};
  EXPECT_TRUE(has(ts::load_matrix_market<double>("a.mtx", options).values(), {1, 2, 3, 4}));
}

TEST(ApiFiles, Pictures) {
  const tests::WorkingFolder folder;
  EXPECT_EQ(ts::save_png("a.png", list({0.2, 2}).reshape({1, 2}), ts::PngOptions{.bit_depth = 16}),
            1);
  EXPECT_TRUE(has(ts::load_png<double>("a.png"), {0.2, 1}));

  const ts::Image<double> image = ts::load_image<double>("a.png", ts::ImageOptions{});
  EXPECT_EQ(image.white, 1);
  EXPECT_FALSE(image.file_shape);
  EXPECT_TRUE(image.chunks.empty());
  EXPECT_FALSE(image.has_channels);
  EXPECT_EQ(image.bit_depth, 16);
  EXPECT_EQ(image.planes().at(0).data(), image.values.data());
  EXPECT_THROW(ts::check_can_save("no folder/b.npy", image), ts::IoError);
  ts::save_image("b.npy", image);
  EXPECT_TRUE(ts::is_npy("b.npy"));
}

}  // namespace
}  // namespace promise
