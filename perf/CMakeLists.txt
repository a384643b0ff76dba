find_package(benchmark REQUIRED)

add_executable(tenspace-bench arrays.cpp gemm.cpp harness.cpp pdhg.cpp streaming.cpp)
target_link_libraries(tenspace-bench PRIVATE tenspace::tenspace benchmark::benchmark)

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(tenspace-bench PRIVATE CUDA::cublas)
endif()
