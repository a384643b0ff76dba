#include <numbers>

#include "folder.hpp"
#include "promise.hpp"

namespace promise {
namespace {

TEST(ApiImaging, Cones) {
  const auto U = ts::uniform_grid<double>({3, 3, 3});
  const ts::FlatPanel panel{.rows = 1,
                            .bins = 1,
                            .row_height = 1,
                            .bin_width = 1,
                            .shift = 0,
                            .lift = 0,
                            .roll = 0,
                            .tilt = 0,
                            .slant = 0};
  const ts::ConeBeam beam{
      .angles = {0}, .source_distance = 9, .detector_distance = 9, .detector = panel, .pitch = 0};
  const ts::ConeTransform<double> A = ts::ray_transform(U, beam);
  EXPECT_TRUE(has(A(U.one()), {3}));

  const ts::Pose above{
      .source = {9, 0, 0}, .detector = {-9, 0, 0}, .row_step = {0, 1, 0}, .bin_step = {0, 0, 1}};
  const auto on_host = ts::uniform_grid<double, ts::Host>({5, 3, 3});
  const auto B =
      ts::ray_transform(on_host, ts::PosedConeBeam{.poses = {above}, .rows = 1, .bins = 1},
                        ts::Streamed<>{.bytes = 1000});
  EXPECT_TRUE(has(B(on_host.one()), {5}));
  EXPECT_EQ(B.beam().poses.size(), 1);
}

TEST(ApiImaging, Preparation) {
  const auto flat = list({2, 2, 2, 2, 2}).reshape({1, 5});
  const auto views = ts::attenuation(list({2, 2, 1, 2, 2}).reshape({1, 1, 5}), flat, 0 * flat);
  EXPECT_TRUE(has(views, {0, 0, std::log(2), 0, 0}));
  ts::remove_rings(views, ts::RingOptions{.width = 1});
  EXPECT_TRUE(has(views, {0, 0, 0, 0, 0}));

  const auto U = ts::uniform_grid<double>({32, 32});
  const auto angles = ts::even_angles(60, 2 * std::numbers::pi);
  const auto A = ts::ray_transform(U, ts::ParallelBeam{angles, {.bins = 51, .shift = 2}});
  const ts::Centre centre =
      ts::find_centre(A(ts::shepp_logan(U)), angles, ts::CentreOptions{.source_to_detector = {}});
  EXPECT_NEAR(centre.bin, 23, 0.25);
  EXPECT_LT(centre.mismatch, 0.01);
}

TEST(ApiImaging, MagneticResonance) {
  const Space U({2});
  const ts::OrthogonalWaveletOptions options{.levels = 1, .axes = ts::all_axes};
  EXPECT_TRUE(has(ts::orthogonal_wavelet(U, "haar", options)(U.one()), {std::sqrt(2), 0}));
  EXPECT_TRUE(has(ts::centred_fourier_transform(U)(U.one()).tensor().real(), {0, std::sqrt(2)}));
  EXPECT_TRUE(has(ts::multiplication(U, square())(U.one()), {1, 2, 3, 4}));
  ts::ProgressBar().show(1, 2);
}

TEST(ApiImaging, ArrayFiles) {
  const tests::WorkingFolder folder;
  ts::ArrayWriter<double> writer(
      "a", {1, 2, 2},
      ts::WriterOptions{.dataset = "", .has_channels = false, .format = ts::FileFormat::npy});
  writer.append(square()(ts::newaxis));
  writer.commit();
  EXPECT_EQ(ts::format_of("a"), ts::FileFormat::npy);
  EXPECT_EQ(ts::format_named("a.TIF"), ts::FileFormat::tiff);
  EXPECT_EQ(ts::format_named("a.h5"), ts::FileFormat::hdf5);
  EXPECT_EQ(ts::format_named("a.png"), ts::FileFormat::png);

  const ts::StoredArray array = ts::open_array("a");
  EXPECT_TRUE(has(array.swapped().picked({1}).read<double>(), {3, 4}));
  EXPECT_TRUE(array.is_plain() && !array.channel_axis());
  EXPECT_EQ(array.dataset() + array.attribute("units"), "");
  ts::save_array("b.npy", array.read(Space(array.shape())));

  const ts::StoredScan scan = ts::open_scan("b.npy");
  EXPECT_EQ(scan.projections.shape(), ts::Shape(1, 2, 2));
  EXPECT_FALSE(scan.flats || scan.darks || scan.bin_width || scan.row_height ||
               scan.source_distance || scan.detector_distance);
  EXPECT_TRUE(scan.angles.empty() && scan.unitless.empty() &&
              scan.angle_unit != ts::AngleUnit::degrees &&
              scan.angle_unit != ts::AngleUnit::radians);

  // These libraries are optional, so only what fails in every build is called.
  EXPECT_THROW(ts::open_tiff("a"), ts::IoError);
  EXPECT_THROW(ts::load_tiff<float>("a"), ts::IoError);
  EXPECT_THROW(ts::save_tiff("no folder/a", square()), ts::IoError);
  EXPECT_THROW(ts::open_hdf5("a", "/data"), ts::IoError);
  EXPECT_THROW(ts::load_hdf5<float>("a", "/data"), ts::IoError);
  EXPECT_THROW(ts::hdf5_datasets("a"), ts::IoError);
  EXPECT_THROW(ts::save_hdf5("no folder/a", "/data", square()), ts::IoError);
}

}  // namespace
}  // namespace promise
