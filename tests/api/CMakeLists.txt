add_executable(tenspace-api-tests
  api_arrays_test.cpp api_problems_test.cpp api_operators_test.cpp api_spaces_test.cpp api_algebra_test.cpp
  api_core_test.cpp api_files_test.cpp)
target_link_libraries(tenspace-api-tests PRIVATE
  tenspace::tenspace $<TARGET_NAME_IF_EXISTS:tenspace::mpi> tenspace-test-headers tenspace-test-support tenspace-test-main)
target_compile_options(tenspace-api-tests PRIVATE -O0) # the other tests check the optimised kernels
add_test(NAME api COMMAND tenspace-api-tests --gtest_brief=1)
set_tests_properties(api PROPERTIES ENVIRONMENT "${small_machine}")

function(add_misuse number message)
  add_library(misuse${number} OBJECT EXCLUDE_FROM_ALL misuse.cpp)
  target_compile_definitions(misuse${number} PRIVATE MISUSE=${number})
  compile_quickly(misuse${number})
  add_test(NAME api.misuse.${number} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target misuse${number})
  set_tests_properties(api.misuse.${number} PROPERTIES PASS_REGULAR_EXPRESSION "${message}" RESOURCE_LOCK build_tree)
endfunction()
add_misuse(1 "only rebinds a handle")
add_misuse(2 "complex value cannot be stored as a real one")
add_misuse(3 "is read-only")
if(Kokkos_ENABLE_SERIAL AND (Kokkos_ENABLE_OPENMP OR Kokkos_ENABLE_CUDA))
  add_misuse(4 "different backends. move one with to<Exec>")
endif()
add_misuse(5 "to change a, write to a.at")
add_misuse(6 "to change a, write to a.at")
add_misuse(7 "do not fit the output's kind of number")
add_misuse(8 "bitwise_and is not defined for entries of this type")
add_misuse(9 "to change a, write to a.at")
add_misuse(10 "rfft needs real entries")
add_misuse(11 "View of a temporary would dangle")
