// Inner products, norms and distances that need evaluated elements: in spaces with a user-defined
// metric at some level, and in products of unequal spaces with several exponents.

#include <tenspace/array/detail/combine.hpp>
#include <tenspace/space/inner.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

/// The space's metric, which must be for entries of type `T` and give at least `needed`.
template <class T, class Space>
const CustomMetric& metric_of(const char* call, const Space& space, CustomMetric::Kind needed) {
  const CustomMetric& metric = *space.custom;
  if (metric.kind > needed) {
    throw SpaceError(message(call, ": does not follow from the custom ", metric.name(), " of the ",
                             space.describe(), "; define one by with_", call));
  }
  if (metric.type != entry_type<T>) {
    throw SpaceError(message(call, ": the space's custom ", metric.name(), " takes ",
                             to_string(metric.type), ", not ", scalar_name<T>()));
  }
  return metric;
}

}  // namespace

template <class T, class Exec>
wide_t<T> stored_inner(const Element<T, Exec>& x, const Element<T, Exec>& y) {
  const auto& space = *structure_of(x.space());
  if (space.custom) {
    const auto value = metric_of<T>("inner", space, CustomMetric::Kind::inner)
                           .call(raw_of(x.tensor()), raw_of(y.tensor()));
    if constexpr (is_complex<T>) {
      return value;
    } else {
      return value.real();
    }
  }
  space.require_exponent_two("inner");
  wide_t<T> total = 0;
  for (Index part = 0; part < space.part_count(); ++part) {
    total += space.component_weight(part) * element_inner(x.part(part), y.part(part));
  }
  return total;
}

template <class T, class Exec>
double stored_norm(const Element<T, Exec>& x) {
  const auto& space = *structure_of(x.space());
  if (!space.custom)
    return norm_of_parts(space, [&](Index part) { return element_norm(x.part(part)); });
  const CustomMetric& metric = metric_of<T>("norm", space, CustomMetric::Kind::norm);
  const double value = metric.call(raw_of(x.tensor()), raw_of(x.tensor())).real();
  return metric.kind == CustomMetric::Kind::inner ? std::sqrt(value) : value;
}

template <class T, class Exec>
double stored_distance(const Element<T, Exec>& x, const Element<T, Exec>& y) {
  const auto& space = *structure_of(x.space());
  if (!space.custom) {
    return norm_of_parts(space,
                         [&](Index part) { return element_distance(x.part(part), y.part(part)); });
  }
  const CustomMetric& metric = metric_of<T>("dist", space, CustomMetric::Kind::dist);
  if (metric.kind == CustomMetric::Kind::dist)
    return metric.call(raw_of(x.tensor()), raw_of(y.tensor())).real();
  const auto difference = x.space().empty();
  lincomb(1, x, -1, y, difference);
  return stored_norm(difference);
}

#define TENSPACE_INSTANTIATE(T, Exec)                                                \
  template wide_t<T> stored_inner(const Element<T, Exec>&, const Element<T, Exec>&); \
  template double stored_norm(const Element<T, Exec>&);                              \
  template double stored_distance(const Element<T, Exec>&, const Element<T, Exec>&);
#include "core/instantiate_for_scalars.inc"

}  // namespace tenspace::detail
