#pragma once

// The one place that knows which Kokkos this is: its version and its enabled backends.

#include <array>
#include <string>

#include <Kokkos_Complex.hpp>
#include <Kokkos_Core.hpp>

/// Marks a function that kernels call.
#define TENSPACE_INLINE KOKKOS_FORCEINLINE_FUNCTION

/// Leaves statements out of the device's version of a function.
#ifdef __CUDA_ARCH__
#define TENSPACE_ON_HOST(...)
#else
#define TENSPACE_ON_HOST(...) __VA_ARGS__
#endif

#ifdef KOKKOS_ENABLE_SERIAL
#define TENSPACE_IF_SERIAL(...) __VA_ARGS__
#else
#define TENSPACE_IF_SERIAL(...)
#endif

#ifdef KOKKOS_ENABLE_OPENMP
#define TENSPACE_IF_OPENMP(...) __VA_ARGS__
#else
#define TENSPACE_IF_OPENMP(...)
#endif

#ifdef KOKKOS_ENABLE_CUDA
#define TENSPACE_IF_CUDA(...) __VA_ARGS__
#else
#define TENSPACE_IF_CUDA(...)
#endif

/// The compute capability that kernels are compiled for, such as 90. Only nvcc tells the host.
#ifdef __CUDA_ARCH_LIST__
#define TENSPACE_COMPILED_CAPABILITY (std::max({__CUDA_ARCH_LIST__}) / 10)
#else
#define TENSPACE_COMPILED_CAPABILITY KOKKOS_IMPL_ARCH_NVIDIA_GPU
#endif

#define TENSPACE_FOR_EACH_HOST_BACKEND(X) \
  TENSPACE_IF_SERIAL(X(Kokkos::Serial)) TENSPACE_IF_OPENMP(X(Kokkos::OpenMP))

/// Expands `X(Exec)` for each enabled backend.
#define TENSPACE_FOR_EACH_BACKEND(X) \
  TENSPACE_FOR_EACH_HOST_BACKEND(X) TENSPACE_IF_CUDA(X(Kokkos::Cuda))

namespace tenspace::detail {

template <class Exec>
inline constexpr bool is_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

/// Host memory that the default backend's kernels can write.
#ifdef KOKKOS_ENABLE_CUDA
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// Passes the closure as a kernel argument. Otherwise Kokkos sends one of 512 bytes or more
/// through constant memory, and waits between launches.
using LightweightLaunch = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

/// Whether Kokkos starts on a GPU of one compute capability with kernels for another, or aborts.
constexpr bool kokkos_runs_on(int device, int compiled, int version = KOKKOS_VERSION) {
  return device >= compiled && (version >= 40000 || device / 10 == compiled / 10);
}

/// Whether Kokkos fences the device around each launch or allocation, which invalidates the capture
/// of a graph.
template <class Exec>
bool kokkos_fences_implicitly() {
#if defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
  return true;
#elif defined(KOKKOS_ENABLE_CUDA)
  if (std::is_same_v<typename Exec::memory_space, Kokkos::CudaUVMSpace>) return true;
#endif
  return Kokkos::Profiling::profileLibraryLoaded();
}

/// A Kokkos Tools profiling region, if a tool is loaded.
class ProfiledRegion {
 public:
  explicit ProfiledRegion(const char* label) {
    if (is_open_) Kokkos::Profiling::pushRegion(label);
  }

  ProfiledRegion(const ProfiledRegion&) = delete;
  ProfiledRegion& operator=(const ProfiledRegion&) = delete;

  ~ProfiledRegion() {
    if (is_open_) Kokkos::Profiling::popRegion();
  }

 private:
  bool is_open_ = Kokkos::Profiling::profileLibraryLoaded();
};

template <class View>
inline constexpr int view_rank = static_cast<int>(View::traits::rank);

/// An older DynRankView only tells all of its strides at once.
template <class View>
std::size_t stride_of(const View& view, int axis) {
  if constexpr (requires { view.stride(axis); }) {
    return view.stride(axis);
  } else {
    std::array<std::size_t, 9> strides{};
    view.stride(strides.data());
    return strides[axis];
  }
}

inline bool kokkos_was_finalized() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;  // unknown
#endif
}

}  // namespace tenspace::detail
