#include "support.hpp"

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  const tenspace::Runtime runtime(argc, argv);
  return RUN_ALL_TESTS();
}
