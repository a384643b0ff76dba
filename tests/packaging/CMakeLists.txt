add_python_test(packaging.systems systems_test.py)
add_python_test(packaging.configure configure_test.py)

if(TENSPACE_BUILD_PROGRAMS)
  set(consumer_options -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE})
  set(install_test ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh)
  add_test(NAME packaging.moved COMMAND ${install_test} moved ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
    ${consumer_options} -DWITH_MPI=${TENSPACE_HAS_MPI})
  set_tests_properties(packaging.moved PROPERTIES ENVIRONMENT "${small_machine}" RESOURCE_LOCK build_tree)
  if(PROJECT_IS_TOP_LEVEL)
    add_test(NAME packaging.archive COMMAND ${install_test} archive ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${consumer_options})
    set_tests_properties(packaging.archive PROPERTIES RESOURCE_LOCK build_tree)
  endif()
endif()
