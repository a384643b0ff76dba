// Lets sparse connections learn from patterns, and shows them before and after.

#include "hebbian.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string weight_file;
  std::string pattern_file;
  double learning_rate = 0.05;
  const std::vector<Option> arguments{
      {"--weights", &weight_file, "Matrix Market (units, inputs); by default a band"},
      {"--patterns", &pattern_file, "PNG or .npy, with one pattern of inputs in each row"},
      {"--rate", &learning_rate, "Shared by the connections of a unit"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    const auto patterns = load_grey(pattern_file);
    const ts::Index inputs = patterns.shape()[1];
    const auto band = [&] {
      const auto noise = ts::Generator(1).uniform<float>({inputs, inputs});
      return ts::csr_from_dense(ts::triu(ts::tril(noise, inputs / 6), -inputs / 6));
    };
    const auto W = weight_file.empty() ? band() : ts::load_matrix_market<float>(weight_file);
    require(W.nnz() > 0, "there are no connections");
    normalise_rows(W);
    const auto start = W.with_values(W.values());

    const double rate =
        learning_rate * static_cast<double>(W.shape()[0]) / static_cast<double>(W.nnz());
    for (ts::Index k = 0; k < patterns.shape()[0]; ++k) {
      hebbian_update(W, rate, patterns(k), ts::matmul(W, patterns(k)));
      normalise_rows(W);
    }
    ts::save_matrix_market(results.path("weights.mtx"), W);
    if (W.shape().size() <= 1 << 24)
      results.draw({stretched(start.to_dense()), stretched(W.to_dense())});
  });
}
