// A small program that reaches every layer, on every backend. It is built against an install, and
// for CUDA on machines that have nvcc but no GPU.

#include <iostream>

#include <tenspace/tenspace.hpp>

namespace ts = tenspace;

namespace {

void expect(const char* what, double actual, double expected) {
  if (!(std::abs(actual - expected) <= 1e-6)) {
    throw std::runtime_error(std::string(what) + " is " + std::to_string(actual));
  }
}

template <class Exec>
void exercise() {
  const auto a = ts::tensor<double, Exec>({2, 3}, {1, 2, 3, 4, 5, 6});
  const auto b = ts::zeros<double, Exec>({2, 3});
  b.assign(2.0 * ts::sqrt(a * a) + a);
  b(ts::whole, ts::slice(1, {})) += 1.0;
  expect("a fused sum", ts::sum(b - a), 46);
  expect("a matrix product", ts::matmul(a, a.transpose())(0, 1).item(), 32);
  expect("a solution", ts::solve(a(ts::whole, ts::slice({}, 2)), a(ts::whole, 2))(1).item(), 2);
  expect("a sparse product", ts::matmul(ts::csr_from_dense(a), a(0))(1).item(), 32);
  if (!ts::fft_description<Exec>().starts_with("none")) {
    expect("a spectrum's first entry", ts::rfft2(a)(0, 0).item().real(), 21);
    expect("MKL in the place of FFTW", ts::fft_description<Exec>().find("MKL") != std::string::npos,
           0);
  }

  const auto U = ts::uniform_grid<double, Exec>({0}, {2}, {2});
  const auto step = U.element({0, 1});
  const auto G = ts::gradient(U, {.pad = ts::Pad::symmetric});
  const auto x = U.zero();
  ts::pdhg(x, 0.5 * ts::l2_squared(U).translated(step), 0.1 * ts::group_l1(G.range()), G,
           {.primal_convexity = 0});
  expect("the error of a denoised step", ts::dist(x, U.element({0.1, 0.9})), 0);
}

}  // namespace

int main(int argc, char** argv) try {
  const ts::Runtime runtime(argc, argv);
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec> backend) {
    exercise<Exec>();
    std::cout << backend.name() << " works\n";
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
