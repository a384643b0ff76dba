#pragma once

#include <tenspace/array/functions.hpp>
#include <tenspace/array/reductions.hpp>
#include <tenspace/array/sorting.hpp>

namespace tenspace {
namespace detail {

template <class Real>
struct Interpolate {
  Search<Real> search;

  template <class X>
  TENSPACE_INLINE Real operator()(const Real* nodes, const Real* values, const X& given) const {
    const auto x = convert<Real>(given);
    if (math::isnan(x)) return x;
    const Index after = search(nodes, x);
    if (after == 0) return values[0];
    const Index before = after - 1;
    if (after == search.count || x == nodes[before]) return values[before];
    const Real share = (x - nodes[before]) / (nodes[after] - nodes[before]);
    return values[before] + share * (values[after] - values[before]);
  }
};

}  // namespace detail

/// The expression of the polyline through (`nodes[k]`, `values[k]`) at `x`, and beyond its ends of
/// the nearest value. It copies the two vectors, and waits to check that the nodes ascend.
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
  return detail::pointwise(call, detail::Interpolate<Real>{{places.size(), 1, Side::right}},
                           Table{raw_of(places)},
                           Table{raw_of(detail::evaluated(call, astype<Real>(values)))}, x);
}

}  // namespace tenspace
