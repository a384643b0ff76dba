target_sources(tenspace PRIVATE host/blas.cpp host/platform.cpp host/sort.cpp)
if(Kokkos_ENABLE_CUDA)
  target_sources(tenspace PRIVATE cuda/blas.cpp cuda/platform.cpp cuda/sort.cpp)
endif()

# The tuning headers are plain C++, and every build has both.
foreach(backend host cuda)
  target_include_directories(tenspace PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${backend}/include>)
  install(DIRECTORY ${backend}/include/ TYPE INCLUDE)
endforeach()
