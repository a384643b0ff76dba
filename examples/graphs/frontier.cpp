// Spreads a front through a graph: by default the pixels of a picture, where dark ones are slow.

#include "frontier.hpp"

#include "support/program.hpp"

using namespace examples;

namespace {

/// Each pixel has an edge to the eight around it.
ts::CsrMatrix<float> pixel_graph(const ts::Tensor<float>& image) {
  const auto pixels = ts::arange<ts::Index>(image.size()).reshape(image.shape());
  const auto padded = ts::pad(pixels, 1, ts::Pad::constant, -1);
  std::vector<ts::Tensor<ts::Index>> shifted;
  std::vector<float> steps;
  for (const int k : {0, 1, 2, 3, 5, 6, 7, 8}) {
    shifted.push_back(padded(ts::slice(k / 3, k / 3 + image.shape()[0]),
                             ts::slice(k % 3, k % 3 + image.shape()[1])));
    steps.push_back(k % 2 == 0 ? std::numbers::sqrt2_v<float> : 1);
  }
  const auto neighbours = ts::stack(shifted, 2);
  const auto is_edge = ts::eval(neighbours >= 0);
  const auto lengths =
      ts::eval(ts::tensor<float>(8, steps) / (0.15 + ts::expand_dims(stretched(image), 2)));
  return graph_of<float, ts::Device>(ts::ravel(ts::sum(is_edge, 2)), neighbours(is_edge),
                                     lengths(is_edge));
}

}  // namespace

int main(int argc, char** argv) {
  std::string graph_file;
  std::string image_file;
  ts::Index start = 0;
  double band = 2;
  const std::vector<Option> arguments{
      {"--graph", &graph_file,
       "Matrix Market: the entry (i, j) is the length of an edge from i to j"},
      {"--image", &image_file, "PNG or .npy, to take instead"},
      {"--start", &start, "A vertex, or a pixel in row-major order"},
      {"--band", &band, "The range of costs in one front"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    require(graph_file.empty() || image_file.empty(), "give --graph or --image, not both");
    const auto kept = ts::slice(0, {}, image_file.empty() ? 2 : 1);
    const auto image = load_grey(image_file)(kept, kept);
    const auto graph =
        graph_file.empty() ? pixel_graph(image) : ts::load_matrix_market<float>(graph_file);
    require(graph.shape()[0] == graph.shape()[1], "the graph's matrix must be square");
    require(band >= 0 && ts::all(graph.values() >= 0 && ts::isfinite(graph.values())),
            "--band and the lengths must be finite, and not negative");

    const auto costs = march_from(start, graph, static_cast<float>(band));
    results.save("costs", costs);
    if (graph_file.empty())
      results.draw(
          {ts::eval(0.6 * stretched(image) + 0.4 * (costs.reshape(image.shape()) % 24 / 24))});
  });
}
