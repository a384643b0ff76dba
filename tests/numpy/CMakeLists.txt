# The slowest to compile come first.
add_executable(tenspace-numpy-driver
  methods.cpp reductions.cpp statistics.cpp analytic.cpp binary.cpp unary.cpp arithmetic.cpp order.cpp
  indexing.cpp layouts.cpp algebra.cpp driver.cpp)
target_link_libraries(tenspace-numpy-driver PRIVATE tenspace::tenspace)

set(TENSPACE_PYTHON python3 CACHE STRING "A Python with NumPy 2.3 or later, for the tests")
add_test(NAME numpy COMMAND ${TENSPACE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py $<TARGET_FILE:tenspace-numpy-driver>)
