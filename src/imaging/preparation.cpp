#include <tenspace/array/detail/all_reduce.hpp>
#include <tenspace/array/detail/combine.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>
#include <tenspace/imaging/preparation.hpp>

#include "core/message.hpp"
#include "kernel/tasks.hpp"

namespace tenspace::detail {
namespace {

/// A pixel is dead if its gain, flat minus dark, is below this share of its row's mean.
constexpr double least_gain = 0.01;

template <class Real>
struct Attenuate {
  static constexpr int most_steps = 32;  ///< to a sound neighbour
  static constexpr Real opaque = 12;     ///< for a wide shadow that nothing has passed

  const Real* counts;
  const Real* dark;
  const Real* gain;  ///< 0 for a dead pixel
  Index rows;
  Index bins;
  Real* out;

  /// Not finite unless the count is sound.
  TENSPACE_INLINE Real measured(const Real* view, Index pixel) const {
    return -std::log((view[pixel] - dark[pixel]) / gain[pixel]);
  }

  TENSPACE_INLINE void operator()(Index entry) const {
    const Index pixel = entry % (rows * bins);
    const Real* const view = counts + (entry - pixel);
    Real value = measured(view, pixel);
    if (!math::isfinite(value)) value = interpolated(view, pixel, pixel % bins, bins, 1);
    if (!math::isfinite(value)) value = interpolated(view, pixel, pixel / bins, rows, bins);
    out[entry] = math::isfinite(value)                           ? value
                 : gain[pixel] > 0 && view[pixel] <= dark[pixel] ? opaque
                                                                 : 0;
  }

  /// From the nearest sound pixels along one axis, or NaN.
  TENSPACE_INLINE Real interpolated(const Real* view, Index pixel, Index place, Index extent,
                                    Index stride) const {
    Real total = 0;
    Real weights = 0;
    for (int side = -1; side <= 1; side += 2) {
      for (Index step = 1;
           step <= most_steps && place + side * step >= 0 && place + side * step < extent; ++step) {
        const Real value = measured(view, pixel + side * step * stride);
        if (!math::isfinite(value)) continue;
        total += value / static_cast<Real>(step), weights += 1 / static_cast<Real>(step);
        break;
      }
    }
    return total / weights;
  }
};

template <class Real>
struct KeepLiveGain {
  TENSPACE_INLINE Real operator()(Real gain, Real usual) const {
    return math::isfinite(gain) && gain > static_cast<Real>(least_gain) * usual ? gain : 0;
  }
};

/// What sets a bin of the mean view apart from the running median of its row. The row's slope is
/// taken out first, since on a slope a median follows every value. It is the gentler of the two
/// sides' slopes, so that an edge still passes unchanged.
template <class Real>
struct FindStripe {
  static constexpr int widest = 16;

  const Real* mean;
  Index bins;
  int reach;
  Real* stripes;

  TENSPACE_INLINE void operator()(Index pixel) const {
    const Index bin = pixel % bins;
    const auto own_reach =
        static_cast<int>(math::minimum<Index>(reach, math::minimum(bin, bins - 1 - bin)));
    const Real* const own = mean + pixel;
    const auto slope_towards = [&](Index side) {
      return median_of(own_reach - 1, [&](int k) {
        return (own[side * (k + 2)] - own[side * (k + 1)]) * static_cast<Real>(side);
      });
    };
    const Real left = slope_towards(-1);
    const Real right = slope_towards(1);
    const Real slope = (left > 0) != (right > 0)            ? 0
                       : std::fabs(left) < std::fabs(right) ? left
                                                            : right;
    const Real stripe = -median_of(2 * own_reach + 1, [&](int k) {
      return own[k - own_reach] - *own - slope * static_cast<Real>(k - own_reach);
    });
    stripes[pixel] = math::isfinite(stripe) ? stripe : 0;
  }

  template <class F>
  TENSPACE_INLINE static Real median_of(int count, const F& value_at) {
    Vector<Real, 4 * widest + 1> sorted;
    for (int k = 0; k < count; ++k) {
      const Real value = value_at(k);
      int place = k;
      for (; place > 0 && sorted[place - 1] > value; --place) sorted[place] = sorted[place - 1];
      sorted[place] = value;
    }
    return count > 0 ? sorted[count / 2] : 0;
  }
};

}  // namespace

template <class Real, class Exec>
Tensor<Real, Exec> Preparation<Real, Exec>::attenuation(const In& counts, const In& flats,
                                                        const std::optional<In>& darks) {
  const char* const call = "attenuation";
  require_rank("attenuation (views, rows and bins)", 3, counts.shape());
  const Shape frame(counts.shape()[1], counts.shape()[2]);
  const auto mean_of = [&](const char* what, const In& given) {
    const In frames = given.rank() == 2 ? given(newaxis) : given;
    if (frames.rank() != 3 || frames.shape()[0] == 0 ||
        Shape(frames.shape()[1], frames.shape()[2]) != frame)
      throw ShapeError(message(call, ": the ", what, " have shape ", given.shape(),
                               ", and the views ", counts.shape()));
    return contiguous(mean(frames, 0));
  };
  const In dark = darks ? In(mean_of("darks", *darks)) : In(zeros<Real, Exec>(frame));
  const auto gain = empty<Real, Exec>(frame);
  combine<Real, Exec>(call, 1, mean_of("flats", flats), -1, dark, gain);
  const auto out = empty<Real, Exec>(counts.shape());
  if (out.size() == 0) return out;
  const auto sound = evaluated(
      call, pointwise(call, KeepLiveGain<Real>{}, gain, zeros<Real, Exec>({frame[0], 1})));
  const auto live =
      evaluated(call, pointwise(call, KeepLiveGain<Real>{}, sound, mean(sound, 1)(whole, newaxis)));
  const In dense = contiguous(counts);
  launch_tasks<Exec>(
      call, out.size(), 8,
      Attenuate<Real>{dense.data(), dark.data(), live.data(), frame[0], frame[1], out.data()});
  return out;
}

template <class Real, class Exec>
void Preparation<Real, Exec>::remove_rings(const Tensor<Real, Exec>& views, const Shape& all,
                                           const Partition* partition, int width) {
  const char* const call = "remove_rings";
  require_rank("remove_rings (views, rows and bins)", 3, all);
  require_within(call, "the width", width, 1, FindStripe<Real>::widest);
  if (all.size() == 0) return;
  const auto total = contiguous(sum(In(views), 0));
  if (partition != nullptr && partitioned_axis(*partition, all) == 0)
    all_reduce_sum_over(call, *partition, total);
  const auto stripes = empty<Real, Exec>(total.shape());
  launch_tasks<Exec>(call, total.size(), 16 * Index{width},
                     FindStripe<Real>{total.data(), all[2], 2 * width, stripes.data()});
  combine<Real, Exec>(call, 1, views, -1 / static_cast<Real>(all[0]),
                      broadcast_to(stripes, views.shape()), views);
}

#define TENSPACE_INSTANTIATE(Real, Exec) template struct Preparation<Real, Exec>;
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
