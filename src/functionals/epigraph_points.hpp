#pragma once

// Helpers shared by the quadratic and the piecewise linear epigraph.

#include <tenspace/functionals/detail/threshold.hpp>
#include <tenspace/functionals/epigraphs.hpp>

#include "kernel/tasks.hpp"

namespace tenspace::detail {

/// The component weights. Throws unless `space` is a power space with components for x and t.
template <class Real, class Exec>
std::vector<double> epigraph_weights(const char* call, const TensorSpace<Real, Exec>& space) {
  const auto& structure = *structure_of(space);
  structure.require_power(call);
  structure.require_inner_product(call);
  require_within(call, "the number of components", static_cast<double>(space.shape()[0]), 2,
                 HUGE_VAL);
  std::vector<double> weights;
  for (Index j = 0; j < space.shape()[0]; ++j) weights.push_back(structure.component_weight(j));
  return weights;
}

/// A contiguous field, whose components lie `points` apart.
template <class Real>
struct FieldEntries {
  Real* entries;
  Index points;

  TENSPACE_INLINE Real& operator()(Index component, Index point) const {
    return entries[component * points + point];
  }
};

template <class Real, class Exec>
FieldEntries<Real> entries_of_field(const Tensor<Real, Exec>& field) {
  return {field.data(), field.size() / field.shape()[0]};
}

/// The maximum that `kernel(point)` leaves in its `results`, or 0 without points. Synchronises.
template <class Exec, class Kernel>
double worst_point(const char* call, Index points, Index entries, Kernel kernel) {
  const auto results = empty<double, Exec>(points);
  kernel.results = results.data();
  launch_tasks<Exec>(call, points, entries, kernel);
  return points == 0 ? 0 : Thresholds<Exec>{}.largest(results);
}

}  // namespace tenspace::detail
