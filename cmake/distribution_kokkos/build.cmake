# Builds the distribution's Kokkos and Kokkos Kernels at configure time, for machines that have none.

include("${CMAKE_CURRENT_LIST_DIR}/patch.cmake")

function(_tenspace_run log)
  execute_process(COMMAND ${ARGN} OUTPUT_FILE "${log}" ERROR_FILE "${log}" RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    file(READ "${log}" output)
    list(JOIN ARGN " " command)
    message(FATAL_ERROR "${output}\nThis step failed: ${command}")
  endif()
endfunction()

function(_tenspace_build_package name source work prefix)
  message(STATUS "Building ${name} (once)")
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  _tenspace_run("${work}/${name}-configure.log" "${CMAKE_COMMAND}" -S "${source}" -B "${work}/${name}"
    -G "${CMAKE_GENERATOR}" -DCMAKE_BUILD_TYPE=Release "-DCMAKE_INSTALL_PREFIX=${prefix}"
    -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_CXX_STANDARD=20 -DCMAKE_CXX_EXTENSIONS=OFF
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_EXPORT_NO_PACKAGE_REGISTRY=ON
    "-DCMAKE_CXX_FLAGS=-include cstdint" # g++ 13 no longer brings it in
    ${ARGN})
  _tenspace_run("${work}/${name}-build.log"
    "${CMAKE_COMMAND}" --build "${work}/${name}" --target install --parallel ${cores})
endfunction()

# `cuda_architecture` is a compute capability such as 90, or empty for a host-only build.
function(tenspace_build_distribution_kokkos prefix cuda_architecture)
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  file(SHA256 "${here}/build.cmake" build_recipe)
  file(SHA256 "${here}/patch.cmake" patch_recipe)
  string(SHA256 recipe "${build_recipe} ${patch_recipe} ${cuda_architecture} ${CMAKE_CXX_COMPILER}")
  set(stamp "${prefix}-${recipe}.stamp")
  if(EXISTS "${stamp}" AND EXISTS "${prefix}")
    return()
  endif()

  set(sources "${PROJECT_SOURCE_DIR}/build/sources")
  execute_process(COMMAND "${here}/fetch" "${sources}" "${PROJECT_SOURCE_DIR}/tenspace-dependencies.tar.xz"
    COMMAND_ERROR_IS_FATAL ANY)
  set(work "${prefix}-build")
  file(GLOB old_stamps "${prefix}-*.stamp")
  file(REMOVE_RECURSE "${work}" "${prefix}" ${old_stamps})
  file(COPY "${sources}/kokkos" "${sources}/kokkos-kernels" DESTINATION "${work}/source")

  set(compiler "${CMAKE_CXX_COMPILER}")
  set(kokkos_options -DKokkos_ENABLE_SERIAL=ON -DKokkos_ENABLE_OPENMP=ON)
  set(kernels_options "-DKokkos_DIR=${prefix}/lib/cmake/Kokkos" -DKokkosKernels_ADD_DEFAULT_ETI=OFF
    -DKokkosKernels_ENABLE_TPL_BLAS=ON -DKokkosKernels_ENABLE_TPL_LAPACK=OFF -DBLAS_LIBRARIES=openblas
    "-DF77_BLAS_MANGLE=(name,NAME) name ## _") # spares us a Fortran compiler
  if(cuda_architecture)
    find_package(CUDAToolkit 12 REQUIRED)
    tenspace_patch_kokkos_for_cuda("${work}/source/kokkos" ${cuda_architecture} ${CUDAToolkit_VERSION})
    tenspace_patch_kokkos_kernels_for_cuda("${work}/source/kokkos-kernels")
    set(compiler "${work}/source/kokkos/bin/nvcc_wrapper")
    list(APPEND kokkos_options -DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON
      -DKokkos_ENABLE_CUDA_CONSTEXPR=ON -DKokkos_ARCH_SM${cuda_architecture}=ON)
    # Its cuSPARSE binding does not compile with CUDA 13.
    list(APPEND kernels_options -DKokkosKernels_ENABLE_TPL_CUBLAS=ON -DKokkosKernels_ENABLE_TPL_CUSPARSE=OFF)
  endif()

  _tenspace_build_package(Kokkos "${work}/source/kokkos" "${work}" "${prefix}"
    "-DCMAKE_CXX_COMPILER=${compiler}" ${kokkos_options})
  _tenspace_build_package(KokkosKernels "${work}/source/kokkos-kernels" "${work}" "${prefix}"
    "-DCMAKE_CXX_COMPILER=${compiler}" ${kernels_options})
  file(REMOVE_RECURSE "${work}")
  file(TOUCH "${stamp}")
endfunction()
