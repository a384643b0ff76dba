#include <tenspace/operators/detail/factors.hpp>

#include "core/message.hpp"
#include "imaging/ramp_filter.hpp"
#include "imaging/temporaries.hpp"

namespace tenspace::detail {

template <class Real, class Exec>
void filter_and_back_project(const Scanner& scanner, const Input<Real, Exec>& sinograms,
                             const FbpOptions& options, const Tensor<Real, Exec>& images) {
  const RampFilter<Real, Exec> filter(scanner, options);
  const Index slices = sinograms.shape()[0];
  filter.require_finite(sinograms, [&](Index slice, Index view, Index bin) {
    return message("view ", view, ", bin ", bin, slices > 1 ? message(" of slice ", slice) : "");
  });
  const Projector<Real, Exec> projector(filter.widened());
  const Index step = slices_at_once(sinograms.size() + images.size(),
                                    3 * scanner.views() * filter.padded_length());
  for (Index first = 0; first < slices; first += step) {
    const Slice some = slice(first, first + step);
    const auto weigh = [&](const Tensor<Real, Exec>& lines) {
      multiply_entries<Real, Exec>(filter.weights(), Conjugated::no, sinograms(some), lines);
    };
    projector.back_project(BackProjection::interpolated,
                           filter.filtered(std::min(step, slices - first), scanner.views(), weigh),
                           images(some));
  }
}

#define TENSPACE_INSTANTIATE(Real, Exec)                                          \
  template void filter_and_back_project(const Scanner&, const Input<Real, Exec>&, \
                                        const FbpOptions&, const Tensor<Real, Exec>&);
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
