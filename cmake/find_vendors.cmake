# Finds the libraries that backends/ calls, and lists their targets in TENSPACE_VENDOR_LIBRARIES. The
# installed package includes this file too. TENSPACE_WITH_FFTW is ON, OFF or AUTO.

set(TENSPACE_VENDOR_LIBRARIES LAPACK::LAPACK)
find_package(LAPACK REQUIRED)

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  list(APPEND TENSPACE_VENDOR_LIBRARIES CUDA::cublas CUDA::cufft CUDA::cusolver CUDA::cusparse)
endif()

if(TENSPACE_WITH_FFTW AND NOT TARGET tenspace-fftw)
  find_path(FFTW_INCLUDE_DIR fftw3.h)
  set(tenspace_fftw_names fftw3 fftw3f)
  if(Kokkos_ENABLE_OPENMP)
    list(PREPEND tenspace_fftw_names fftw3_omp fftw3f_omp)
  endif()
  set(tenspace_fftw_files "")
  foreach(tenspace_fftw_name IN LISTS tenspace_fftw_names)
    find_library(FFTW_${tenspace_fftw_name}_LIBRARY ${tenspace_fftw_name})
    list(APPEND tenspace_fftw_files "${FFTW_${tenspace_fftw_name}_LIBRARY}")
  endforeach()

  if(FFTW_INCLUDE_DIR AND NOT tenspace_fftw_files MATCHES NOTFOUND)
    add_library(tenspace-fftw INTERFACE IMPORTED)
    target_include_directories(tenspace-fftw INTERFACE "${FFTW_INCLUDE_DIR}")
    target_link_libraries(tenspace-fftw INTERFACE ${tenspace_fftw_files})
  elseif(TENSPACE_WITH_FFTW STREQUAL AUTO)
    message(STATUS "FFTW was not found, so the host backends will have no FFT")
  else()
    message(FATAL_ERROR "tenspace needs fftw3.h and the libraries ${tenspace_fftw_names}; "
      "put them on CMAKE_PREFIX_PATH")
  endif()
endif()

if(TENSPACE_WITH_FFTW AND TARGET tenspace-fftw)
  list(APPEND TENSPACE_VENDOR_LIBRARIES tenspace-fftw)
  set(TENSPACE_HAS_FFTW ON)
else()
  set(TENSPACE_HAS_FFTW OFF)
endif()
