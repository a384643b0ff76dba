# Finds Kokkos and Kokkos Kernels, and sets TENSPACE_KOKKOS_KERNELS to the latter's target.

set(TENSPACE_OWN_KOKKOS_PREFIX "${PROJECT_BINARY_DIR}/kokkos")

if(TENSPACE_BUILD_KOKKOS AND NOT TARGET Kokkos::kokkos)
  if(Kokkos_DIR STREQUAL "${TENSPACE_OWN_KOKKOS_PREFIX}/lib/cmake/Kokkos")
    unset(Kokkos_DIR CACHE) # look again: the user's own always wins
    unset(KokkosKernels_DIR CACHE)
  endif()
  find_package(Kokkos QUIET NO_CMAKE_PACKAGE_REGISTRY)
  if(NOT Kokkos_FOUND)
    include("${CMAKE_CURRENT_LIST_DIR}/distribution_kokkos/build.cmake")
    tenspace_build_distribution_kokkos("${TENSPACE_OWN_KOKKOS_PREFIX}" "${TENSPACE_CUDA_ARCHITECTURE}")
    foreach(package Kokkos KokkosKernels)
      set(${package}_DIR "${TENSPACE_OWN_KOKKOS_PREFIX}/lib/cmake/${package}" CACHE PATH "" FORCE)
    endforeach()
    set(TENSPACE_OWNS_KOKKOS ON)
  endif()
endif()

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos QUIET)
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "No Kokkos was found: put yours on CMAKE_PREFIX_PATH, or on Debian and Ubuntu set "
      "TENSPACE_BUILD_KOKKOS=ON to have one built. ${Kokkos_NOT_FOUND_MESSAGE}")
  endif()
endif()
if(NOT TARGET Kokkos::kokkoskernels AND NOT TARGET KokkosKernels::all_libs)
  find_package(KokkosKernels QUIET)
  if(NOT KokkosKernels_FOUND)
    message(FATAL_ERROR "No Kokkos Kernels was found: put the one that goes with ${Kokkos_DIR} on "
      "CMAKE_PREFIX_PATH. ${KokkosKernels_NOT_FOUND_MESSAGE}")
  endif()
endif()
if(TARGET Kokkos::kokkoskernels)
  set(TENSPACE_KOKKOS_KERNELS Kokkos::kokkoskernels)
else()
  set(TENSPACE_KOKKOS_KERNELS KokkosKernels::all_libs) # as Trilinos exports it
endif()

if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "tenspace needs Kokkos 3.4 or later; ${Kokkos_DIR} has ${Kokkos_VERSION}")
endif()
if(TENSPACE_CUDA_ARCHITECTURE AND NOT Kokkos_ENABLE_CUDA)
  message(FATAL_ERROR "A CUDA build was asked for, but the Kokkos in ${Kokkos_DIR} has only "
    "${Kokkos_DEVICES}. Put one with CUDA on CMAKE_PREFIX_PATH, or take this one off it.")
endif()
foreach(device HIP SYCL OPENMPTARGET OPENACC THREADS PTHREAD HPX)
  if(Kokkos_ENABLE_${device})
    message(FATAL_ERROR "tenspace runs on Serial, OpenMP and CUDA; use a Kokkos without ${device}")
  endif()
endforeach()

if(Kokkos_COMPILE_LANGUAGE STREQUAL CUDA AND NOT Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has Clang as CMake's CUDA compiler: build it with "
    "Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE=OFF, or with nvcc.")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/kokkos_launcher.cmake")

# The options that depend on what compiles the kernels.
set(TENSPACE_KOKKOS_OPTIONS -fopenmp-simd)
if(Kokkos_ENABLE_CUDA AND "${Kokkos_CXX_COMPILER_ID};${CMAKE_CXX_COMPILER_ID}" MATCHES "^;?Clang")
  set(TENSPACE_KOKKOS_OPTIONS "SHELL:-Xarch_host -fopenmp-simd") # its pass for the device refuses that
elseif(Kokkos_ENABLE_CUDA)
  if(NOT Kokkos_ENABLE_CUDA_CONSTEXPR)
    list(APPEND TENSPACE_KOKKOS_OPTIONS --expt-relaxed-constexpr) # kernels call constexpr functions
  endif()
  if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 4)
    set(wrapper "${CMAKE_CXX_COMPILER}")
    if(Kokkos_NVCC_WRAPPER)
      set(wrapper "${Kokkos_NVCC_WRAPPER}")
    endif()
    file(STRINGS "${wrapper}" knows_cxx20 REGEX "-std=c\\+\\+20")
    if(NOT knows_cxx20)
      message(FATAL_ERROR "The nvcc_wrapper of Kokkos ${Kokkos_VERSION} cannot compile C++20: use Kokkos 4.0 or "
        "later, or take this one off CMAKE_PREFIX_PATH and set TENSPACE_BUILD_KOKKOS=ON.")
    endif()
  endif()
endif()

# Kokkos sends files to nvcc through a launcher of its own, which a second launcher such as ccache
# would defeat. Run the second one inside it instead.
get_property(kokkos_launcher GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
if(PROJECT_IS_TOP_LEVEL AND kokkos_launcher AND Kokkos_NVCC_WRAPPER AND CMAKE_CXX_COMPILER_LAUNCHER)
  list(JOIN CMAKE_CXX_COMPILER_LAUNCHER " " launcher)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/launch_nvcc" @ONLY
    CONTENT "#!/bin/sh\nexec @launcher@ '@Kokkos_NVCC_WRAPPER@' \"$@\"\n")
  file(CHMOD "${PROJECT_BINARY_DIR}/launch_nvcc" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  kokkos_compilation(GLOBAL COMPILER "${PROJECT_BINARY_DIR}/launch_nvcc")
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()
