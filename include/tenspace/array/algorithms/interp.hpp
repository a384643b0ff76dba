#pragma once

#include <tenspace/array/algorithms/sorting.hpp>
#include <tenspace/array/reductions/statistics.hpp>
#include <tenspace/array/ufuncs/functions.hpp>

namespace tenspace {
namespace detail {

/// Cuts the range of the nodes into equal buckets. A larger number never gets an earlier one.
template <class Real>
struct BucketOf {
  Real origin;
  Real per_unit;
  Real last;

  TENSPACE_INLINE Index operator()(Real x) const {
    const Real place = (x - origin) * per_unit;
    return static_cast<Index>(place > 0 ? math::minimum(place, last) : 0);
  }
};

/// Indexed search (Chen and Asau, 1974): `guide` has the number of nodes before each bucket.
template <class Real>
struct Interpolate {
  Index count;
  BucketOf<Real> bucket_of;

  template <class X>
  TENSPACE_INLINE Real operator()(const Real* nodes, const Real* values, const Index* guide,
                                  const X& given) const {
    const auto x = convert<Real>(given);
    if (math::isnan(x)) return x;
    const Index* const own = guide + bucket_of(x);
    const Index after =
        own[0] + BinarySearch<Real>{own[1] - own[0], 1, Side::right}(nodes + own[0], x);
    if (after == 0) return values[0];
    const Index before = after - 1;
    if (after == count || x == nodes[before]) return values[before];
    const Real share = fraction_of(x, nodes[before], nodes[after]);
    const Real value = values[before] + share * (values[after] - values[before]);
    if (math::isfinite(value)) return value;
    if (share == 0 || share == 1) return values[share == 0 ? before : after];
    return (1 - share) * values[before] + share * values[after];
  }

  /// The interpolation weight of `to`, also if the interval's length overflows or an end is
  /// infinite.
  TENSPACE_INLINE static Real fraction_of(Real x, Real from, Real to) {
    if (math::isfinite(to - from)) return (x - from) / (to - from);
    if (math::isinf(from)) return math::isinf(to) ? Real(0.5) : 1;
    return (x / 2 - from / 2) / (to / 2 - from / 2);
  }
};

template <class Value, int Rank>
struct Multilinear {
  using Real = real_t<Value>;

  Vector<Index, Rank> extents;
  Vector<Index, Rank> strides;

  template <class T, class... Place>
  TENSPACE_INLINE Value operator()(const T* entries, const Place&... place) const {
    const Vector<double, Rank> places{{static_cast<double>(place)...}};
    Vector<Real, Rank> shares{};
    for (int axis = 0; axis < Rank; ++axis) {
      if (math::isnan(places[axis])) return Value(static_cast<Real>(places[axis]));
      const double inside = math::clip(places[axis], 0.0, static_cast<double>(extents[axis] - 1));
      entries += static_cast<Index>(inside) * strides[axis];
      shares[axis] = static_cast<Real>(inside - std::floor(inside));
    }
    Value total = 0;
    for (int corner = 0; corner < 1 << Rank; ++corner) {
      Real weight = 1;
      Index offset = 0;
      for (int axis = 0; axis < Rank; ++axis) {
        const bool is_ahead = (corner >> axis & 1) != 0;
        weight *= is_ahead ? shares[axis] : 1 - shares[axis];
        offset += is_ahead ? strides[axis] : 0;
      }
      if (weight != 0)
        total += weight * convert<Value>(entries[offset]);  // else it may lie outside
    }
    return total;
  }
};

}  // namespace detail

/// Piecewise linear interpolation through (`nodes[k]`, `values[k]`) at `x`, as an expression.
/// Beyond the ends it takes the nearest value. It copies the two vectors, and waits to check that
/// the nodes ascend.
template <Expression X, Expression Nodes, Expression Values>
auto interp(const X& x, const Nodes& nodes, const Values& values) {
  using Real = detail::floating_t<promote_t<value_t<X>, value_t<Nodes>, value_t<Values>>>;
  using Table = detail::Table<Real, detail::backend_t<X, Nodes, Values>>;
  static_assert(!is_complex<Real>, "tenspace: interp needs real values");
  const char* const call = "interp";
  detail::require_rank("interp (the nodes)", 1, nodes.shape());
  detail::require_same_shape("interp (the nodes and their values)", nodes.shape(), values.shape());
  const auto places = detail::evaluated(call, astype<Real>(nodes));
  if (places.size() == 0 || !all(less_equal(places(slice(0, -1)), places(slice(1, {}))))) {
    detail::refuse(call, "needs one or more nodes, in ascending order");
  }
  constexpr Index most_buckets = 1 << 20;  // which a float can count
  const Index buckets = std::min({2 * places.size(), x.shape().size() / 16 + 1, most_buckets});
  const Real origin = places(0).item();
  const Real per_unit = static_cast<Real>(buckets) / (places(-1).item() - origin);
  const detail::BucketOf<Real> bucket_of{origin, per_unit, static_cast<Real>(buckets - 1)};
  const auto guide = searchsorted(map(bucket_of, places), detail::Positions(Shape(buckets + 1)));
  return detail::pointwise(call, detail::Interpolate<Real>{places.size(), bucket_of},
                           Table{raw_of(places)},
                           Table{raw_of(detail::evaluated(call, astype<Real>(values)))},
                           detail::Table<Index, typename Table::execution_space>{raw_of(guide)}, x);
}

/// Multilinear interpolation of `x` at fractional indices, one operand for each axis, as an
/// expression. Indices beyond the ends are clamped.
template <Expression X, ExpressionOrScalar... Place>
  requires(Expression<Place> || ...)
auto interpolate(const X& x, const Place&... places) {
  const char* const call = "interpolate";
  detail::require_rank(call, sizeof...(Place), x.shape());
  if (x.shape().size() == 0) detail::refuse(call, "needs an array with entries");
  const auto array = detail::stored(call, x);
  detail::Multilinear<detail::floating_t<value_t<X>>, sizeof...(Place)> rule{};
  for (int axis = 0; axis < array.rank(); ++axis) {
    rule.extents[axis] = array.shape()[axis];
    rule.strides[axis] = array.stride(axis);
  }
  return detail::pointwise(
      call, rule, detail::Table<value_t<X>, detail::backend_t<X>>{raw_of(array)}, places...);
}

}  // namespace tenspace
