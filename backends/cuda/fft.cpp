#include <cufftXt.h>

#include "libraries.hpp"
#include "linalg/vendor_fft.hpp"
#include "status.hpp"

namespace tenspace::detail {
namespace gpu {
namespace {

void check(cufftResult status, const char* routine) {
  if (status == CUFFT_SUCCESS) return;
  fail("cuFFT", routine, message("status ", int{status}), status == CUFFT_ALLOC_FAILED);
}

/// Its work area comes from the pool at each run, so cached plans hold next to no memory.
struct FftPlan {
  FftPlan() { check(cufftCreate(&handle), "cufftCreate"); }
  FftPlan(const FftPlan&) = delete;
  FftPlan& operator=(const FftPlan&) = delete;
  ~FftPlan() { cufftDestroy(handle); }

  cufftHandle handle = 0;
  std::size_t work_bytes = 0;
};

template <class Real>
cufftType fft_type(FftKind kind) {
  constexpr bool is_double = std::same_as<Real, double>;
  if (kind == FftKind::from_real) return is_double ? CUFFT_D2Z : CUFFT_R2C;
  if (kind == FftKind::to_real) return is_double ? CUFFT_Z2D : CUFFT_C2R;
  return is_double ? CUFFT_Z2Z : CUFFT_C2C;
}

using Extents = std::array<long long, max_fft_rank>;

/// cuFFT's `inembed` or `onembed`: strides, given as the extents of an enclosing array.
Extents embedding(const FftLayout& layout, const FftDataLayout& end, bool is_half_spectrum) {
  const bool is_halved = is_half_spectrum && layout.rank == 1;
  Extents extents{is_halved ? layout.points[0] / 2 + 1 : layout.points[0]};
  for (int k = 1; k < layout.rank; ++k) extents[k] = end.strides[k - 1] / end.strides[k];
  return extents;
}

}  // namespace
}  // namespace gpu

template <class Real, class Exec>
std::shared_ptr<void> VendorFft<Real, Exec>::plan(const FftLayout& layout, void* /*input*/,
                                                  void* /*output*/) {
  using namespace gpu;
  const auto plan = std::make_shared<FftPlan>();
  Extents points{layout.points[0], layout.points[1], layout.points[2]};
  Extents from = embedding(layout, layout.input, layout.kind == FftKind::to_real);
  Extents to = embedding(layout, layout.output, layout.kind == FftKind::from_real);
  const int last = layout.rank - 1;
  check(cufftSetAutoAllocation(plan->handle, 0), "cufftSetAutoAllocation");
  check(cufftMakePlanMany64(plan->handle, layout.rank, points.data(), from.data(),
                            layout.input.strides[last], layout.input.batch_stride, to.data(),
                            layout.output.strides[last], layout.output.batch_stride,
                            fft_type<Real>(layout.kind), layout.count, &plan->work_bytes),
        "cufftMakePlanMany64");
  // Planning uploads its tables on the legacy stream, which other queues do not wait for.
  detail::check(cudaStreamSynchronize(cudaStreamLegacy), "making an FFT plan");
  check(cufftSetStream(plan->handle, current_queue_state<Exec>().exec().cuda_stream()),
        "cufftSetStream");
  return plan;
}

template <class Real, class Exec>
void VendorFft<Real, Exec>::run(void* plan, const FftLayout& layout, void* input, void* output) {
  using namespace gpu;
  const FftPlan& own = *static_cast<const FftPlan*>(plan);
  const Scratch work(own.work_bytes);
  if (own.work_bytes > 0) check(cufftSetWorkArea(own.handle, work.data()), "cufftSetWorkArea");
  const bool is_forward = layout.kind == FftKind::forward || layout.kind == FftKind::from_real;
  check(cufftXtExec(own.handle, input, output, is_forward ? CUFFT_FORWARD : CUFFT_INVERSE),
        "cufftXtExec");
}

template <>
std::string vendor_fft_description<Kokkos::Cuda>() {
  return message("cuFFT ", CUFFT_VER_MAJOR, '.', CUFFT_VER_MINOR, '.', CUFFT_VER_PATCH);
}

#define TENSPACE_INSTANTIATE(Real, Exec) template struct VendorFft<Real, Exec>;
#define TENSPACE_OWN_BACKENDS(X) X(Kokkos::Cuda)
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
