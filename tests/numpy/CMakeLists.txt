# The slowest to compile come first.
add_executable(tenspace-numpy-driver
  methods.cpp reductions.cpp statistics.cpp analytic.cpp binary.cpp unary.cpp arithmetic.cpp order.cpp
  indexing.cpp layouts.cpp algebra.cpp driver.cpp)
target_link_libraries(tenspace-numpy-driver PRIVATE tenspace-io tenspace-linalg)
target_compile_options(tenspace-numpy-driver PRIVATE ${many_kernels})
set_target_properties(tenspace-numpy-driver PROPERTIES UNITY_BUILD_BATCH_SIZE 3) # a larger batch would finish last, alone

add_python_test(numpy compare.py $<TARGET_FILE:tenspace-numpy-driver>)
set_tests_properties(numpy PROPERTIES COST 1)
