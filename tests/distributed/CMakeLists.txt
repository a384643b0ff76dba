file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(tenspace-distributed-tests ${sources} main.cpp)
target_link_libraries(tenspace-distributed-tests PRIVATE tenspace::mpi tenspace-test-headers tenspace-test-support)
target_compile_options(tenspace-distributed-tests PRIVATE ${quick_to_compile})

foreach(count 1 2 3 4)
  add_test(NAME distributed.${count}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${count} $<TARGET_FILE:tenspace-distributed-tests> --gtest_brief=1)
  set_tests_properties(distributed.${count} PROPERTIES ENVIRONMENT "${small_machine}" PROCESSORS ${count} TIMEOUT 300)
endforeach()

if(TENSPACE_BUILD_PROGRAMS)
  add_python_test(distributed.programs programs.py
    ${MPIEXEC_EXECUTABLE} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR}/data/camera.png)
  set_tests_properties(distributed.programs PROPERTIES ENVIRONMENT "${small_machine}" PROCESSORS 3)
endif()
