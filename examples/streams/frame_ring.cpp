// Keeps the latest frames of a signal on the device, and shows their spectra, the newest on the
// left.

#include "frame_ring.hpp"

#include "support/program.hpp"

using namespace examples;

int main(int argc, char** argv) {
  std::string input;
  ts::Index length = 512;
  ts::Index kept = 400;
  const std::vector<Option> arguments{{"--signal", &input, "A .npy vector"},
                                      {"--length", &length, "The samples in a frame"},
                                      {"--frames", &kept, "How many the ring holds"}};

  return run(argc, argv, arguments, [&](const Results& results) {
    const auto t = ts::arange<double, ts::Host>(1 << 18);
    const auto signal =
        input.empty()
            ? ts::eval(ts::sin(5e-6 * t * t) + ts::sin(1.2 * t + 6000 * ts::sin(t / 9000)))
            : load_array<double, ts::Host>(input);
    require(signal.rank() == 1 && signal.size() >= length,
            "the signal must be a vector of at least one frame");

    FrameRing<double> ring(ts::zeros<double>({length, kept}));
    for (ts::Index end = length; end <= signal.size(); end += length)
      ring.push(signal(ts::slice(end - length, end)));

    const auto window = ts::square(ts::sin(ts::linspace<double>(0, std::numbers::pi, length)));
    const auto spectra = ts::rfft(ts::scale_axis(ring.frames(), window, 0), {.axis = 0});
    results.save("frames", ring.frames());
    results.draw(
        {stretched(ts::eval(ts::astype<float>(ts::log1p(ts::abs(ts::flip(spectra, 0))))))});
  });
}
