#include "support.hpp"

// Some tests ask for more memory than there is, at which AddressSanitizer would stop the program.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  const tenspace::Runtime runtime(argc, argv);
  return RUN_ALL_TESTS();
}
