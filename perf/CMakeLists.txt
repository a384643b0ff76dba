find_package(benchmark REQUIRED)

add_executable(tenspace-bench
  arrays.cpp fft.cpp gemm.cpp harness.cpp imaging.cpp operators.cpp pdhg.cpp queues.cpp sparse.cpp streaming.cpp)
target_link_libraries(tenspace-bench PRIVATE tenspace::tenspace benchmark::benchmark)

if(Kokkos_ENABLE_CUDA)
  target_link_libraries(tenspace-bench PRIVATE CUDA::cublas CUDA::cufft CUDA::cusparse)
endif()

if(TENSPACE_HAS_MPI)
  add_executable(tenspace-scaling scaling.cpp)
  target_link_libraries(tenspace-scaling PRIVATE tenspace::mpi)
endif()
