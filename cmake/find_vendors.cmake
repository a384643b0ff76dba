# Finds the vendors' libraries, and lists their targets in TENSPACE_VENDOR_LIBRARIES. FFTW, libzip and
# Highway are optional: TENSPACE_WITH_<NAME> is ON, OFF or AUTO. The installed package includes this file too.

set(TENSPACE_VENDOR_LIBRARIES LAPACK::LAPACK)
find_package(LAPACK REQUIRED)

# CMake takes MKL's layers for Intel's compilers. Beside GNU's OpenMP, their threads give wrong results.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  foreach(tenspace_target BLAS::BLAS LAPACK::LAPACK)
    get_target_property(tenspace_files ${tenspace_target} INTERFACE_LINK_LIBRARIES)
    if(tenspace_files MATCHES mkl_intel_thread)
      list(TRANSFORM tenspace_files REPLACE mkl_intel_thread mkl_gnu_thread)
      list(TRANSFORM tenspace_files REPLACE mkl_intel_lp64 mkl_gf_lp64)
      list(TRANSFORM tenspace_files REPLACE ".*iomp5[^/]*$" -lgomp)
      set_target_properties(${tenspace_target} PROPERTIES INTERFACE_LINK_LIBRARIES "${tenspace_files}")
    endif()
  endforeach()
endif()

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  list(APPEND TENSPACE_VENDOR_LIBRARIES CUDA::cublas CUDA::cufft CUDA::cusolver CUDA::cusparse)
endif()

# Makes the target tenspace-<name> if TENSPACE_WITH_<NAME> allows, and sets TENSPACE_HAS_<NAME>. `loss` says what is lost without it.
function(tenspace_find_optional name header libraries loss)
  string(TOUPPER ${name} upper)
  string(TOLOWER tenspace-${name} target)
  if(TENSPACE_WITH_${upper} AND NOT TARGET ${target})
    find_path(${upper}_INCLUDE_DIR ${header})
    set(files "")
    foreach(library IN LISTS libraries)
      find_library(${upper}_${library}_LIBRARY ${library})
      list(APPEND files "${${upper}_${library}_LIBRARY}")
    endforeach()

    if(${upper}_INCLUDE_DIR AND NOT files MATCHES NOTFOUND)
      add_library(${target} INTERFACE IMPORTED)
      target_include_directories(${target} INTERFACE "${${upper}_INCLUDE_DIR}")
      target_link_libraries(${target} INTERFACE ${files})
    elseif(TENSPACE_WITH_${upper} STREQUAL AUTO)
      message(STATUS "${name} was not found, so ${loss}")
    else()
      message(FATAL_ERROR "tenspace needs ${header} and the libraries ${libraries}; put them on CMAKE_PREFIX_PATH")
    endif()
  endif()

  if(TENSPACE_WITH_${upper} AND TARGET ${target})
    set(TENSPACE_HAS_${upper} ON PARENT_SCOPE)
  else()
    set(TENSPACE_HAS_${upper} OFF PARENT_SCOPE)
  endif()
endfunction()

set(tenspace_fftw_names fftw3 fftw3f)
if(Kokkos_ENABLE_OPENMP)
  list(PREPEND tenspace_fftw_names fftw3_omp fftw3f_omp)
endif()
tenspace_find_optional(FFTW fftw3.h "${tenspace_fftw_names}" "the host backends will have no FFT")

# Not by its own package file, which on Debian fails unless its tools are installed too.
tenspace_find_optional(libzip zip.h zip ".npz archives will not be read")

tenspace_find_optional(Highway hwy/contrib/sort/vqsort.h "hwy_contrib;hwy" "sorts on the host will be several times slower")
