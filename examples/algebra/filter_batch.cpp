// Filters a batch of spectra, and takes the gradients of half the energy that passes.

#include "filter_batch.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string batch_file;
  std::string filter_file;
  const std::vector<Option> arguments{
      {"--batch", &batch_file, ".npy of spectra, which are the last two axes"},
      {"--filter", &filter_file, ".npy that matches the last axes; by default a Gabor filter"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    using Spectra = ts::Tensor<ts::complex<float>>;
    const auto photograph = [] {
      const auto image = load_grey({})(ts::slice(0, {}, 2), ts::slice(0, {}, 2));
      return ts::fft2(ts::stack({image, image.transpose()}));
    };
    const Spectra batch =
        batch_file.empty() ? photograph() : load_array<ts::complex<float>>(batch_file);
    const auto down = ts::fftfreq<float>(batch.shape()[-2])(ts::whole, ts::newaxis);
    const auto across = ts::fftfreq<float>(batch.shape()[-1]);
    const auto gabor = ts::exp(-ts::square(ts::hypot(down, across - 0.2) / 0.1));
    const Spectra filter = filter_file.empty() ? ts::eval(ts::astype<ts::complex<float>>(gabor))
                                               : load_array<ts::complex<float>>(filter_file);

    const Spectra filtered = ts::empty_like(batch);
    filter_batch(batch, filter, filtered);
    const auto gradients = filter_gradients(batch, filter, filtered);
    results.save("filtered", filtered);
    results.save("batch_gradient", gradients.batch);
    results.save("filter_gradient", gradients.filter);

    const auto images =
        ts::eval(ts::abs(ts::ifft2(filtered))).reshape({-1, batch.shape()[-2], batch.shape()[-1]});
    results.draw({stretched(images(0)), stretched(images(-1))});
  });
}
