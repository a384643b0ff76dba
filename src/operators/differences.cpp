#include <cmath>

#include <tenspace/operators/differences.hpp>

#include "core/message.hpp"
#include "fusion/trace.hpp"
#include "operators/difference_stencils.hpp"

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Stencil;

/// How the differences along the axes make up an operator.
enum class Arrangement {
  summed,    ///< of one array, added up
  stacked,   ///< of one array, as the components of a field
  gathered,  ///< each of its own component of a field, added up
};

struct Scheme {
  Arrangement arrangement;
  ErasedSpace::Handle scalars;
  ErasedSpace::Handle fields = nullptr;
  std::vector<AxisDifference> axes = {};
  std::vector<Stencil> means = {};  ///< if staggered: each axis takes those of the others
  std::vector<Stencil> masks = {};  ///< of the result
  std::optional<RawTensor> channel_weights = {};
  double max_channel_weight = 1;
  bool has_pad_value = false;
};

class Differences final : public OperatorNode {
 public:
  explicit Differences(Scheme scheme)
      : OperatorNode(scheme.arrangement == Arrangement::gathered ? scheme.fields : scheme.scalars,
                     scheme.arrangement == Arrangement::stacked ? scheme.fields : scheme.scalars,
                     scheme.has_pad_value ? Linearity::affine : Linearity::linear),
        scheme_(std::move(scheme)) {}

  Field forward(const Field& x) const override {
    Field y = along_axes(x, false);
    for (const Stencil& mask : scheme_.masks) y = applied(mask, y);
    return y;
  }

  Field conj_transpose(const Field& y) const override {
    Field masked = y;
    for (const Stencil& mask : scheme_.masks) masked = applied(mask, masked);
    return along_axes(masked, true);
  }

  // The 1-D operators along different axes form a Kronecker sum, so the largest eigenvalues add: of
  // the Laplacian's terms, and of D* D for the others.
  std::optional<double> known_norm() const override {
    const auto factor = adjoint_factor(*this);
    if (factor && range->shape.size() == 0) return 0;
    if (!factor || !scheme_.means.empty() || !scheme_.masks.empty()) return {};
    double total = 0;
    for (const AxisDifference& axis : scheme_.axes) {
      if (!axis.norm) return {};
      total = scheme_.arrangement == Arrangement::summed ? total + *axis.norm
                                                         : std::hypot(total, *axis.norm);
    }
    return scheme_.max_channel_weight * total * std::sqrt(*factor);
  }

 private:
  Handle linearized(const ErasedElement* /*x*/) const override {
    Scheme linear = scheme_;
    linear.has_pad_value = false;
    return std::make_shared<Differences>(std::move(linear));
  }

  Field along_axes(const Field& x, bool is_transposed) const {
    const bool takes_field =
        scheme_.arrangement == (is_transposed ? Arrangement::stacked : Arrangement::gathered);
    const bool gives_field = scheme_.arrangement != Arrangement::summed && !takes_field;
    const auto apply_to = [&](const Field& values, const Stencil& stencil) {
      return applied_to_flux(is_transposed ? stencil.transposed() : stencil, values);
    };
    const auto weighted = [&](const Field& values) {
      return scheme_.channel_weights
                 ? x.trace().data(*scheme_.scalars, *scheme_.channel_weights) * values
                 : values;
    };

    const Field all = takes_field ? x : shared(x);
    Field sum = x.trace().zero(*scheme_.scalars);
    std::vector<Field> components;
    for (Index axis = 0; axis < std::ssize(scheme_.axes); ++axis) {
      Field term = takes_field ? all.part(axis) : all;
      for (Index other = 0; other < std::ssize(scheme_.means); ++other) {
        if (other != axis) term = apply_to(term, scheme_.means[other]);
      }
      term = apply_to(term, scheme_.axes[axis].stencil);
      if (scheme_.has_pad_value)
        term = term + apply_to(constant_like(term, 1), scheme_.axes[axis].pad_values);
      if (gives_field) {
        components.push_back(weighted(term));
      } else {
        sum = sum + term;
      }
    }
    return gives_field ? x.trace().product(*scheme_.fields, std::move(components)) : weighted(sum);
  }

  Scheme scheme_;
};

std::vector<DifferenceAxis> axes_of(const Channels& channels) {
  std::vector<DifferenceAxis> axes;
  int from_last = static_cast<int>(channels.axes.size());
  for (const GridAxis& axis : channels.axes) {
    --from_last;
    axes.push_back({from_last, channels.space->shape[-1 - from_last], axis.spacing});
  }
  return axes;
}

void set_channel_weights(const char* call, Scheme& scheme, int grid_rank,
                         const std::vector<double>& weights) {
  if (weights.empty()) return;
  Shape shape = scheme.scalars->shape;
  for (int axis = shape.rank() - grid_rank; axis < shape.rank(); ++axis)
    shape = with_extent(shape, axis, 1);
  if (std::ssize(weights) != shape.size()) {
    throw ShapeError(message(call, ": got ", weights.size(), " channel weights for ", shape.size(),
                             " channels"));
  }
  scheme.max_channel_weight = 0;
  for (const double weight : weights) {
    require_within(call, "a channel weight", weight, -HUGE_VAL, HUGE_VAL);
    scheme.max_channel_weight = std::max(scheme.max_channel_weight, std::abs(weight));
  }
  scheme.channel_weights = scheme.scalars->real_array(shape, weights);
}

/// The first differences along every axis, or along the axis `only`.
OperatorHandle first_differences(const char* call, Scheme scheme, const Channels& channels,
                                 const DifferenceOptions& options, std::optional<int> only = {}) {
  const auto axes = axes_of(channels);
  const int rank = static_cast<int>(axes.size());
  const Shape& shape = channels.space->shape;
  if (scheme.fields) {
    require_same_shape(call, concatenate(rank, shape), scheme.fields->shape);
    require_same_partition(call, channels.space->partition.get(), scheme.fields->partition.get());
  }
  set_channel_weights(call, scheme, rank, options.channel_weights);
  if (only) only = resolve_axis(Shape(std::span(shape.end() - rank, rank)), *only);
  for (int axis = 0; axis < rank; ++axis) {
    scheme.axes.push_back(axis == only.value_or(axis) ? first_difference(call, axes[axis], options)
                                                      : AxisDifference{.stencil = {}, .norm = 0});
    if (options.method == Differencing::staggered)
      scheme.means.push_back(cell_mean(call, axes[axis], options));
  }
  scheme.has_pad_value = options.pad_value != 0;
  return std::make_shared<Differences>(std::move(scheme));
}

}  // namespace

OperatorHandle partial_derivative_on(const Channels& channels, int axis,
                                     const DifferenceOptions& options) {
  return first_differences("partial_derivative", {Arrangement::summed, channels.space}, channels,
                           options, axis);
}

OperatorHandle gradient_on(const Channels& channels, const ErasedSpace::Handle& fields,
                           const DifferenceOptions& options) {
  return first_differences("gradient", {Arrangement::stacked, channels.space, fields}, channels,
                           options);
}

OperatorHandle divergence_on(const Channels& channels, const ErasedSpace::Handle& fields,
                             const DifferenceOptions& options) {
  return first_differences("divergence", {Arrangement::gathered, channels.space, fields}, channels,
                           options);
}

OperatorHandle laplacian_on(const Channels& channels, const LaplacianOptions& options) {
  Scheme scheme{.arrangement = Arrangement::summed,
                .scalars = channels.space,
                .has_pad_value = options.pad_value != 0};
  for (const DifferenceAxis& axis : axes_of(channels)) {
    scheme.axes.push_back(second_difference(axis, options));
    if (options.boundary == LaplacianBoundary::curvature)
      scheme.masks.push_back(without_ends(axis));
  }
  return std::make_shared<Differences>(std::move(scheme));
}

}  // namespace tenspace::detail
