# The slowest to compile come first.
add_executable(tenspace-numpy-driver
  methods.cpp reductions.cpp statistics.cpp analytic.cpp binary.cpp unary.cpp arithmetic.cpp order.cpp
  indexing.cpp layouts.cpp algebra.cpp driver.cpp)
target_link_libraries(tenspace-numpy-driver PRIVATE tenspace-io tenspace-linalg)
target_compile_definitions(tenspace-numpy-driver PRIVATE $<$<BOOL:${TENSPACE_TEST_EVERY_PAIR}>:TESTS_EVERY_PAIR>)
target_compile_options(tenspace-numpy-driver PRIVATE ${many_kernels})
set_target_properties(tenspace-numpy-driver PROPERTIES UNITY_BUILD_BATCH_SIZE 3) # a larger batch would finish last, alone

# These only call kernels of the kinds above.
add_library(tenspace-numpy-derived OBJECT functions.cpp products.cpp)
compile_quickly(tenspace-numpy-derived)
set_target_properties(tenspace-numpy-derived PROPERTIES UNITY_BUILD OFF)
target_link_libraries(tenspace-numpy-driver PRIVATE tenspace-numpy-derived)

add_python_test(numpy compare.py $<TARGET_FILE:tenspace-numpy-driver>)
set_tests_properties(numpy PROPERTIES COST 1)
