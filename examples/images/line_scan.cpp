// Finds the first long, horizontal line of gold in a picture, and marks it in red.

#include "line_scan.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  ts::Index length = 50;
  const std::vector<Option> arguments{{"--image", &input, "A colour PNG"},
                                      {"--length", &length, "Of the line, in pixels"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    const auto dashes = [] {
      const auto is_dash =
          ts::cumsum(ts::Generator(1).uniform<float>({96, 384}) < 0.13, 1) % 4 == 1;
      return ts::eval(ts::eval(is_dash)(ts::ellipsis, ts::newaxis) *
                      ts::tensor<float>({3}, {0.8, 0.65, 0}));
    };
    const auto image = input.empty() ? dashes() : ts::load_png<float>(input);
    require(image.rank() == 3 && image.shape()[2] >= 3, "the picture must be in colour");
    require(length > 0, "--length must be positive");
    const auto rgb = image(ts::ellipsis, ts::slice(0, 3));

    const auto found = first_run(
        is_gold(ts::eval(ts::astype<std::uint8_t>(ts::rint(255 * ts::flip(rgb, 2))))), length);
    if (found) {
      const auto [row, column] = *found;
      std::cout << "row " << row << ", column " << column << '\n';
      rgb *= 0.6;
      rgb(row, ts::slice(column + 1 - length, column + 1))
          .assign(ts::tensor<float>({3}, {1, 0.1, 0.1}));
    } else {
      std::cout << "none\n";
    }
    results.draw({rgb});
  });
}
