find_package(benchmark REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(EIGEN_INCLUDE_DIR Eigen/Core PATH_SUFFIXES eigen3)
find_path(XTENSOR_INCLUDE_DIR xtensor/xadapt.hpp)
find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp)

add_library(tenspace-bench-peers STATIC peers/triad.cpp peers/loops.cpp)
set_source_files_properties(peers/loops.cpp PROPERTIES COMPILE_OPTIONS -std=c++20)
target_compile_features(tenspace-bench-peers PRIVATE cxx_std_17)
target_compile_options(tenspace-bench-peers PRIVATE -O3) # xsimd 8 does not compile unoptimised
target_compile_options(tenspace-bench-peers PRIVATE -fno-math-errno -fno-trapping-math) # as tenspace has
target_compile_options(tenspace-bench-peers PRIVATE -Wno-uninitialized $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>) # in g++ 12's AVX-512 header
target_link_libraries(tenspace-bench-peers PRIVATE OpenMP::OpenMP_CXX)
set_target_properties(tenspace-bench-peers PROPERTIES UNITY_BUILD OFF)
if(EIGEN_INCLUDE_DIR)
  target_sources(tenspace-bench-peers PRIVATE peers/eigen.cpp)
  target_include_directories(tenspace-bench-peers SYSTEM PRIVATE "${EIGEN_INCLUDE_DIR}")
  target_compile_definitions(tenspace-bench-peers INTERFACE PERF_HAS_EIGEN)
endif()
if(XTENSOR_INCLUDE_DIR AND XSIMD_INCLUDE_DIR)
  target_sources(tenspace-bench-peers PRIVATE peers/xtensor.cpp)
  target_include_directories(tenspace-bench-peers SYSTEM PRIVATE "${XTENSOR_INCLUDE_DIR}" "${XSIMD_INCLUDE_DIR}")
  target_compile_definitions(tenspace-bench-peers INTERFACE PERF_HAS_XTENSOR)
endif()

add_executable(tenspace-bench
  formulas.cpp arrays.cpp fft.cpp gemm.cpp harness.cpp imaging.cpp operators.cpp queues.cpp solvers.cpp problems.cpp sparse.cpp
  streaming.cpp calls.cpp ports.cpp krylov.cpp)
target_link_libraries(tenspace-bench PRIVATE tenspace::tenspace tenspace-bench-peers benchmark::benchmark)
if(Kokkos_ENABLE_CUDA)
  target_sources(tenspace-bench PRIVATE cuda_peers.cpp)
  target_link_libraries(tenspace-bench PRIVATE CUDA::cublas CUDA::cufft CUDA::cusparse)
endif()

# These count iterations and evaluations, not time.
foreach(program steps lbfgs)
  add_executable(tenspace-count-${program} ${program}.cpp)
  target_include_directories(tenspace-count-${program} PRIVATE ../tests)
  target_link_libraries(tenspace-count-${program} PRIVATE tenspace::tenspace)
endforeach()

foreach(level O3 Og O0)
  add_executable(tenspace-overheads-${level} EXCLUDE_FROM_ALL overheads.cpp)
  target_compile_options(tenspace-overheads-${level} PRIVATE -${level} -g)
  target_link_libraries(tenspace-overheads-${level} PRIVATE tenspace::tenspace)
endforeach()

add_executable(tenspace-twin EXCLUDE_FROM_ALL python/twin.cpp)
target_link_libraries(tenspace-twin PRIVATE tenspace-solvers)

# The README's example, for timing the compiler.
file(READ "${PROJECT_SOURCE_DIR}/README.md" readme)
string(REGEX MATCH "```cpp\n([^`]*)```" unused "${readme}")
file(CONFIGURE OUTPUT readme.cpp CONTENT "${CMAKE_MATCH_1}" @ONLY)
add_library(tenspace-readme OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/readme.cpp")
target_link_libraries(tenspace-readme PRIVATE tenspace::tenspace)
set_target_properties(tenspace-readme PROPERTIES UNITY_BUILD OFF)

if(TENSPACE_HAS_MPI)
  add_executable(tenspace-scaling scaling.cpp)
  target_link_libraries(tenspace-scaling PRIVATE tenspace::mpi)
endif()
