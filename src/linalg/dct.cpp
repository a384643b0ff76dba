#include <cmath>
#include <numbers>

#include "core/message.hpp"
#include "linalg/fft_layout.hpp"
#include "linalg/real_transform.hpp"

namespace tenspace::detail {
namespace {

RealTransform transform_of(const DctKind& kind, int given_type, FftNorm norm, Index size) {
  const int type =
      kind.is_inverse && (given_type == 2 || given_type == 3) ? 5 - given_type : given_type;
  const bool is_sine = kind.wave == Wave::sine;
  const double whole_offset = is_sine ? 1 : 0;
  RealTransform t{kind.wave, size,
                  2 * (type != 1 ? size
                       : is_sine ? size + 1
                                 : size - 1),
                  type % 2 == 0 ? 0.5 : whole_offset, type > 2 ? 0.5 : whole_offset};
  if (t.period == 0) refuse(kind.name, "type 1 needs at least 2 points");

  const auto period = static_cast<double>(t.period);
  const bool is_divided = kind.is_inverse == (norm == FftNorm::backward);
  t.scale = 2 / (norm == FftNorm::ortho ? std::sqrt(period) : is_divided ? period : 1);

  // An entry at which the extended signal is mirrored occurs once in a period, and the others
  // twice.
  const auto ends = [&](double offset, double factor) {
    const double last = static_cast<double>(size - 1) + offset;
    return Vector<double, 2>{{offset == 0 ? factor : 1, 2 * last == period ? factor : 1}};
  };
  const double root_of_half = std::numbers::sqrt2 / 2;
  t.input_ends = ends(t.input_offset, norm == FftNorm::ortho ? root_of_half : 0.5);
  t.output_ends = ends(t.output_offset, norm == FftNorm::ortho ? root_of_half : 1);
  return t;
}

}  // namespace

template <class Real, class Exec>
RawTensor run_dct(const DctKind& kind, const DctnOptions& options, const RawTensor& input) {
  require_within(kind.name, "the type", options.type, 1, 4);
  const FftRequest request = fft_request(kind.name, FftKind::forward, input.shape,
                                         FftnOptions{options.s, options.axes}, {});
  std::vector<RealTransform> transforms;
  for (const int axis : request.axes)
    transforms.push_back(transform_of(kind, options.type, options.norm, request.points[axis]));
  if (request.points.size() == 0) return allocate<Exec>(request.points, input.entry_bytes);

  RawTensor values = real_planes(fitted_to<Exec>(input, request.points), sizeof(Real));
  for (std::size_t k = 0; k < transforms.size(); ++k)
    values = RealTransformPlan<Real, Exec>(kind.name, transforms[k])(
        values, request.axes[k] - input.shape.rank());
  if (!transforms.empty() && input.entry_bytes == sizeof(Real) && values.is_contiguous())
    return values;
  RawTensor out = allocate<Exec>(request.points, input.entry_bytes);
  copy_entries<Exec>(kind.name, values, real_planes(out, sizeof(Real)));
  return out;
}

#define TENSPACE_INSTANTIATE(Real, Exec) \
  template RawTensor run_dct<Real, Exec>(const DctKind&, const DctnOptions&, const RawTensor&);
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
