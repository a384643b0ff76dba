# Finds the vendors' libraries, and lists their targets in TENSPACE_VENDOR_LIBRARIES. FFTW, libzip, libtiff,
# HDF5 and Highway are optional: TENSPACE_WITH_<NAME> is ON, OFF or AUTO. The installed package includes this file too.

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
# The files may lie in a FOLDER of the usual places, and the header must mention what it DECLARES.
function(tenspace_find_optional name header libraries loss)
  cmake_parse_arguments(PARSE_ARGV 4 given "" "FOLDER;DECLARES" "")
  string(TOUPPER ${name} upper)
  string(TOLOWER tenspace-${name} target)
  if(TENSPACE_WITH_${upper} AND NOT TARGET ${target})
    find_path(${upper}_INCLUDE_DIR ${header} PATH_SUFFIXES ${given_FOLDER})
    set(is_recent ON)
    if(given_DECLARES AND ${upper}_INCLUDE_DIR)
      file(STRINGS "${${upper}_INCLUDE_DIR}/${header}" lines REGEX ${given_DECLARES})
      string(COMPARE NOTEQUAL "${lines}" "" is_recent)
    endif()
    set(files "")
    foreach(library IN LISTS libraries)
      find_library(${upper}_${library}_LIBRARY ${library} PATH_SUFFIXES ${given_FOLDER})
      list(APPEND files "${${upper}_${library}_LIBRARY}")
    endforeach()

    if(${upper}_INCLUDE_DIR AND is_recent AND NOT files MATCHES NOTFOUND)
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

tenspace_find_optional(TIFF tiffio.h tiff "TIFF files need libtiff 4.5 or later" DECLARES TIFFOpenExt)

# Not by CMake's module, which needs a C compiler. A parallel build's header includes MPI's.
tenspace_find_optional(HDF5 hdf5.h hdf5 "its files will not be read or written" FOLDER hdf5/serial)
if(TENSPACE_HAS_HDF5)
  file(GLOB tenspace_files "${HDF5_INCLUDE_DIR}/H5pubconf*.h")
  foreach(tenspace_file IN LISTS tenspace_files)
    file(STRINGS "${tenspace_file}" tenspace_is_parallel REGEX "^#define H5_HAVE_PARALLEL ")
    if(tenspace_is_parallel)
      find_package(MPI REQUIRED COMPONENTS CXX)
      target_link_libraries(tenspace-hdf5 INTERFACE MPI::MPI_CXX)
    endif()
  endforeach()
endif()

tenspace_find_optional(Highway hwy/contrib/sort/vqsort.h "hwy_contrib;hwy" "sorts on the host will be several times slower")
