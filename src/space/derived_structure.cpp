// The spaces in which the results of conversions, reductions, gathers and outer products lie.

#include <tenspace/array/ufuncs/arithmetic.hpp>
#include <tenspace/space/detail/derived_structure.hpp>

#include "core/message.hpp"
#include "core/partition.hpp"

namespace tenspace::detail {
namespace {

template <class Real, class Exec>
using WeightKind = typename Weighting<Real, Exec>::Kind;

template <class Real>
using other_precision_t = std::conditional_t<std::same_as<Real, float>, double, float>;

/// The factors of a weighting that is not an array.
template <class Real, class Exec>
std::vector<AxisWeights> axis_factors(const Structure<Real, Exec>& space) {
  const auto& given = space.weighting.axes;
  return given.empty() ? std::vector<AxisWeights>(space.shape.rank(), 1.0) : given;
}

}  // namespace

template <class To, class From, class Exec>
StructureHandle<To, Exec> in_precision(const Structure<From, Exec>& space) {
  using W = Weighting<To, Exec>;
  space.require_weights("a conversion");
  Structure<To, Exec> result{space.shape, space.exponent, {}, space.grid};
  result.partition = space.partition;
  if (space.component) result.component = in_precision<To>(*space.component);
  for (const auto& part : space.parts) result.parts.push_back(in_precision<To>(*part));
  const auto& weighting = space.weighting;
  if (weighting.kind == WeightKind<From, Exec>::array) {
    result.weighting = W::from_array(weighting.array.template astype<To>(), space.partition.get());
  } else if (weighting.kind == WeightKind<From, Exec>::per_axis) {
    result.weighting = W::from_axes(space.is_product() ? Shape(space.part_count()) : space.shape,
                                    weighting.axes, weighting.constant);
  } else {
    result.weighting = W::from_constant(weighting.constant);
  }
  return Structure<To, Exec>::finished(std::move(result));
}

template <class Real, class Exec>
StructureHandle<double, Exec> unweighted(const Structure<Real, Exec>& space) {
  if (space.component)
    return Structure<double, Exec>::power(unweighted(*space.component), space.shape[0]);
  Structure<double, Exec> result{space.shape, 2, {}, space.grid};
  result.partition = space.partition;
  for (const auto& part : space.parts) result.parts.push_back(unweighted(*part));
  return Structure<double, Exec>::finished(std::move(result));
}

template <class Real, class Exec>
StructureHandle<Real, Exec> reduced(const Structure<Real, Exec>& space, AxisSet axes,
                                    KeepDims keep) {
  using S = Structure<Real, Exec>;
  S result{reduced_shape(space.shape, axes, keep), space.exponent};
  if (!space.parts.empty()) return S::finished(axes.any() ? result : space);
  if (space.component) {
    const AxisSet inner = axes >> 1;
    result.component = inner.any() ? reduced(*space.component, inner, keep) : space.component;
    if (axes[0] && !keep.is_set) return result.component;
    if (!axes[0]) result.weighting = space.weighting;
    return S::finished(std::move(result));
  }

  if (space.partition)
    result.partition = space.partition->with_trailing_axes(result.shape.rank() - 1);
  const std::vector<AxisWeights> factors = axis_factors(space);
  std::vector<AxisWeights> kept;
  if (space.grid) result.grid.emplace();
  for (int axis = 0; axis < space.shape.rank(); ++axis) {
    if (axes[axis] && !keep.is_set) continue;
    kept.push_back(axes[axis] ? 1.0 : factors[axis]);
    if (!space.grid) continue;
    const GridAxis& line = (*space.grid)[axis];
    result.grid->push_back(axes[axis] ? line.as_one_cell(space.shape[axis]) : line);
  }
  if (space.weighting.kind == WeightKind<Real, Exec>::per_axis) {
    result.weighting =
        Weighting<Real, Exec>::from_axes(result.shape, kept, space.weighting.constant);
  }
  return S::finished(std::move(result));
}

template <class Real, class Exec>
StructureHandle<Real, Exec> segmented(const char* call, const Structure<Real, Exec>& space,
                                      const Shape& shape) {
  space.require_whole(message(call, ".reduceat").c_str());
  if (space.innermost().grid) {
    throw SpaceError(message(
        call,
        ".reduceat: segments have no place on a grid; use the tensor() of this element of the ",
        space.describe()));
  }
  return Structure<Real, Exec>::finished({shape, space.exponent});
}

template <class Real, class Exec>
StructureHandle<Real, Exec> gathered(const Structure<Real, Exec>& space, const Shape& shape,
                                     const GatherWeights<Real, Exec>& gather) {
  using W = Weighting<Real, Exec>;
  space.require_weights("indexing");
  if (!space.has_one_exponent) {
    throw SpaceError(message("indexing by arrays would mix the exponents of the ", space.describe(),
                             "; index the element's tensor() instead"));
  }
  const W weighting = space.flat.is_constant() ? W::from_constant(space.flat.constant)
                                               : W::from_array(gather(space.weights()));
  return Structure<Real, Exec>::finished({shape, space.exponent, weighting});
}

template <class Real, class Exec>
StructureHandle<Real, Exec> outer_structure(const Structure<Real, Exec>& a,
                                            const Structure<Real, Exec>& b) {
  using W = Weighting<Real, Exec>;
  a.require_weights("outer");
  b.require_weights("outer");
  a.require_whole("outer");
  b.require_whole("outer");
  Structure<Real, Exec> result{concatenate(a.shape, b.shape),
                               a.exponent == b.exponent ? a.exponent : 2};
  if (a.grid && b.grid) {
    result.grid = a.grid;
    result.grid->insert(result.grid->end(), b.grid->begin(), b.grid->end());
  }
  const auto kind = std::max(a.weighting.kind, b.weighting.kind);
  const double constant = a.weighting.constant * b.weighting.constant;
  if (kind == WeightKind<Real, Exec>::array || a.is_product() || b.is_product()) {
    result.weighting = W::from_array(eval(multiply.outer(a.weights(), b.weights())));
  } else if (kind == WeightKind<Real, Exec>::per_axis) {
    std::vector<AxisWeights> factors = axis_factors(a);
    for (const AxisWeights& factor : axis_factors(b)) factors.push_back(factor);
    result.weighting = W::from_axes(result.shape, factors, constant);
  } else {
    result.weighting = W::from_constant(constant);
  }
  return Structure<Real, Exec>::finished(std::move(result));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TENSPACE_INSTANTIATE(Real, Exec)                                                         \
  template StructureHandle<other_precision_t<Real>, Exec> in_precision<other_precision_t<Real>>( \
      const Structure<Real, Exec>&);                                                             \
  template StructureHandle<double, Exec> unweighted(const Structure<Real, Exec>&);               \
  template StructureHandle<Real, Exec> reduced(const Structure<Real, Exec>&, AxisSet, KeepDims); \
  template StructureHandle<Real, Exec> segmented(const char*, const Structure<Real, Exec>&,      \
                                                 const Shape&);                                  \
  template StructureHandle<Real, Exec> gathered(const Structure<Real, Exec>&, const Shape&,      \
                                                const GatherWeights<Real, Exec>&);               \
  template StructureHandle<Real, Exec> outer_structure(const Structure<Real, Exec>&,             \
                                                       const Structure<Real, Exec>&);
// NOLINTEND(bugprone-macro-parentheses)
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
