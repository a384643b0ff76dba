#include <algorithm>

#include <tenspace/array/factories.hpp>
#include <tenspace/array/ufuncs/arithmetic.hpp>
#include <tenspace/space/detail/structure.hpp>

#include "core/message.hpp"
#include "core/partition.hpp"
#include "space/product_structure.hpp"

namespace tenspace::detail {
namespace {

template <class Real, class Exec>
auto reweighted(Structure<Real, Exec> space, const Weighting<Real, Exec>& weighting) {
  space.weighting = weighting;
  space.custom.reset();
  return Structure<Real, Exec>::finished(std::move(space));
}

/// For each axis, the fraction of each cell inside the box: 1 except on a grid's boundary.
template <class Real, class Exec>
std::vector<AxisWeights> cell_fractions(const Structure<Real, Exec>& space) {
  std::vector<AxisWeights> fractions(space.shape.rank(), 1.0);
  for (int axis = 0; space.grid && axis < space.shape.rank(); ++axis) {
    fractions[axis] = (*space.grid)[axis].cell_fractions(space.shape[axis]);
  }
  return fractions;
}

bool are_all_one(const std::vector<AxisWeights>& axes) {
  return std::all_of(axes.begin(), axes.end(), [](const auto& axis) { return axis == 1.0; });
}

}  // namespace

template <class Real, class Exec>
auto Structure<Real, Exec>::finished(Structure space) -> Handle {
  using Kind = typename Weighting<Real, Exec>::Kind;
  const auto shares_exponent = [&](const Handle& part) {
    return part->exponent == space.exponent && part->has_one_exponent;
  };
  space.has_one_exponent = space.component ? shares_exponent(space.component)
                                           : std::ranges::all_of(space.parts, shares_exponent);
  if (space.component) space.partition = space.component->partition;
  if (!space.parts.empty()) {
    space.part_starts = {0};
    for (const Handle& part : space.parts) {
      space.part_starts.push_back(space.part_starts.back() + part->held.size());
    }
    space.partition = joined_partition_of(space);
  }
  space.held = local_shape_of(space.partition.get(), space.shape);
  if (!space.parts.empty()) {
    space.joined_weights = joined_weights_of(space);
  }

  std::vector<AxisWeights> axes;
  const Structure* level = &space;
  for (; level->component; level = level->component.get()) {
    const auto& components = level->weighting;
    axes.push_back(components.axes.empty() ? components.constant : components.axes.front());
  }
  const auto& innermost = level->parts.empty() ? level->weighting : level->joined_weights;
  axes.insert(axes.end(), innermost.axes.begin(), innermost.axes.end());
  space.flat = flatten(space.shape, space.partition.get(), axes, innermost.constant,
                       innermost.kind == Kind::array ? &innermost : nullptr);
  return std::make_shared<const Structure>(std::move(space));
}

template <class Real, class Exec>
auto Structure<Real, Exec>::plain(const Shape& shape) -> Handle {
  return finished(Structure{shape});
}

template <class Real, class Exec>
auto Structure<Real, Exec>::on_grid(const Shape& shape, const Grid& grid) -> Handle {
  std::vector<AxisWeights> sides;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    sides.push_back(grid[axis].cell_fractions(shape[axis], std::abs(grid[axis].spacing)));
  }
  return finished(Structure{shape, 2, Weighting<Real, Exec>::from_axes(shape, sides), grid});
}

template <class Real, class Exec>
auto Structure<Real, Exec>::power(const Handle& component, Index count) -> Handle {
  Structure space{concatenate(count, component->shape)};
  space.component = component;
  return finished(std::move(space));
}

template <class Real, class Exec>
auto Structure<Real, Exec>::product(const std::vector<Handle>& parts) -> Handle {
  if (parts.empty()) throw ValueError("product_space: needs at least one space");
  if (std::ranges::all_of(parts, [&](const Handle& part) { return *part == *parts.front(); })) {
    return power(parts.front(), static_cast<Index>(parts.size()));
  }
  Index size = 0;
  for (const Handle& part : parts) size += part->shape.size();
  Structure space{size};
  space.parts = parts;
  return finished(std::move(space));
}

template <class Real, class Exec>
auto Structure<Real, Exec>::with_weight(double weight) const -> Handle {
  using W = Weighting<Real, Exec>;
  const auto fractions = cell_fractions(*this);
  return reweighted(*this, are_all_one(fractions) ? W::from_constant(weight)
                                                  : W::from_axes(shape, fractions, weight));
}

template <class Real, class Exec>
auto Structure<Real, Exec>::with_weights(const Tensor<const Real, Exec>& weights) const -> Handle {
  using W = Weighting<Real, Exec>;
  if (is_product()) {
    require_same_shape("with_weights (one for each component)", part_count(), weights.shape());
    const auto values = weights.to_vector();
    return reweighted(
        *this, W::from_axes(part_count(), {std::vector<double>(values.begin(), values.end())}));
  }
  require_same_shape("with_weights", held, weights.shape());
  const auto own = weights.copy();
  const auto fractions =
      flatten<Real, Exec>(shape, partition.get(), cell_fractions(*this), 1, nullptr);
  for (const auto& factor : fractions.factors) own *= factor;
  if (fractions.constant != 1) own *= full<Real, Exec>({}, fractions.constant);
  return reweighted(*this, W::from_array(own, partition.get()));
}

template <class Real, class Exec>
auto Structure<Real, Exec>::with_axis_weights(std::vector<AxisWeights> weights) const -> Handle {
  using W = Weighting<Real, Exec>;
  if (is_product()) {
    throw SpaceError(
        "with_axis_weights: a product space has one weight for each component; use with_weights");
  }
  weights = W::from_axes(shape, weights).axes;  // checked
  const auto fractions = cell_fractions(*this);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (fractions[axis] == 1.0) continue;
    std::vector<double> product(shape[axis]);
    for (Index k = 0; k < shape[axis]; ++k) product[k] = weights[axis][k] * fractions[axis][k];
    weights[axis] = product;
  }
  return reweighted(*this, W::from_axes(shape, weights));
}

template <class Real, class Exec>
auto Structure<Real, Exec>::with_exponent(double p) const -> Handle {
  if (!(p > 0)) throw ValueError(message("with_exponent: the exponent must be positive, got ", p));
  if (custom) require_weights("with_exponent");
  Structure space = *this;
  space.exponent = p;
  return finished(std::move(space));
}

template <class Real, class Exec>
auto Structure<Real, Exec>::with_custom(const CustomMetric& metric) const -> Handle {
  if (exponent != 2 || is_product()) {
    throw SpaceError(message(
        "with_", metric.name(),
        ": needs a space with no exponent of its own that is no product, got the ", describe()));
  }
  require_whole(message("with_", metric.name()).c_str());
  return finished({shape, exponent, {}, grid, nullptr, metric});
}

template <class Real, class Exec>
auto Structure<Real, Exec>::split_like(const Partition& slabs) const -> Handle {
  Structure space = *this;
  if (component) {
    space.component = component->split_like(slabs);
    return finished(std::move(space));
  }
  space.partition = slabs.with_trailing_axes(shape.rank() - 1);
  if (weighting.kind == Weighting<Real, Exec>::Kind::array) {
    const auto own = empty<Real, Exec>(local_shape_of(space.partition.get(), shape));
    copy_entries<Exec>("partitioned",
                       local_slab_of("partitioned", space.partition.get(), raw_of(weighting.array)),
                       raw_of(own));
    space.weighting.array = own;
  }
  return finished(std::move(space));
}

template <class Real, class Exec>
Tensor<Real, Exec> Structure<Real, Exec>::weights() const {
  require_weights("weights");
  const auto result = full<Real, Exec>(held, static_cast<Real>(flat.constant));
  for (const auto& factor : flat.factors) result *= factor;
  return result;
}

template <class Real, class Exec>
auto Structure<Real, Exec>::selected(const Selection& selection) const -> Handle {
  if (custom) require_weights("indexing");
  if (!parts.empty()) {
    return selection.front().keeps_axis ? sliced_product(*this, selection)
                                        : parts[selection.front().start];
  }
  Structure space{selected_shape(shape, selection), exponent};
  if (component) {
    Selection inner;
    std::copy(selection.begin() + 1, selection.end(), inner.begin());
    const bool is_whole =
        selected_shape(component->shape, inner) == component->shape &&
        std::all_of(inner.begin(), inner.end(), [](const auto& axis) { return axis.step == 1; });
    if (!is_whole) component->require_axes("indexing within a component");
    space.component = is_whole ? component : component->selected(inner);
    if (!selection.front().keeps_axis) return space.component;
    space.weighting = weighting.selected(shape[0], selection);
    return finished(std::move(space));
  }
  if (partition) space.partition = partition->selected(selection);
  space.weighting = weighting.selected(shape, selection, partition.get());
  if (grid) {
    space.grid.emplace();
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (selection[axis].keeps_axis)
        space.grid->push_back((*grid)[axis].selected(shape[axis], selection[axis]));
    }
  }
  return finished(std::move(space));
}

template <class Real, class Exec>
RawTensor Structure<Real, Exec>::view(const RawTensor& values, const Selection& selection) const {
  if (parts.empty())
    return values.selected(partition ? partition->held(shape, selection) : selection);
  const auto [start, count, step, keeps_axis] = selection.front();
  if (!keeps_axis) return part_of(values, start);
  if (count > 1 && step != 1) {
    throw ValueError(message("indexing: a view takes neighbouring parts in order, got the step ",
                             step, " in the ", describe(), "; take them one by one with part()"));
  }
  const Shape picked = selected(selection)->held;
  return reshape(narrow(values, 0, count == 0 ? 0 : part_starts[start], picked.size()), picked);
}

template <class Real, class Exec>
RawTensor Structure<Real, Exec>::part_of(const RawTensor& values, Index index) const {
  if (component) return squeeze(narrow(values, 0, index, 1), 0);
  const Shape& own = parts[index]->held;
  return reshape(narrow(values, 0, part_starts[index], own.size()), own);
}

template <class Real, class Exec>
bool Structure<Real, Exec>::has_custom_metric() const {
  if (component) return component->has_custom_metric();
  return custom ||
         std::ranges::any_of(parts, [](const Handle& part) { return part->has_custom_metric(); });
}

template <class Real, class Exec>
void Structure<Real, Exec>::require_inner_product(const char* call) const {
  require_weights(call);
  require_exponent_two(call);
}

template <class Real, class Exec>
void Structure<Real, Exec>::require_weights(const char* call) const {
  if (has_custom_metric()) {
    throw SpaceError(message(call, ": needs a space with weights, got the ", describe()));
  }
}

template <class Real, class Exec>
void Structure<Real, Exec>::require_exponent_two(const char* call) const {
  if (exponent != 2 || !has_one_exponent) {
    throw SpaceError(message(
        call, ": needs an inner product, which exists only for exponent 2; got the ", describe()));
  }
}

template <class Real, class Exec>
void Structure<Real, Exec>::require_power(const char* call) const {
  if (!component) {
    throw SpaceError(message(call, ": needs a power space, got the ", describe(),
                             "; make one with power_space"));
  }
}

template <class Real, class Exec>
void Structure<Real, Exec>::require_product(const char* call) const {
  if (!is_product()) {
    throw SpaceError(message(call, ": needs a product or a power space, got the ", describe()));
  }
}

template <class Real, class Exec>
void Structure<Real, Exec>::require_axes(const char* call) const {
  if (!innermost().parts.empty()) {
    throw SpaceError(
        message(call, ": needs axes, which unequal parts do not share; got the ", describe()));
  }
}

template <class Real, class Exec>
auto Structure<Real, Exec>::channel(const char* call) const -> const Structure& {
  if (innermost().is_product() || innermost().shape.rank() == 0) {
    throw SpaceError(
        message(call, ": needs a grid or a plain space with an axis, or a power of one; got the ",
                describe()));
  }
  return innermost();
}

template <class Real, class Exec>
void Structure<Real, Exec>::require_grid(const char* call) const {
  if (!grid) {
    throw SpaceError(
        message(call, ": needs a grid, got the ", describe(), "; make one with uniform_grid"));
  }
}

template <class Real, class Exec>
void Structure<Real, Exec>::require_shape(const char* call, const Shape& given) const {
  if (given != shape) {
    throw ShapeError(message(call, ": values of shape ", given, " do not lie in the ", describe()));
  }
}

template <class Real, class Exec>
void Structure<Real, Exec>::require_equal(const char* call, const Structure& other) const {
  if (*this != other) {
    if (describe() == other.describe())
      require_same_partition(call, partition.get(), other.partition.get());
    throw SpaceError(
        message(call, ": the spaces differ: ", describe(), " versus ", other.describe()));
  }
}

template <class Real, class Exec>
bool Structure<Real, Exec>::operator==(const Structure& other) const {
  if (this == &other) return true;
  if (shape != other.shape || grid.has_value() != other.grid.has_value()) return false;
  double rounding = 0;  // of the sides of a cell, which are its weights
  for (int axis = 0; grid && other.grid && axis < shape.rank(); ++axis) {
    if (!(*grid)[axis].matches((*other.grid)[axis], shape[axis])) return false;
    rounding = std::max(rounding, (*grid)[axis].rounding(shape[axis]));
  }
  const bool same_components =
      component && other.component ? *component == *other.component : component == other.component;
  const auto is_same = [](const Handle& a, const Handle& b) { return *a == *b; };
  return std::ranges::equal(parts, other.parts, is_same) && exponent == other.exponent &&
         weighting.matches(other.weighting, rounding) && custom == other.custom &&
         same_components && is_same_partition(partition.get(), other.partition.get());
}

template <class Real, class Exec>
std::string Structure<Real, Exec>::describe() const {
  const char* const kind = grid ? "grid" : component ? "power space" : "space";
  std::string text = parts.empty() ? message(kind, " of shape ", shape) : "product space";
  if (grid) {
    std::vector<double> first_nodes;
    std::vector<double> spacings;
    for (const GridAxis& axis : *grid) {
      first_nodes.push_back(axis.first_node);
      spacings.push_back(axis.spacing);
    }
    text += message(", first node (", joined(first_nodes), "), spacing (", joined(spacings), ')');
  }
  if (weighting != Weighting<Real, Exec>{}) text += ", " + weighting.describe();
  if (custom) text += message(", custom ", custom->name());
  if (exponent != 2) text += message(", exponent ", exponent);
  if (partition && !is_product()) text += ", " + partition->describe();
  if (component) text += ", over the " + component->describe();
  for (const Handle& part : parts) {
    text += message(&part == parts.data() ? ", of [" : " and [", part->describe(), ']');
  }
  return text;
}

#define TENSPACE_INSTANTIATE(Real, Exec) template struct Structure<Real, Exec>;
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
