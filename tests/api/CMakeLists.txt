add_executable(tenspace-api-tests
  api_arrays_test.cpp api_problems_test.cpp api_operators_test.cpp api_spaces_test.cpp api_algebra_test.cpp
  api_core_test.cpp api_files_test.cpp ../main.cpp)
target_link_libraries(tenspace-api-tests PRIVATE tenspace-test-support $<TARGET_NAME_IF_EXISTS:tenspace::mpi>)
target_compile_options(tenspace-api-tests PRIVATE -O0) # the other tests check the optimised kernels
add_test(NAME api COMMAND tenspace-api-tests --gtest_brief=1)
set_tests_properties(api PROPERTIES ENVIRONMENT "${small_machine}")
