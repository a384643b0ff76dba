find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

add_library(tenspace-test-support STATIC support.cpp)
target_include_directories(tenspace-test-support PUBLIC . ../examples ../src)
target_link_libraries(tenspace-test-support PUBLIC tenspace::tenspace GTest::gtest ZLIB::ZLIB)
if(TENSPACE_HAS_LIBZIP)
  target_link_libraries(tenspace-test-support PUBLIC tenspace-libzip)
  target_compile_definitions(tenspace-test-support PUBLIC TESTS_HAVE_LIBZIP)
endif()

add_library(tenspace-test-main OBJECT main.cpp)
target_link_libraries(tenspace-test-main PUBLIC tenspace-test-support)

# A program of tests, and its entry in ctest. The slowest files to compile come first. Those after PLAIN are
# mostly host code, whose optimisation would double their time to compile.
function(add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" PLAIN)
  add_library(tenspace-${name}-plain OBJECT ${given_PLAIN})
  target_link_libraries(tenspace-${name}-plain PUBLIC tenspace-test-support)
  target_compile_definitions(tenspace-${name}-plain PRIVATE TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
  if(NOT Kokkos_ENABLE_CUDA)
    target_compile_options(tenspace-${name}-plain PRIVATE -Og)
  endif()
  add_executable(tenspace-${name}-tests ${given_UNPARSED_ARGUMENTS})
  target_link_libraries(tenspace-${name}-tests PRIVATE tenspace-${name}-plain tenspace-test-main)
  add_test(NAME ${name} COMMAND tenspace-${name}-tests --gtest_brief=1)
endfunction()

add_tests(array
  space_test.cpp functions_test.cpp kernel_test.cpp tensor_test.cpp matmul_test.cpp element_test.cpp
  solve_test.cpp sparse_test.cpp norm_test.cpp types_test.cpp random_test.cpp io_test.cpp fft_test.cpp
  indexing_test.cpp user_kernels_test.cpp lines_test.cpp queue_test.cpp pipeline_test.cpp large_test.cpp
  exchange_test.cpp core_test.cpp matrix_market_test.cpp vendor_test.cpp
  PLAIN grouping_test.cpp product_space_test.cpp extremes_test.cpp singular_test.cpp archives_test.cpp cards_test.cpp)
target_include_directories(tenspace-array-tests SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
target_link_libraries(tenspace-array-tests PRIVATE PNG::PNG Threads::Threads)

add_tests(operator PLAIN
  adjoint_test.cpp nonlinear_test.cpp operators_test.cpp transforms_test.cpp differences_test.cpp
  channels_test.cpp ray_test.cpp wavelet_test.cpp)
add_tests(fusion fusion/reference.cpp fusion/gpu_tiles.cpp PLAIN fusion/solvers_test.cpp fusion/programs_test.cpp)
add_tests(functional PLAIN proximal_test.cpp functionals_test.cpp projections_test.cpp)
add_tests(solver PLAIN
  every_solver_test.cpp solvers_test.cpp pdhg_test.cpp solvers/units_test.cpp solvers/hard_cases_test.cpp
  solvers/models_test.cpp solvers/state_test.cpp)
add_tests(example PLAIN
  examples/reconstruction_test.cpp examples/algebra_test.cpp examples/images_test.cpp examples/streams_test.cpp
  manual/manual_problems_test.cpp manual/manual_arrays_test.cpp)

if(Kokkos_ENABLE_CUDA)
  foreach(kib 48 64)
    add_test(NAME card${kib}.array COMMAND tenspace-array-tests --gtest_brief=1
      --gtest_filter=*Launchers/cuda*:Lines/cuda*:UserKernels/cuda*:Sparse*/cuda*:Indexing*/cuda*)
    add_test(NAME card${kib}.fusion COMMAND tenspace-fusion-tests --gtest_brief=1 --gtest_filter=Fused/cuda_float.*:Fused/cuda_complex_double.*)
    set_tests_properties(card${kib}.array card${kib}.fusion PROPERTIES ENVIRONMENT TESTS_SHARED_KIB=${kib})
  endforeach()
endif()

# What takes the user's bytes or manages memory, for the sanitizers in CI.
add_executable(tenspace-quick-tests EXCLUDE_FROM_ALL io_test.cpp matrix_market_test.cpp archives_test.cpp core_test.cpp main.cpp)
target_link_libraries(tenspace-quick-tests PRIVATE tenspace-test-support PNG::PNG)

add_test(NAME snippets COMMAND ${TENSPACE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/manual/snippets.py)

# Lets Open MPI 4 and 5 run more ranks than there are cores, also as root in a container.
set(small_machine
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  OMPI_MCA_btl_vader_single_copy_mechanism=none)
if(TENSPACE_SANITIZE)
  list(APPEND small_machine ASAN_OPTIONS=detect_leaks=0) # Open MPI's own
endif()

add_subdirectory(api)
add_subdirectory(numpy)
if(TENSPACE_HAS_MPI)
  add_subdirectory(mpi)
endif()

add_executable(tenspace-lifetime lifetime.cpp)
target_include_directories(tenspace-lifetime SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
target_link_libraries(tenspace-lifetime PRIVATE tenspace::tenspace GTest::gtest_main)
set(lifetimes TensorsOutliveTheRuntimeButCannotBeUsed AHostProgramKeepsItsKokkos ExportedEntriesOutliveTheRuntime)
if(NOT TENSPACE_SANITIZE) # whose allocator ends the program instead
  list(APPEND lifetimes AFullHostGivesMemoryErrors)
endif()
if(Kokkos_ENABLE_CUDA)
  list(APPEND lifetimes AStickyErrorCanBeCaught TheRuntimeEndsAfterAnUnseenStickyError)
endif()
foreach(case IN LISTS lifetimes)
  add_test(NAME lifetime.${case} COMMAND tenspace-lifetime --gtest_filter=*.${case})
endforeach()

add_library(tenspace-bridge MODULE dlpack/bridge.cpp)
target_link_libraries(tenspace-bridge PRIVATE tenspace::tenspace)
if(NOT TENSPACE_SANITIZE) # whose runtime Python has not loaded
  add_test(NAME dlpack COMMAND ${TENSPACE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/dlpack/exchange.py $<TARGET_FILE:tenspace-bridge>)
  set_tests_properties(dlpack PROPERTIES SKIP_RETURN_CODE 77)
endif()

add_test(NAME layering COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layering.cmake)

add_test(NAME systems COMMAND ${TENSPACE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/systems_test.py)
add_test(NAME configure COMMAND ${TENSPACE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/configure_test.py)

add_test(NAME compare COMMAND ${TENSPACE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/compare_test.py)
set_tests_properties(compare PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/perf)

function(add_misuse number message)
  add_library(misuse${number} OBJECT EXCLUDE_FROM_ALL misuse.cpp)
  target_compile_definitions(misuse${number} PRIVATE MISUSE=${number})
  target_link_libraries(misuse${number} PRIVATE tenspace::tenspace)
  add_test(NAME misuse.${number} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target misuse${number})
  set_tests_properties(misuse.${number} PROPERTIES PASS_REGULAR_EXPRESSION "${message}" RESOURCE_LOCK build_tree)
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

if(TENSPACE_BUILD_EXAMPLES)
  add_test(NAME examples COMMAND ${TENSPACE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/examples/programs.py
    ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples)
endif()

if(TENSPACE_BUILD_PROGRAMS)
  add_test(NAME programs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs_test.sh
    ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR}/data/camera.png)
  set(consumer_options -G ${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE})
  set(install_test ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh)
  add_test(NAME install.moved COMMAND ${install_test} moved ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
    ${consumer_options} -DWITH_MPI=${TENSPACE_HAS_MPI})
  set_tests_properties(install.moved PROPERTIES ENVIRONMENT "${small_machine}")
  if(PROJECT_IS_TOP_LEVEL)
    add_test(NAME install.archive COMMAND ${install_test} archive ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${consumer_options})
  endif()
endif()
