# The build that pip starts. Its settings come from the environment; docs/python.md lists them.

# The licence in the metadata has already been taken from this variable, so it alone decides.
if(NOT "$ENV{TENSPACE_WITH_FFTW}" MATCHES "^(ON|OFF|)$" OR NOT TENSPACE_WITH_FFTW STREQUAL AUTO)
  message(FATAL_ERROR "For pip, set TENSPACE_WITH_FFTW in the environment, to ON or OFF.")
endif()
string(COMPARE NOTEQUAL "$ENV{TENSPACE_WITH_FFTW}" OFF TENSPACE_WITH_FFTW)

if("$ENV{TENSPACE_CUDA}" MATCHES "^(native|ON|1)$")
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE capability)
  if(NOT capability MATCHES "^([0-9]+)\\.([0-9])")
    message(FATAL_ERROR "No GPU was found here; give its compute capability, as in TENSPACE_CUDA=90.")
  endif()
  set(TENSPACE_CUDA_ARCHITECTURE ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
elseif("$ENV{TENSPACE_CUDA}" MATCHES "^(sm_)?([0-9]+)\\.?([0-9])$")
  set(TENSPACE_CUDA_ARCHITECTURE ${CMAKE_MATCH_2}${CMAKE_MATCH_3})
elseif(NOT "$ENV{TENSPACE_CUDA}" MATCHES "^(OFF|0|)$")
  message(FATAL_ERROR "TENSPACE_CUDA must be native, or a compute capability such as 90.")
endif()

# A wheel may travel, and pip caches even those that it installs.
if(DEFINED ENV{TENSPACE_CPU})
  set(TENSPACE_CPU "$ENV{TENSPACE_CPU}")
elseif(NOT TENSPACE_CPU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(TENSPACE_CPU x86-64-v3)
endif()

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
if(cores LESS_EQUAL 4 AND NOT DEFINED CMAKE_UNITY_BUILD) # as ./run does
  set(CMAKE_UNITY_BUILD ON)
endif()

# pip hides a prompt for sudo's password, so only root gets what is missing installed.
execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
find_program(apt apt-get NO_CACHE)
if(user STREQUAL 0 AND apt)
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/install-packages" build python)
elseif(apt)
  message(STATUS "If a library is missing below, 'scripts/install-packages build python' installs it")
endif()

function(tenspace_finish_wheel module)
  if(TENSPACE_CPU MATCHES "^x86-64-v[234]$") # the loader then refuses an older CPU, which would crash
    include(CheckLinkerFlag)
    check_linker_flag(CXX LINKER:--fatal-warnings,-z,${TENSPACE_CPU} TENSPACE_MARKS_CPU_LEVEL)
    target_link_options(${module} PRIVATE $<$<BOOL:${TENSPACE_MARKS_CPU_LEVEL}>:LINKER:-z,${TENSPACE_CPU}>)
  endif()
  set_target_properties(${module} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON) # for a module's libraries

  # The notices of what is compiled in.
  file(GLOB nanobind "${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE")
  set(kokkos "${PROJECT_SOURCE_DIR}/build/sources/kokkos/LICENSE")
  set(kokkos-kernels "${PROJECT_SOURCE_DIR}/build/sources/kokkos-kernels/LICENSE")
  set(Random123 "${RANDOM123_INCLUDE_DIR}/../share/doc/librandom123-dev/copyright")
  foreach(library nanobind kokkos kokkos-kernels Random123)
    install(FILES ${${library}} DESTINATION tenspace/licenses RENAME ${library} COMPONENT python OPTIONAL)
  endforeach()
endfunction()
