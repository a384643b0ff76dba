# The edits that let Kokkos and Kokkos Kernels 3.4.01 serve C++20, CUDA 13 and newer GPUs.

function(_tenspace_replace file old new)
  file(READ "${file}" text)
  string(FIND "${text}" "${old}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "Cannot adapt ${file}: it does not contain '${old}'")
  endif()
  string(REPLACE "${old}" "${new}" text "${text}")
  file(WRITE "${file}" "${text}")
endfunction()

# Adds the option Kokkos_ARCH_SM<architecture> to the sources in `root`.
function(tenspace_patch_kokkos_for_cuda root architecture cuda_version)
  set(file "${root}/cmake/kokkos_arch.cmake")
  _tenspace_replace("${file}" "KOKKOS_ARCH_OPTION(AMPERE86"
    "KOKKOS_ARCH_OPTION(SM${architecture} GPU \"sm_${architecture}\")\nKOKKOS_ARCH_OPTION(AMPERE86")
  _tenspace_replace("${file}" "CHECK_CUDA_ARCH(AMPERE86"
    "CHECK_CUDA_ARCH(SM${architecture} sm_${architecture})\nCHECK_CUDA_ARCH(AMPERE86")

  _tenspace_replace("${root}/cmake/kokkos_test_cxx_std.cmake" "-std=c++17\"" "-std=c++17;-std=c++20\"")
  set(file "${root}/bin/nvcc_wrapper")
  _tenspace_replace("${file}" "|-std=c++14)" "|-std=c++14|--std=c++20|-std=c++20)")
  _tenspace_replace("${file}" "\ndefault_arch=\"sm_35\"" "\ndefault_arch=\"sm_${architecture}\"")

  # It exports a copy of CMake's target, which in newer CMake refers to others that it leaves out.
  _tenspace_replace("${root}/cmake/Modules/FindTPLCUDA.cmake" "KOKKOS_EXPORT_IMPORTED_TPL(CUDA::cudart)"
    "KOKKOS_APPEND_CONFIG_LINE(\"FIND_DEPENDENCY(CUDAToolkit)\")")

  # Its half type no longer compiles. Without it Kokkos uses float.
  _tenspace_replace("${root}/core/src/Cuda/Kokkos_Cuda_Half.hpp" "#ifdef KOKKOS_ENABLE_CUDA\n" "#if 0\n")

  # This check reads thread-local state, so it lets only the starting thread make an instance.
  _tenspace_replace("${root}/core/src/Cuda/Kokkos_Cuda_Instance.cpp"
    "#ifndef KOKKOS_IMPL_TURN_OFF_CUDA_HOST_INIT_CHECK" "#if 0")

  # It gives team kernels all the shared memory, whatever they need. The L1 cache that is left
  # cannot hold enough loads in flight for a reduction.
  foreach(name KernelLaunch.hpp Instance.cpp)
    _tenspace_replace("${root}/core/src/Cuda/Kokkos_Cuda_${name}"
      cudaFuncCachePreferShared cudaFuncCachePreferNone)
  endforeach()

  # It may give a range blocks of 64 threads, which a fast GPU finishes sooner than it can start them.
  # Registers are dealt out four warps at a time, so no size fills a processor better than 128.
  _tenspace_replace("${root}/core/src/Cuda/Kokkos_Cuda_BlockSize_Deduction.hpp"
    "if (threads_per_sm >= opt_threads_per_sm) {"
    "if (!early_termination && block_size == 128 && dynamic_shmem == 0) return 128;
      if (threads_per_sm >= opt_threads_per_sm) {")

  if(cuda_version VERSION_GREATER_EQUAL 13)
    _tenspace_replace("${root}/core/src/Cuda/Kokkos_Cuda_Graph_Impl.hpp"
      "&cuda_node, 1)" "&cuda_node, nullptr, 1)")
    _tenspace_replace("${root}/core/src/Cuda/Kokkos_CudaSpace.cpp" "bytes, space.cuda_device(),"
      "bytes, cudaMemLocation{cudaMemLocationTypeDevice, space.cuda_device()}, 0,")
  endif()
endfunction()

# Makes the Kokkos Kernels in `root` throw when cuBLAS fails, as later versions do.
function(tenspace_patch_kokkos_kernels_for_cuda root)
  set(folder "${root}/src/impl/tpls")
  _tenspace_replace("${folder}/KokkosBlas_tpl_spec.hpp" "struct CudaBlasSingleton {" [[
inline void require_success(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

struct CudaBlasSingleton {]])
  _tenspace_replace("${folder}/KokkosBlas_tpl_spec.hpp" "#include \"cublas_v2.h\""
    "#include \"cublas_v2.h\"\n#include <stdexcept>")
  _tenspace_replace("${folder}/KokkosBlas_Cuda_tpl.hpp"
    [[Kokkos::abort("CUBLAS initialization failed\n")]] "require_success(stat)")
  foreach(routine 1_axpby 1_dot 1_nrm2 1_scal 2_gemv 3_gemm)
    set(file "${folder}/KokkosBlas${routine}_tpl_spec_decl.hpp")
    file(READ "${file}" text)
    string(REGEX REPLACE "cublas[A-Za-z0-9]+\\(s\\.handle[^;]*" "require_success(\\0)" text "${text}")
    file(WRITE "${file}" "${text}")
  endforeach()
endfunction()
