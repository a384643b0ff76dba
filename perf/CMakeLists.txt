find_package(benchmark REQUIRED)

add_executable(tenspace-bench gemm.cpp harness.cpp pdhg.cpp streaming.cpp)
target_link_libraries(tenspace-bench PRIVATE tenspace::tenspace benchmark::benchmark)
set_target_properties(tenspace-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(tenspace-bench PRIVATE CUDA::cublas)
endif()
