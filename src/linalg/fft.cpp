#include <list>

#include <tenspace/array/detail/combine.hpp>
#include <tenspace/kernel/detail/each.hpp>
#include <tenspace/math/complex.hpp>

#include "core/memory_retry.hpp"
#include "linalg/fft_layout.hpp"

namespace tenspace {
namespace detail {
namespace {

/// A queue's least-recently-used (LRU) cache of FFT plans.
template <class Real, class Exec>
class FftPlans {
 public:
  explicit FftPlans(const QueueState<Exec>& queue) : queue_(queue) {}

  void* plan_for(const FftLayout& layout, void* input, void* output) {
    const auto found = std::ranges::find(plans_, layout, &Plan::layout);
    if (found != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, found);
    } else {
      const ProfiledRegion region("tenspace::fft_plan");
      const auto plan = [&] { return VendorFft<Real, Exec>::plan(layout, input, output); };
      plans_.push_front({layout, with_memory_retry<Exec>(plan)});
    }
    keep_latest(most_plans);
    return plans_.front().plan.get();
  }

  void release_cache() { keep_latest(0); }

 private:
  static constexpr std::size_t most_plans = 32;

  struct Plan {
    FftLayout layout;
    std::shared_ptr<void> plan;
  };

  void keep_latest(std::size_t count) {
    for (; plans_.size() > count; plans_.pop_back()) queue_.keep(plans_.back().plan);
  }

  const QueueState<Exec>& queue_;
  std::list<Plan> plans_;
};

/// Enforces Hermitian symmetry: gives an entry the mean of itself and the conjugate at the opposite
/// frequency, in a contiguous batch of `outer` × `inner` × `half` entries. The first of each pair
/// writes both.
template <class Real>
struct KeepHermitianPart {
  complex<Real>* entries;
  Index outer;
  Index inner;
  Index half;

  TENSPACE_INLINE bool operator()(Index position) const {
    const Index j = position / half % inner;
    const Index i = position / half / inner % outer;
    const Index rows_away = ((outer - i) % outer - i) * inner + (inner - j) % inner - j;
    complex<Real>& own = entries[position];
    if (rows_away == 0) own.imag() = 0;
    if (rows_away > 0) {
      complex<Real>& opposite = entries[position + rows_away * half];
      own = (own + math::conj(opposite)) * Real(0.5);
      opposite = math::conj(own);
    }
    return true;
  }
};

template <class Real, class Exec>
class Transform {
 public:
  explicit Transform(const FftRequest& request) : request_(request), call_(request.call) {}

  void operator()(const RawTensor& given, const RawTensor& output) const {
    const RawTensor input = fitted_to<Exec>(given, request_.input_shape());
    const std::vector<FftPass> passes = fft_passes(request_, output);
    if (request_.kind == FftKind::to_real) {
      const bool can_use_input =
          request_.may_overwrite_input && permute(input, Axes(passes.back().order)).is_contiguous();
      const RawTensor spectrum =
          can_use_input ? input : allocate_for(passes.back(), input.shape, sizeof(Complex));
      scale(input, spectrum);
      for (const FftPass& pass : std::span(passes).first(passes.size() - 1)) {
        run(pass, spectrum, spectrum);
      }
      keep_hermitian_part(passes.back(), spectrum);
      run(passes.back(), spectrum, output);
    } else {
      const RawTensor* from = &input;
      for (const FftPass& pass : passes) run(pass, *std::exchange(from, &output), output);
      scale(*from, output);
    }
  }

 private:
  using Complex = complex<Real>;

  /// An uninitialised array that is contiguous in the order of `pass`.
  static RawTensor allocate_for(const FftPass& pass, const Shape& shape, int entry_bytes) {
    const Axes order(pass.order);
    const RawTensor dense = allocate<Exec>(permute(layout_of(shape, {}), order).shape, entry_bytes);
    return permute(dense, inverse_permutation(pass.order));
  }

  void scale(const RawTensor& from, const RawTensor& to) const {
    const Tensor<const Complex, Exec> values(from);
    combine<Complex, Exec>(call_, static_cast<Real>(request_.scale), values, 0, values,
                           Tensor<Complex, Exec>(to));
  }

  /// The DC and Nyquist planes hold each frequency together with its negative. NumPy ignores their
  /// anti-Hermitian part, and vendors leave the result undefined.
  void keep_hermitian_part(const FftPass& pass, const RawTensor& spectrum) const {
    const Tensor<Complex, Exec> dense(permute(spectrum, Axes(pass.order)));
    const Index points = request_.points[pass.order.back()];
    const auto planes = dense(ellipsis, slice({}, {}, points % 2 == 0 ? points / 2 : points));
    const KeepHermitianPart<Real> keep{dense.data(), pass.rank > 2 ? dense.shape()[-3] : 1,
                                       pass.rank > 1 ? dense.shape()[-2] : 1, dense.shape()[-1]};
    launch_each<Exec>(call_, planes.shape(), pointwise(call_, keep, Positions(raw_of(planes))),
                      raw_of(dense));
  }

  /// Runs one pass, through a contiguous temporary for an input or output that the vendor cannot
  /// take.
  void run(const FftPass& pass, const RawTensor& input, const RawTensor& output) const {
    const auto to = pass.end_of(output, pass.kind == FftKind::to_real);
    if (!to) {
      const RawTensor dense = allocate_for(pass, output.shape, output.entry_bytes);
      run(pass, input, dense);
      return copy_entries<Exec>(call_, dense, output);
    }
    const bool is_complex_pass = input.entry_bytes == output.entry_bytes;
    const bool is_in_place = is_complex_pass && same_entries(input, output);
    const auto from = pass.end_of(input, pass.kind == FftKind::from_real);
    if (!from || (!is_in_place && shares_memory(input, output))) {
      const RawTensor dense =
          is_complex_pass ? output : allocate_for(pass, input.shape, input.entry_bytes);
      copy_entries<Exec>(call_, input, dense);
      return run(pass, dense, output);
    }

    FftLayout layout{pass.kind, pass.rank, {}, 0, *from, *to, is_in_place};
    const RawTensor& signal = pass.kind == FftKind::from_real ? input : output;
    layout.count = signal.shape.size();
    for (int k = 0; k < pass.rank; ++k) {
      layout.points[k] = signal.shape[pass.order[pass.order.size() - pass.rank + k]];
      layout.count /= layout.points[k];
    }
    acquire<Exec>(input, pass.kind == FftKind::to_real ? Access::write : Access::read);
    acquire<Exec>(output, Access::write);
    const auto plans = current_queue_state<Exec>().template own<FftPlans<Real, Exec>>();
    VendorFft<Real, Exec>::run(plans->plan_for(layout, input.data, output.data), layout, input.data,
                               output.data);
  }

  const FftRequest& request_;
  const char* call_;
};

}  // namespace

template <class Real, class Exec>
void run_fft(const FftRequest& request, const RawTensor& input, const RawTensor& output) {
  require_same_shape(request.call, request.output_shape(), output.shape);
  require_writable(request.call, output);
  if (output.shape.size() > 0) Transform<Real, Exec>{request}(input, output);
}

#define TENSPACE_INSTANTIATE(Real, Exec) \
  template void run_fft<Real, Exec>(const FftRequest&, const RawTensor&, const RawTensor&);
#include "core/instantiate_for_reals.inc"

}  // namespace detail

template <class Exec>
std::string fft_description() {
  return detail::vendor_fft_description<Exec>();
}

#define TENSPACE_INSTANTIATE(Exec) template std::string fft_description<Exec>();
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace
