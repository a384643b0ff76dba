#include "support/program.hpp"

namespace examples {

void Results::draw(const std::vector<Picture>& panels) const {
  const bool has_colour =
      std::ranges::any_of(panels, [](const Picture& panel) { return panel.rank() == 3; });
  std::vector<ts::Tensor<float>> framed;
  for (const Picture& panel : panels) {
    const ts::Shape shape(panel.shape()[0], panel.shape()[1], has_colour ? 3 : 1);
    const auto channels =
        ts::broadcast_to(panel.rank() == 3 ? panel : ts::expand_dims(panel, 2), shape);
    framed.push_back(
        ts::pad(channels, {{0, 0}, {framed.empty() ? 0 : 4, 0}, {0, 0}}, ts::Pad::constant, 1));
  }
  const auto all = ts::concatenate(framed, 1);
  ts::save_png(path("picture.png"), has_colour ? all : ts::squeeze(all, 2));
}

ts::Tensor<float> load_grey(const std::string& path) {
  const auto planes = ts::load_image<float>(path.empty() ? EXAMPLES_PHOTOGRAPH : path).planes();
  require(planes.front().rank() == 2, "the image must have two axes");
  return usable(ts::mean(ts::stack(planes), 0), path);
}

Picture stretched(const Picture& values) {
  const float least = ts::min(values);
  const float range = ts::max(values) - least;
  return ts::eval((values - least) / (range > 0 ? range : 1));
}

Picture coloured(const ts::Tensor<const ts::Index>& labels) {
  const auto primes = ts::tensor<ts::Index>({3}, {7919, 104729, 1299709});
  return ts::eval(0.35 + ts::astype<float>(ts::expand_dims(labels, -1) * primes % 251) / 400);
}

ts::Tensor<float> unit_square(ts::Index side) {
  const auto ramp = ts::linspace<float>(0, 1, side);
  const auto [rows, columns] = ts::meshgrid(ts::Indexing::ij, ramp, ramp);
  return ts::stack({rows, columns}, 2).reshape({side * side, 2});
}

}  // namespace examples
