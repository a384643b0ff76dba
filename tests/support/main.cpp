#include <cstdlib>
#include <optional>

#include "cards.hpp"

// Some tests ask for more memory than there is, at which AddressSanitizer would stop the program.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  const tenspace::Runtime runtime(argc, argv);
#ifdef KOKKOS_ENABLE_CUDA
  std::optional<tests::SmallerCard> card;
  if (const char* kib = std::getenv("TESTS_SHARED_KIB")) card.emplace(std::stoi(kib));
#endif
  return RUN_ALL_TESTS();
}
