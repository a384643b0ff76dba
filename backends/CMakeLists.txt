set(backends host)
if(Kokkos_ENABLE_CUDA)
  list(APPEND backends cuda)
  target_sources(tenspace PRIVATE cuda/fft.cpp)
  # Their using-directives must not reach the headers that other files include.
  set_source_files_properties(cuda/blas.cpp cuda/fft.cpp cuda/lapack.cpp cuda/platform.cpp cuda/sort.cpp cuda/sparse.cpp
    TARGET_DIRECTORY tenspace PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
foreach(backend IN LISTS backends)
  target_sources(tenspace-base PRIVATE ${backend}/platform.cpp)
  target_sources(tenspace PRIVATE ${backend}/blas.cpp ${backend}/lapack.cpp ${backend}/sort.cpp ${backend}/sparse.cpp)
endforeach()
if(TENSPACE_HAS_FFTW)
  target_sources(tenspace PRIVATE host/fft.cpp)
else()
  target_sources(tenspace PRIVATE host/no_fft.cpp)
endif()

# The tuning headers are plain C++, and every build has both.
foreach(backend host cuda)
  foreach(target tenspace tenspace-base)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${backend}/include>)
  endforeach()
  install(DIRECTORY ${backend}/include/ TYPE INCLUDE)
endforeach()

if(TENSPACE_HAS_MPI)
  add_subdirectory(mpi)
endif()
