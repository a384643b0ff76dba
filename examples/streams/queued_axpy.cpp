// Updates a host vector on several queues at once.

#include "queued_axpy.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string x_file;
  std::string y_file;
  double a = 2;
  ts::Index queues = 8;
  const std::vector<Option> arguments{{"--x", &x_file, "A .npy vector; by default 0, 1, 2, ..."},
                                      {"--y", &y_file, "Another; by default ones"},
                                      {"--a", &a, "The factor of x"},
                                      {"--queues", &queues, "Each takes one chunk"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    require(queues >= 1 && queues <= 64, "--queues must be from 1 to 64");
    const auto given = x_file.empty() ? ts::arange<double, ts::Host>(1003)
                                      : ts::load_npy<double, ts::Host>(x_file);
    const auto start =
        y_file.empty() ? ts::ones_like(given) : ts::load_npy<double, ts::Host>(y_file);
    require(given.rank() == 1 && start.shape() == given.shape(),
            "x and y must be vectors of one length");
    // Only copies of pinned memory are asynchronous.
    const auto x = ts::empty_pinned<double>(given.shape());
    const auto y = ts::empty_pinned<double>(given.shape());
    const auto z = ts::empty_pinned<ts::complex<double>>(given.shape());
    x.assign(given);
    y.assign(start);

    const ts::Pipeline<> pipeline(static_cast<int>(queues));
    queued_axpy(a, x, y, pipeline);
    z.assign(y);
    queued_fft(z, pipeline);
    results.save("y", y);
    results.save("spectra", z);
  });
}
