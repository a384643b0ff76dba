cmake_minimum_required(VERSION 3.25)
project(tenspace VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Arrays, weighted spaces, operators and solvers on CUDA, OpenMP and Serial")

option(TENSPACE_BUILD_PROGRAMS "Build tenspace-denoise and tenspace-info" ${PROJECT_IS_TOP_LEVEL})
option(TENSPACE_BUILD_EXAMPLES "Build the examples" OFF)
option(TENSPACE_BUILD_TESTS "Build the tests" OFF)
option(TENSPACE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(TENSPACE_BUILD_KOKKOS "Build the distribution's Kokkos and Kokkos Kernels if none is found" OFF)
option(TENSPACE_BUILD_FUZZERS "Build the fuzzers of the file readers; needs Clang" OFF)
option(TENSPACE_SANITIZE "Use AddressSanitizer and UndefinedBehaviorSanitizer, also in what links tenspace" OFF)
option(TENSPACE_WARNINGS_AS_ERRORS "Fail on compiler warnings in this project's own files" OFF)
set(TENSPACE_WITH_FFTW AUTO CACHE STRING "ON, OFF or AUTO: link FFTW, which is under the GPL, for FFTs on the host")
set(TENSPACE_WITH_LIBZIP AUTO CACHE STRING "ON, OFF or AUTO: link libzip, to read .npz archives")
set(TENSPACE_WITH_MPI AUTO CACHE STRING "ON, OFF or AUTO: build tenspace::mpi, for spaces that are spread over ranks")
set(TENSPACE_CUDA_ARCHITECTURE "" CACHE STRING "Compute capability for TENSPACE_BUILD_KOKKOS, such as 90")
set(TENSPACE_CPU "" CACHE STRING "Value of -march for this project's own files, such as native")

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # there are none, and nvcc cannot scan for them
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  message(FATAL_ERROR "tenspace runs on Linux alone: on ${CMAKE_SYSTEM_NAME}, build it in a Linux container.")
endif()

include(GNUInstallDirs)
include(cmake/find_kokkos.cmake)
include(cmake/find_vendors.cmake)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

set(TENSPACE_HAS_MPI OFF)
if(TENSPACE_WITH_MPI)
  find_package(MPI COMPONENTS CXX)
  if(MPI_FOUND)
    set(TENSPACE_HAS_MPI ON)
  elseif(NOT TENSPACE_WITH_MPI STREQUAL AUTO)
    message(FATAL_ERROR "TENSPACE_WITH_MPI needs an MPI; put its mpicxx on PATH")
  endif()
endif()

# Header-only libraries can travel with the packed sources to a node that lacks them.
set(TENSPACE_PACKED_HEADERS "${PROJECT_SOURCE_DIR}/build/sources/include")
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h PATHS "${TENSPACE_PACKED_HEADERS}" REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h PATHS "${TENSPACE_PACKED_HEADERS}" REQUIRED)

add_compile_options(-Wall -Wextra)
if(TENSPACE_CPU)
  add_compile_options(-march=${TENSPACE_CPU})
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    add_compile_options(-mprefer-vector-width=512) # compilers leave half of Intel's AVX-512 unused
  endif()
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND Kokkos_VERSION VERSION_GREATER_EQUAL 4)
  add_compile_options(-Wno-use-after-free) # g++ 12 misreads the reference counts in its Views
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_UNITY_BUILD)
  add_compile_options(-Wno-subobject-linkage) # g++ takes the included sources for headers
endif()
if(TENSPACE_BUILD_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(TENSPACE_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

include(cmake/precompiled.cmake)
include(cmake/layers.cmake)
add_subdirectory(src)

include(cmake/install.cmake)

# scripts/tidy reads groups of files, for which there is no compile command.
file(GENERATE OUTPUT include-directories.txt
  CONTENT "$<JOIN:$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:tenspace-io,INCLUDE_DIRECTORIES>;$<TARGET_PROPERTY:tenspace-linalg,INCLUDE_DIRECTORIES>;${MPI_CXX_INCLUDE_DIRS}>,\n>\n"
  CONDITION $<COMPILE_LANGUAGE:CXX>)

if(TENSPACE_BUILD_PROGRAMS OR TENSPACE_BUILD_EXAMPLES)
  find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp PATHS "${TENSPACE_PACKED_HEADERS}" REQUIRED)
endif()
if(TENSPACE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TENSPACE_BUILD_PROGRAMS)
  add_subdirectory(programs)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_executable(tenspace-smoke EXCLUDE_FROM_ALL tests/packaging/consumer/smoke.cpp)
  target_link_libraries(tenspace-smoke PRIVATE tenspace::tenspace $<TARGET_NAME_IF_EXISTS:tenspace-joined-examples>)
endif()
if(TENSPACE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TENSPACE_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(TENSPACE_BUILD_BENCHMARKS)
  add_subdirectory(perf)
endif()
