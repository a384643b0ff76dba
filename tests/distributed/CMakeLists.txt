add_executable(tenspace-mpi-tests
  partitioned_operators_test.cpp partitioned_solvers_test.cpp partitioned_space_test.cpp failures_test.cpp
  partitioned_files_test.cpp manual_test.cpp main.cpp)
target_link_libraries(tenspace-mpi-tests PRIVATE tenspace::mpi tenspace-test-support)
if(NOT Kokkos_ENABLE_CUDA)
  target_compile_options(tenspace-mpi-tests PRIVATE -Og)
endif()

foreach(count 1 2 3 4)
  add_test(NAME mpi.${count}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${count} $<TARGET_FILE:tenspace-mpi-tests> --gtest_brief=1)
  set_tests_properties(mpi.${count} PROPERTIES ENVIRONMENT "${small_machine}" TIMEOUT 300)
endforeach()

if(TENSPACE_BUILD_PROGRAMS)
  add_test(NAME mpi.programs COMMAND ${TENSPACE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/programs.py
    ${MPIEXEC_EXECUTABLE} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR}/data/camera.png)
  set_tests_properties(mpi.programs PROPERTIES ENVIRONMENT "${small_machine}")
endif()
