// Fourier transforms, and on a GPU the same call made to cuFFT directly.

#include "harness.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cufftXt.h>

#include "vendor.hpp"
#endif

namespace perf {
namespace {

using Complex = ts::complex<float>;

/// A batch along axis 0, of transforms along all other axes.
struct FftCase {
  const char* name;
  ts::Shape shape;

  std::vector<ts::Index> points() const { return {shape.begin() + 1, shape.end()}; }

  template <class T, class Other>
  ts::Shape shape_of() const {
    const bool is_halved = ts::is_complex<T> && !ts::is_complex<Other>;
    return is_halved ? ts::detail::with_extent(shape, shape.rank() - 1, shape[-1] / 2 + 1) : shape;
  }
};

/// `prepare(input, output)` returns the call to time.
template <class From, class To, class Exec, class Prepare>
void add_fft(const std::string& name, const FftCase& test, const Prepare& prepare) {
  add(machine<Exec>(), name, [=] {
    const auto input = noise<From, Exec>(test.shape_of<From, To>());
    const auto output = ts::empty<To, Exec>(test.shape_of<To, From>());
    return Workload{prepare(input, output),
                    static_cast<double>(input.size() * sizeof(From) + output.size() * sizeof(To))};
  });
}

#ifdef KOKKOS_ENABLE_CUDA
/// Unscaled, and free to overwrite the input of a transform to real entries.
template <class From, class To>
std::function<void()> cufft_call(const FftCase& test, int direction, const ts::Tensor<From>& input,
                                 const ts::Tensor<To>& output) {
  std::vector<int> points(test.shape.begin() + 1, test.shape.end());
  const cufftType type =
      !ts::is_complex<From> ? CUFFT_R2C : (ts::is_complex<To> ? CUFFT_C2C : CUFFT_C2R);
  const std::shared_ptr<cufftHandle> plan(new cufftHandle, [](const cufftHandle* done) {
    cufftDestroy(*done);
    delete done;
  });
  check(cufftPlanMany(plan.get(), static_cast<int>(points.size()), points.data(), nullptr, 1, 0,
                      nullptr, 1, 0, type, static_cast<int>(test.shape[0])));
  check(cufftSetStream(*plan, Kokkos::Cuda{}.cuda_stream()));
  return [=] { check(cufftXtExec(*plan, input.data(), output.data(), direction)); };
}
#endif

template <class From, class To, class Exec, class Transform>
void add_with_peer(const Transform& transform, const FftCase& test) {
  const std::string name = transform.name;
  const bool is_inverse = name.starts_with('i');
  const auto add_ours = [&](const std::string& label, const ts::FftnOptions& options) {
    add_fft<From, To, Exec>(label + '/' + test.name, test,
                            [=](const auto& input, const auto& output) {
                              return [=] { transform(input, output, options); };
                            });
  };
  add_ours(name, {test.points()});
  if (is_inverse) {  // the same work as the vendor's call
    add_ours(name + "_bare", {test.points(), {}, ts::FftNorm::forward, true});
  }
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (!ts::detail::is_host<Exec>) {
    const int direction = is_inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    const std::string label = name + (is_inverse ? "_bare/" : "/") + test.name + "@cuFFT";
    add_fft<From, To, Exec>(label, test, [=](const auto& input, const auto& output) {
      return cufft_call(test, direction, input, output);
    });
  }
#endif
}

}  // namespace

void add_fft_benchmarks() {
  ts::for_each_backend([]<class Exec>(ts::Backend<Exec>) {
    if (ts::fft_description<Exec>().starts_with("none")) return;
    constexpr int scale = ts::detail::is_host<Exec> ? 1 : 4;
    for (const FftCase& test :
         {FftCase{"rows", {4096 * scale, 4096}}, FftCase{"odd_rows", {4096 * scale, 1001}},
          FftCase{"plane", {1, 2048 * scale, 2048 * scale}},
          FftCase{"cube", {1, 128 * scale, 128 * scale, 128 * scale}}}) {
      add_with_peer<Complex, Complex, Exec>(ts::fftn, test);
      add_with_peer<Complex, Complex, Exec>(ts::ifftn, test);
      add_with_peer<float, Complex, Exec>(ts::rfftn, test);
      add_with_peer<Complex, float, Exec>(ts::irfftn, test);
    }
  });
}

}  // namespace perf
