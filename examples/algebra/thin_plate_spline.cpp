// Fits a batch of splines, from stiff to supple, and warps a picture by each.

#include "thin_plate_spline.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string knot_file;
  std::string target_file;
  std::string cost_file;
  std::string image_file;
  double stiffness = 0.1;
  const std::vector<Option> arguments{
      {"--knots", &knot_file,
       ".npy (n, d). With d = 2, rows and columns of the picture from 0 to 1"},
      {"--targets", &target_file, ".npy (n, d): where the knots should go"},
      {"--costs", &cost_file, "A .npy vector of bending costs"},
      {"--stiffness", &stiffness, "The price of scaling, shearing and turning"},
      {"--image", &image_file, "The PNG or .npy to warp"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    const auto knots =
        knot_file.empty() ? unit_square(5).astype<double>() : load_array<double>(knot_file);
    const auto targets =
        target_file.empty()
            ? ts::eval(knots + ts::Generator(1).normal<double>(0, 0.06, knots.shape()))
            : load_array<double>(target_file);
    const auto costs = cost_file.empty() ? ts::tensor<double>({3}, {10, 0.3, 0.001})
                                         : load_array<double>(cost_file);
    require(knots.rank() == 2 && targets.shape() == knots.shape(),
            "knots and targets must be matrices of one shape");

    const SplineFits fits(knots, ts::full<double>(knots.shape()[1], stiffness), costs);
    const auto parameters = fits.parameters(targets);
    results.save("parameters", parameters);
    if (knots.shape()[1] != 2) return;

    const ts::Index side = 256;
    const auto image = load_grey(image_file);
    const auto last_pixel =
        ts::tensor<ts::Index>({2}, {image.shape()[0] - 1, image.shape()[1] - 1});
    const auto moved =
        ts::matmul(spline_basis(unit_square(side).astype<double>(), knots), parameters);
    const auto pixels = ts::eval(moved * last_pixel).reshape({-1, side, side, 2});
    std::vector<Picture> warped;
    for (ts::Index k = 0; k < costs.size(); ++k) {
      warped.emplace_back(
          ts::eval(ts::interpolate(image, pixels(k, ts::ellipsis, 0), pixels(k, ts::ellipsis, 1))));
    }
    results.draw(warped);
  });
}
