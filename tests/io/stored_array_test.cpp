// formats/exchange.py checks the formats themselves, against other libraries.

#include "folder.hpp"
#include "support.hpp"

namespace tests {
namespace {

class StoredArrays : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    try {
      ts::check_can_save(path, ts::Shape(1));
    } catch (const ts::IoError& error) {
      ASSERT_NE(std::string(error.what()).find("this build has no"), std::string::npos);
      GTEST_SKIP() << error.what();
    }
  }

  const Folder folder;
  const fs::path path = folder / ("a." + GetParam());
  const ts::Tensor<float> values = ts::arange<float>(120).reshape({6, 4, 5});
};

TEST_P(StoredArrays, GiveRegionsPicksAndSpaces) {
  ts::save_array(path, values);
  const ts::StoredArray array = ts::open_array(path);
  EXPECT_TRUE(equals(array.read<int>({slice(-2, {}), whole, slice(1, 3)}),
                     values_of(values(slice(4, 6), whole, slice(1, 3)))));
  EXPECT_EQ(array.read<float>({slice(3, 3)}).shape(), ts::Shape(0, 4, 5));
  EXPECT_TRUE(equals(array.read(ts::TensorSpace<double>(values.shape())), values_of(values)));
  EXPECT_TRUE(equals(array.swapped().read<float>({slice(1, 2)}), values_of(values(whole, 1))));
  EXPECT_TRUE(
      equals(array.picked({0, 4, 5, 1, 1}).read<float>({slice(1, {}), slice(0, 1), slice(0, 1)}),
             {80, 100, 20, 20}));
  EXPECT_ERROR(array.picked({6}), IndexError, "6");
  EXPECT_ERROR(array.read<float>({slice({}, {}, 2)}), ValueError, "step");
  EXPECT_ERROR(array.read(ts::TensorSpace<float>({6, 20})), ShapeError, "(6, 4, 5)", "(6, 20)");
}

TEST_P(StoredArrays, AreWrittenInSlabsAndReplaceAFileOnlyWhenWhole) {
  ts::save_array(path, -values);
  const std::string before = contents(path);
  {
    ts::ArrayWriter<float> writer(path, values.shape());
    writer.append(values(slice(0, 5)));
    EXPECT_ERROR(writer.append(values(slice(0, 2))), ShapeError, "after 5 rows");
    EXPECT_ERROR(writer.commit(), ShapeError, "only 5 rows");
  }
  EXPECT_EQ(contents(path), before);
  EXPECT_EQ(folder.file_count(), 1);

  const auto picture = values.reshape({24, 5});
  ts::ArrayWriter<float> writer(path, picture.shape());
  for (Index row = 0; row < 24; row += 7) writer.append(picture(slice(row, row + 7)));
  writer.commit();
  EXPECT_TRUE(equals(ts::open_array(path).read<float>(), values_of(picture)));
  EXPECT_ERROR(writer.commit(), ValueError, "complete");
}

INSTANTIATE_TEST_SUITE_P(Formats, StoredArrays, ::testing::Values("npy", "tif", "h5"));

}  // namespace
}  // namespace tests
