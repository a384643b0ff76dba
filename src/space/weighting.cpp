#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include <tenspace/array/factories.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/space/weighting.hpp>

#include "core/hash.hpp"
#include "core/message.hpp"
#include "core/partition.hpp"

namespace tenspace::detail {
namespace {

void check_weight(double weight) { require_positive("a space", "weights", weight); }

/// Equal values become one number, so that equal weights compare equal however they were given.
AxisWeights canonical(const AxisWeights& weights) {
  const auto& values = weights.values();
  std::for_each(values.begin(), values.end(), check_weight);
  if (values.empty()) return 1.0;
  const bool varies =
      std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) != values.end();
  return varies ? weights : AxisWeights(values.front());
}

/// The range of an array of weights, and a 128-bit hash of its values and their positions.
struct Summary {
  double min;
  double max;
  std::uint64_t low_hash;
  std::uint64_t high_hash;
};

struct SummarizeEntry {
  TENSPACE_INLINE Summary operator()(double weight, Index position) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &weight, sizeof bits);
    const auto place = static_cast<std::uint64_t>(position);
    return {weight, weight, splitmix64(splitmix64(place) ^ bits),
            splitmix64(splitmix64(bits) - place)};
  }
};

struct JoinSummaries {
  using value_type = Summary;
  using is_rarely_used = void;

  TENSPACE_INLINE static Summary identity() {
    return {math::infinity<double>, -math::infinity<double>, 0, 0};
  }
  TENSPACE_INLINE static Summary lift(const Summary& entry) { return entry; }

  TENSPACE_INLINE static Summary join(const Summary& a, const Summary& b) {
    return {math::minimum(a.min, b.min), math::maximum(a.max, b.max), a.low_hash + b.low_hash,
            a.high_hash + b.high_hash};
  }
};

std::string describe(const AxisWeights& weights) {
  const auto& values = weights.values();
  if (weights.is_uniform()) return message(values.front());
  constexpr std::size_t most_shown = 6;
  if (values.size() <= most_shown) return message('[', joined(values), ']');
  return message('[', joined(std::span(values).first(most_shown - 1)), ", ..., ", values.back(),
                 ']');
}

/// The outer product of the weights along `axes`, which are ascending, as a tensor that broadcasts
/// to `shape`. A power of two is factored out into `constant`, so that the rest fits in float
/// without more rounding.
template <class Real, class Exec>
Tensor<Real, Exec> outer_product(const Shape& shape, const std::vector<AxisWeights>& weights,
                                 std::span<const int> axes, double& constant) {
  std::vector<Index> extents(shape.rank(), 1);
  std::vector<double> product{1};
  for (const int axis : axes) {
    const auto& values = weights[axis].values();
    const double unit = std::ldexp(1, std::ilogb(*std::max_element(values.begin(), values.end())));
    constant *= unit;
    extents[axis] = shape[axis];
    std::vector<double> longer;
    for (const double outer : product) {
      for (const double inner : values) longer.push_back(outer * (inner / unit));
    }
    product = std::move(longer);
  }
  if (*std::min_element(product.begin(), product.end()) < math::smallest_normal<Real>) {
    throw ValueError(
        message("the weights span a wider range than ", scalar_name<Real>(), " can hold"));
  }
  return tensor<Real, Exec>(Shape(extents), std::vector<Real>(product.begin(), product.end()));
}

}  // namespace

template <class Real, class Exec>
bool Weighting<Real, Exec>::matches(const Weighting& other, double tolerance) const {
  const auto is_close = [&](double a, double b) {
    return std::abs(a - b) <= tolerance * std::max(a, b);
  };
  const auto are_close = [&](const AxisWeights& a, const AxisWeights& b) {
    return std::ranges::equal(a.values(), b.values(), is_close);
  };
  return kind == other.kind && constant == other.constant && array_hash == other.array_hash &&
         std::ranges::equal(axes, other.axes, are_close);
}

template <class Real, class Exec>
Weighting<Real, Exec> Weighting<Real, Exec>::from_constant(double weight) {
  check_weight(weight);
  Weighting result;
  result.constant = weight;
  return result;
}

template <class Real, class Exec>
Weighting<Real, Exec> Weighting<Real, Exec>::from_axes(const Shape& shape,
                                                       std::vector<AxisWeights> axes,
                                                       double constant) {
  if (static_cast<int>(axes.size()) != shape.rank()) {
    throw ShapeError(
        message("shape ", shape, " needs weights for ", shape.rank(), " axes, got ", axes.size()));
  }
  Weighting result = from_constant(constant);
  result.kind = Kind::per_axis;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const auto count = static_cast<Index>(axes[axis].values().size());
    if (!axes[axis].is_uniform() && count != shape[axis]) {
      throw ShapeError(
          message("axis ", axis, " of shape ", shape, " cannot take ", count, " weights"));
    }
    result.axes.push_back(canonical(axes[axis]));
  }
  return result;
}

template <class Real, class Exec>
Weighting<Real, Exec> Weighting<Real, Exec>::from_array(const Tensor<const Real, Exec>& weights,
                                                        const Partition* partition) {
  Weighting result;
  result.kind = Kind::array;
  result.array = weights;
  const char* const call = "weights";
  Positions positions(partition != nullptr ? with_extent(weights.shape(), 0, partition->extent)
                                           : weights.shape());
  if (positions.shape().size() == 0) return result;
  if (partition != nullptr) positions = narrowed_to_slab(call, positions, *partition);
  const auto entries = pointwise(call, SummarizeEntry{}, weights, positions);
  const Summary summary =
      reduce_window<Exec>(call, partition, {weights.shape()}, entries, JoinSummaries{});
  check_weight(summary.min);
  check_weight(summary.max);
  result.array_hash = {summary.low_hash, summary.high_hash};
  result.array_min = summary.min;
  result.array_max = summary.max;
  return result;
}

template <class Real, class Exec>
Weighting<Real, Exec> Weighting<Real, Exec>::selected(const Shape& shape,
                                                      const Selection& selection,
                                                      const Partition* partition) const {
  if (kind == Kind::constant) return *this;
  if (kind == Kind::array) {
    const auto picked = [&](const Selection& own) {
      return Tensor<const Real, Exec>(raw_of(array).selected(own));
    };
    if (partition == nullptr) return from_array(picked(selection));
    return from_array(picked(partition->held(shape, selection)),
                      partition->selected(selection).get());
  }
  std::vector<AxisWeights> kept;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const AxisSelection& range = selection[axis];
    if (!range.keeps_axis) continue;
    std::vector<double> values(axes[axis].is_uniform() ? 0 : range.count);
    for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = axes[axis][range.start + static_cast<Index>(k) * range.step];
    }
    kept.push_back(axes[axis].is_uniform() ? axes[axis] : AxisWeights(values));
  }
  return from_axes(selected_shape(shape, selection), kept, constant);
}

template <class Real, class Exec>
std::string Weighting<Real, Exec>::describe() const {
  if (kind == Kind::constant) return message("weight ", constant);
  if (kind == Kind::array) {
    return message("array weights from ", array_min, " to ", array_max, " (hash ", std::hex,
                   array_hash[0] >> 32, ')');
  }
  std::vector<std::string> factors;
  for (const AxisWeights& axis : axes) factors.push_back(detail::describe(axis));
  return message("axis weights (", joined(factors), ')',
                 constant == 1 ? "" : message(" times ", constant));
}

template <class Real, class Exec>
FlatWeights<Real, Exec> flatten(const Shape& shape, const Partition* partition,
                                const std::vector<AxisWeights>& axes, double constant,
                                const Weighting<Real, Exec>* trailing_array) {
  FlatWeights<Real, Exec> flat;
  flat.constant = constant;
  std::vector<int> varying;
  double entries = 1;
  for (int axis = 0; axis < static_cast<int>(axes.size()); ++axis) {
    if (axes[axis].is_uniform()) {
      flat.constant *= axes[axis][0];
    } else {
      varying.push_back(axis);
      entries *= static_cast<double>(shape[axis]);
    }
  }

  // Two factors of about equal size take far less memory than one with all the weights.
  std::size_t split = varying.size();
  if (trailing_array != nullptr) {
    flat.factors.push_back(trailing_array->array);
    flat.factor_bound = trailing_array->array_max;
  } else {
    for (double inner = 1; split > 1 && inner * inner < entries;) {
      inner *= static_cast<double>(shape[varying[--split]]);
    }
  }
  const std::span<const int> all(varying);
  for (const auto group : {all.first(split), all.subspan(split)}) {
    if (group.empty()) continue;
    const RawTensor factor = raw_of(outer_product<Real, Exec>(shape, axes, group, flat.constant));
    flat.factors.emplace_back(local_slab_of("weights", partition, factor));
  }
  flat.factor_bound = std::ldexp(flat.factor_bound, static_cast<int>(varying.size()));
  check_weight(flat.constant);
  return flat;
}

#define TENSPACE_INSTANTIATE(Real, Exec)                                            \
  template struct Weighting<Real, Exec>;                                            \
  template FlatWeights<Real, Exec> flatten(const Shape&, const Partition*,          \
                                           const std::vector<AxisWeights>&, double, \
                                           const Weighting<Real, Exec>*);
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
