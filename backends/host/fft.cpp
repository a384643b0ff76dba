#include <mutex>

#include <fftw3.h>

#include "core/host_memory.hpp"
#include "core/message.hpp"
#include "linalg/vendor_fft.hpp"

namespace tenspace::detail {
namespace host {
namespace {

// FFTW has one set of functions for each precision.
#define TENSPACE_FFTW(name) \
  std::get<std::same_as<Real, double>>(std::tuple{&fftwf_##name, &fftw_##name})

template <class Real>
using FftwPlan = std::conditional_t<std::same_as<Real, double>, fftw_plan, fftwf_plan>;

template <class Real>
using FftwComplex = std::conditional_t<std::same_as<Real, double>, fftw_complex, fftwf_complex>;

/// Of all FFTW's calls, only running a plan is safe from several threads.
std::mutex planner_mutex;

/// FFTW tells its setting from version 3.3.9 on. Before that, take it to be the default.
template <class Real, class... None>
int planner_threads(None... none) {
  if constexpr (requires { fftw_planner_nthreads(none...); }) {
    return std::same_as<Real, double> ? fftw_planner_nthreads(none...)
                                      : fftwf_planner_nthreads(none...);
  } else {
    return 1;
  }
}

/// About how many complex numbers FFTW's tables and buffers take for one axis. A length with a
/// large prime factor becomes a convolution of twice the length.
Index workspace_for(Index length) {
  Index rest = length;
  for (const Index prime : {2, 3, 5, 7, 11, 13}) {
    while (rest > 1 && rest % prime == 0) rest /= prime;
  }
  return std::max<Index>(length + 8 * rest, 1);
}

/// Gives the plans that are made while it lives the threads of `Exec`. The setting is global, and
/// the program may use FFTW too.
template <class Real, class Exec>
class PlannerThreads {
 public:
  explicit PlannerThreads([[maybe_unused]] Index points) {
#ifdef KOKKOS_ENABLE_OPENMP
    constexpr Index points_per_thread = Index{1} << 14;
    if (TENSPACE_FFTW(init_threads)() == 0) throw DeviceError("FFTW could not start its threads");
    before_ = planner_threads<Real>();
    set(static_cast<int>(std::clamp<Index>(points / points_per_thread, 1, Exec{}.concurrency())));
#endif
  }

  PlannerThreads(const PlannerThreads&) = delete;
  PlannerThreads& operator=(const PlannerThreads&) = delete;
  ~PlannerThreads() { set(before_); }

 private:
  static void set([[maybe_unused]] int threads) {
    TENSPACE_IF_OPENMP(TENSPACE_FFTW(plan_with_nthreads)(threads);)
  }

  int before_ = 1;
};

/// Calls whichever of three functions is for `kind`, with the arrays as its types.
template <class Real, class Complex, class FromReal, class ToReal>
auto for_kind(FftKind kind, void* input, void* output, const Complex& complex,
              const FromReal& from_real, const ToReal& to_real) {
  const auto spectrum = [](void* data) { return static_cast<FftwComplex<Real>*>(data); };
  if (kind == FftKind::from_real) return from_real(static_cast<Real*>(input), spectrum(output));
  if (kind == FftKind::to_real) return to_real(spectrum(input), static_cast<Real*>(output));
  return complex(spectrum(input), spectrum(output));
}

}  // namespace
}  // namespace host

template <class Real, class Exec>
std::shared_ptr<void> VendorFft<Real, Exec>::plan(const FftLayout& layout, void* input,
                                                  void* output) {
  using namespace host;
  std::array<fftw_iodim64, max_fft_rank> axes{};
  Index points = layout.count;
  Index workspace = 0;
  for (int k = 0; k < layout.rank; ++k) {
    axes[k] = {layout.points[k], layout.input.strides[k], layout.output.strides[k]};
    points *= layout.points[k];
    workspace += workspace_for(layout.points[k]);
  }
  require_room("FFTW", workspace * sizeof(FftwComplex<Real>));
  const fftw_iodim64 batch{layout.count, layout.input.batch_stride, layout.output.batch_stride};

  // The other planners write to the arrays, and choose by timing, so that rounding would vary.
  const auto estimated = [&](auto* planner, auto... sign) {
    return [&, planner, sign...](auto* from, auto* to) {
      return planner(layout.rank, axes.data(), 1, &batch, from, to, sign..., FFTW_ESTIMATE);
    };
  };
  const int sign = layout.kind == FftKind::forward ? FFTW_FORWARD : FFTW_BACKWARD;
  std::unique_lock lock(planner_mutex);
  const FftwPlan<Real> plan = [&] {
    const PlannerThreads<Real, Exec> threads(points);
    return for_kind<Real>(layout.kind, input, output,
                          estimated(TENSPACE_FFTW(plan_guru64_dft), sign),
                          estimated(TENSPACE_FFTW(plan_guru64_dft_r2c)),
                          estimated(TENSPACE_FFTW(plan_guru64_dft_c2r)));
  }();
  lock.unlock();
  if (plan == nullptr) throw DeviceError(message("FFTW has no plan for ", points, " points"));
  return {plan, [](FftwPlan<Real> done) {
            const std::lock_guard alone(planner_mutex);
            TENSPACE_FFTW(destroy_plan)(done);
          }};
}

template <class Real, class Exec>
void VendorFft<Real, Exec>::run(void* plan, const FftLayout& layout, void* input, void* output) {
  using namespace host;
  const auto with_plan = [&](auto* execute) {
    return std::bind_front(execute, static_cast<FftwPlan<Real>>(plan));
  };
  for_kind<Real>(layout.kind, input, output, with_plan(TENSPACE_FFTW(execute_dft)),
                 with_plan(TENSPACE_FFTW(execute_dft_r2c)),
                 with_plan(TENSPACE_FFTW(execute_dft_c2r)));
}

#undef TENSPACE_FFTW

template <class Exec>
std::string vendor_fft_description() {
  return fftw_version;
}

bool has_host_fft() { return true; }

#include "fft_instances.inc"

}  // namespace tenspace::detail
