#include "support.hpp"

namespace ts = tenspace;

namespace {

/// One rank leaves early, while the others need it for a halo and then for a sum. See programs.py.
int desert(int status) {
  const auto x = ts::partitioned(ts::TensorSpace<double>({8, 8})).one();
  if (ts::world().rank() == 1) return status;
  ts::norm(ts::laplacian(x.space())(x));
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  ::testing::InitGoogleTest(&argc, argv);
  const ts::Runtime runtime(argc, argv);
  if (argc == 3 && std::string_view(argv[1]) == "desert") return desert(std::stoi(argv[2]));
  const ts::Communicator ranks = ts::world();
  const int status = RUN_ALL_TESTS();
  ranks.together([] {});  // so that all report before a failure ends the job
  return status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
