#pragma once

// The spaces in which the results of conversions, reductions, gathers and outer products lie.

#include <tenspace/space/detail/structure.hpp>

namespace tenspace::detail {

template <class Real, class Exec>
using StructureHandle = std::shared_ptr<const Structure<Real, Exec>>;

/// `space` with weights of the other precision.
template <class To, class From, class Exec>
StructureHandle<To, Exec> in_precision(const Structure<From, Exec>& space);

/// The shape, grid and components of `space`, with weight 1 and exponent 2.
template <class Real, class Exec>
StructureHandle<double, Exec> unweighted(const Structure<Real, Exec>& space);

/// The space for entries of type `T` that come from `space`. Only floating ones keep its weights.
template <class T, class Real, class Exec>
StructureHandle<weight_t<T>, Exec> converted(const StructureHandle<Real, Exec>& space) {
  if constexpr (!Floating<T>) {
    return unweighted(*space);
  } else if constexpr (std::same_as<real_t<T>, Real>) {
    return space;
  } else {
    return in_precision<real_t<T>>(*space);
  }
}

/// Keeps the per-axis weights and the grid of the other axes. Other weights are dropped.
template <class Real, class Exec>
StructureHandle<Real, Exec> reduced(const Structure<Real, Exec>& space, AxisSet axes,
                                    KeepDims keep);

/// Unweighted. Throws SpaceError on a grid.
template <class Real, class Exec>
StructureHandle<Real, Exec> segmented(const char* call, const Structure<Real, Exec>& space,
                                      const Shape& shape);

template <class Real, class Exec>
using GatherWeights = std::function<Tensor<Real, Exec>(const Tensor<Real, Exec>&)>;

/// A plain space of `shape`, whose weights `gather` picks from all of those of `space`.
template <class Real, class Exec>
StructureHandle<Real, Exec> gathered(const Structure<Real, Exec>& space, const Shape& shape,
                                     const GatherWeights<Real, Exec>& gather);

/// The axes of both, with the products of their weights.
template <class Real, class Exec>
StructureHandle<Real, Exec> outer_structure(const Structure<Real, Exec>& a,
                                            const Structure<Real, Exec>& b);

}  // namespace tenspace::detail
