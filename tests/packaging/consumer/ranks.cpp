// A program that starts and stops MPI itself, and whose spaces outlive it.

#include <iostream>

#include <tenspace/distributed/distributed.hpp>
#include <tenspace/space/norm.hpp>

namespace ts = tenspace;

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  const ts::Runtime runtime(argc, argv);
  const auto x = ts::partitioned(ts::TensorSpace<double>({3, 3}), MPI_COMM_WORLD).one();
  const double norm = ts::norm(x);
  MPI_Finalize();
  try {
    ts::norm(x);
  } catch (const ts::Error& error) {
    std::cout << "the norm was " << norm << ", and then " << error.what() << '\n';
    return norm == 3 ? 0 : 1;
  }
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
