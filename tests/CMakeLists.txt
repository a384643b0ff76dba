find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

option(TENSPACE_TEST_EVERY_PAIR "Test each entry type on each host backend, not on one of them in turn" OFF)

set(CMAKE_POSITION_INDEPENDENT_CODE OFF) # or programs and their precompiled header would differ in flags

add_library(tenspace-test-headers INTERFACE)
target_include_directories(tenspace-test-headers INTERFACE . support ../examples)
target_link_libraries(tenspace-test-headers INTERFACE tenspace-headers GTest::gtest ZLIB::ZLIB PNG::PNG Threads::Threads)
target_compile_definitions(tenspace-test-headers INTERFACE
  TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}" $<$<BOOL:${TENSPACE_TEST_EVERY_PAIR}>:TESTS_EVERY_PAIR>)
if(TENSPACE_HAS_LIBZIP)
  target_link_libraries(tenspace-test-headers INTERFACE tenspace-libzip)
  target_compile_definitions(tenspace-test-headers INTERFACE TESTS_HAVE_LIBZIP)
endif()

# Most tests are host code, whose optimisation would more than double their time to compile. nvcc
# has no -Og, and optimises device code at any level.
set(quick_to_compile $<$<CONFIG:Release>:$<IF:$<BOOL:${Kokkos_ENABLE_CUDA}>,-O1,-Og>>)
# For those with hundreds of kernels. It vectorises `omp simd` loops as -O3 does, and compiles a third sooner.
set(many_kernels $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${TENSPACE_SANITIZE}>>>:-O2>)
tenspace_add_precompiled(tenspace-tests-precompiled LINK tenspace-test-headers OPTIONS ${quick_to_compile}
  HEADERS support/support.hpp)

function(compile_quickly target)
  target_link_libraries(${target} PRIVATE tenspace-test-headers)
  target_compile_options(${target} PRIVATE ${quick_to_compile})
  tenspace_reuse_precompiled(${target} tenspace-tests-precompiled)
endfunction()

add_library(tenspace-test-support OBJECT support/support.cpp)
add_library(tenspace-test-main OBJECT support/main.cpp)
compile_quickly(tenspace-test-support)
compile_quickly(tenspace-test-main)

# The program tenspace-<name>-tests, of the files `*_test.cpp` in the folder `name`, and its entry in ctest. It
# links the LAYERS, and compiles the OPTIMISED files as users would, since they check vectorised kernels
# or walk through huge arrays.
function(add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "LAYERS;OPTIMISED")
  set(program tenspace-${name}-tests)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${name}/*_test.cpp)
  list(TRANSFORM given_LAYERS PREPEND tenspace-)
  list(TRANSFORM given_OPTIMISED PREPEND ${name}/)
  list(REMOVE_ITEM sources ${given_OPTIMISED})
  add_executable(${program} ${sources})
  compile_quickly(${program})
  if(given_OPTIMISED)
    add_library(${program}-optimised OBJECT ${given_OPTIMISED})
    target_link_libraries(${program}-optimised PRIVATE tenspace-test-headers)
    target_link_libraries(${program} PRIVATE ${program}-optimised)
  endif()
  target_link_libraries(${program} PRIVATE ${given_LAYERS} tenspace-test-support tenspace-test-main)
  add_test(NAME ${name} COMMAND ${program} --gtest_brief=1)
endfunction()

add_tests(core LAYERS linalg)
add_tests(kernel LAYERS array OPTIMISED launchers_test.cpp lines_test.cpp)
add_tests(array LAYERS linalg OPTIMISED functions_test.cpp fast_paths_test.cpp)
add_tests(linalg LAYERS linalg)
add_tests(io LAYERS io linalg space)
add_tests(space LAYERS functionals)
add_tests(fusion LAYERS solvers imaging OPTIMISED reference.cpp gpu_tiles.cpp)
# Its threads are fibres, not SIMD lanes. The sanitizers' checks make its inlined code very slow to compile.
target_compile_options(tenspace-fusion-tests-optimised PRIVATE
  "$<$<CONFIG:Release>:$<IF:$<BOOL:${TENSPACE_SANITIZE}>,-O0,-O1>>")
set_tests_properties(fusion PROPERTIES COST 1) # the longest start first
add_tests(operators LAYERS solvers imaging)
add_tests(imaging LAYERS imaging io)
add_tests(pde LAYERS pde solvers)
add_tests(functionals LAYERS functionals linalg)
add_tests(solvers LAYERS solvers imaging pde)
add_tests(numerics LAYERS solvers imaging pde OPTIMISED large_test.cpp)
add_tests(examples LAYERS solvers imaging pde)
add_tests(manual LAYERS solvers imaging pde)

if(Kokkos_ENABLE_CUDA)
  foreach(kib 48 64)
    add_test(NAME card${kib}.kernel COMMAND tenspace-kernel-tests --gtest_brief=1 --gtest_filter=*Launchers/cuda*:Lines/cuda*)
    add_test(NAME card${kib}.array COMMAND tenspace-array-tests --gtest_brief=1 --gtest_filter=UserKernels/cuda*:Indexing*/cuda*)
    add_test(NAME card${kib}.linalg COMMAND tenspace-linalg-tests --gtest_brief=1 --gtest_filter=Sparse*/cuda*)
    add_test(NAME card${kib}.fusion COMMAND tenspace-fusion-tests --gtest_brief=1 --gtest_filter=Fused/cuda_float.*:Fused/cuda_complex_double.*)
    set_tests_properties(card${kib}.kernel card${kib}.array card${kib}.linalg card${kib}.fusion PROPERTIES
      ENVIRONMENT TESTS_SHARED_KIB=${kib})
  endforeach()
endif()

function(add_python_test name script)
  add_test(NAME ${name} COMMAND ${TENSPACE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
endfunction()

add_python_test(manual.snippets manual/snippets.py)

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
add_subdirectory(packaging)
if(TENSPACE_HAS_MPI)
  add_subdirectory(distributed)
endif()

# Each of these needs a process of its own.
add_executable(tenspace-lifetime core/lifetime.cpp)
target_link_libraries(tenspace-lifetime PRIVATE tenspace-io tenspace-linalg tenspace-space tenspace-test-headers GTest::gtest_main)
set(lifetimes TensorsOutliveTheRuntimeButCannotBeUsed AHostProgramKeepsItsKokkos ExportedEntriesOutliveTheRuntime
  AForkedChildComputesOnTheHost)
if(NOT TENSPACE_SANITIZE) # whose allocator ends the program instead
  list(APPEND lifetimes AFullHostGivesMemoryErrors)
endif()
if(Kokkos_ENABLE_CUDA)
  list(APPEND lifetimes AStickyErrorCanBeCaught TheRuntimeEndsAfterAnUnseenStickyError)
endif()
foreach(case IN LISTS lifetimes)
  add_test(NAME core.${case} COMMAND tenspace-lifetime --gtest_filter=*.${case})
endforeach()

if(NOT TENSPACE_SANITIZE) # whose runtime Python has not loaded
  add_library(tenspace-bridge MODULE io/dlpack/bridge.cpp)
  target_link_libraries(tenspace-bridge PRIVATE tenspace-io)
  add_python_test(io.dlpack io/dlpack/exchange.py $<TARGET_FILE:tenspace-bridge>)
  set_tests_properties(io.dlpack PROPERTIES SKIP_RETURN_CODE 77)
endif()

if(TENSPACE_HAS_TIFF AND TENSPACE_HAS_HDF5)
  add_executable(tenspace-convert io/formats/convert.cpp)
  compile_quickly(tenspace-convert)
  target_link_libraries(tenspace-convert PRIVATE tenspace-io)
  add_python_test(io.formats io/formats/exchange.py $<TARGET_FILE:tenspace-convert>)
  set_tests_properties(io.formats PROPERTIES SKIP_RETURN_CODE 77)
  if(TENSPACE_BUILD_PROGRAMS)
    add_python_test(programs.reconstruct programs/reconstruct.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
      $<$<BOOL:${TENSPACE_HAS_MPI}>:${MPIEXEC_EXECUTABLE}>)
    set_tests_properties(programs.reconstruct PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${small_machine}" PROCESSORS 3)
  endif()
endif()

if(TENSPACE_BUILD_PYTHON)
  add_custom_target(tenspace-python-tests DEPENDS tenspace-python)
  add_test(NAME python COMMAND ${TENSPACE_PYTHON} -B -m pytest --quiet WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(environment PYTHONPATH=path_list_prepend:${PROJECT_BINARY_DIR}/python)
  if(TENSPACE_SANITIZE) # Python has not loaded its runtime, and never frees some of its own memory
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE asan
      OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND environment "LD_PRELOAD=set:${asan}:libstdc++.so.6"
      ASAN_OPTIONS=set:detect_leaks=0:allocator_may_return_null=1)
  endif()
  set_tests_properties(python PROPERTIES ENVIRONMENT_MODIFICATION "${environment}" COST 1)
endif()

add_test(NAME layering COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/layering.cmake)

add_python_test(perf.compare perf/compare_test.py)
set_tests_properties(perf.compare PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/perf)

if(TENSPACE_BUILD_EXAMPLES)
  add_python_test(examples.programs examples/programs.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples)
endif()

if(TENSPACE_BUILD_PROGRAMS)
  add_test(NAME programs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs/programs_test.sh
    ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${PROJECT_SOURCE_DIR}/data/camera.png)
endif()
