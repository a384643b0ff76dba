// Prints what this build of tenspace is made of, and what it finds on this machine.

#include <iostream>

#include <tenspace/core/backend.hpp>
#include <tenspace/core/runtime.hpp>
#include <tenspace/linalg/fft.hpp>
#include <tenspace/linalg/matmul.hpp>

namespace ts = tenspace;

int main() try {
  std::cout << "tenspace        " << ts::version() << '\n'
            << "Kokkos          " << ts::kokkos_version() << '\n'
            << "Kokkos Kernels  " << ts::kokkos_kernels_version() << '\n'
            << "backends       ";
  for (const auto& name : ts::backend_names()) std::cout << ' ' << name;
  std::cout << " (default " << ts::Backend<Kokkos::DefaultExecutionSpace>::name() << ')'
            << std::endl;

  const ts::Runtime runtime;
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec> backend) {
    std::cout << '\n'
              << backend.name() << "\n  runs on       " << backend.description()
              << "\n  BLAS          " << ts::blas_description<Exec>() << "\n  FFT           "
              << ts::fft_description<Exec>() << '\n';
  });
} catch (const std::exception& error) {
  std::cerr << "tenspace-info: " << error.what() << '\n';
  return 1;
}
