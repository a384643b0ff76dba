#include <algorithm>

#include <tenspace/array/factories.hpp>
#include <tenspace/array/operators.hpp>
#include <tenspace/space/structure.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

template <class Real, class Exec>
auto reweighted(Structure<Real, Exec> space, const Weighting<Real, Exec>& weighting) {
  space.weighting = weighting;
  space.custom.reset();
  return Structure<Real, Exec>::finished(std::move(space));
}

/// For each axis, the share of each cell that lies inside the box: 1 except on a grid's boundary.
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
  std::vector<AxisWeights> axes;
  const Structure* level = &space;
  space.has_one_exponent = true;
  for (; level->component; level = level->component.get()) {
    const auto& components = level->weighting;
    axes.push_back(components.axes.empty() ? components.constant : components.axes.front());
    if (level->component->exponent != space.exponent) space.has_one_exponent = false;
  }
  const auto& innermost = level->weighting;
  axes.insert(axes.end(), innermost.axes.begin(), innermost.axes.end());
  space.flat = flatten(space.shape, axes, innermost.constant,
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
    sides.push_back(grid[axis].cell_fractions(shape[axis], grid[axis].spacing));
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
auto Structure<Real, Exec>::with_weight(double weight) const -> Handle {
  using W = Weighting<Real, Exec>;
  const auto fractions = cell_fractions(*this);
  return reweighted(*this, are_all_one(fractions) ? W::from_constant(weight)
                                                  : W::from_axes(shape, fractions, weight));
}

template <class Real, class Exec>
auto Structure<Real, Exec>::with_weights(const Tensor<const Real, Exec>& weights) const -> Handle {
  using W = Weighting<Real, Exec>;
  if (component) {
    require_same_shape("with_weights (one for each component)", shape[0], weights.shape());
    const auto values = weights.to_vector();
    return reweighted(*this,
                      W::from_axes(shape[0], {std::vector<double>(values.begin(), values.end())}));
  }
  require_same_shape("with_weights", shape, weights.shape());
  const auto own = weights.copy();
  const auto fractions = flatten<Real, Exec>(shape, cell_fractions(*this), 1, nullptr);
  for (const auto& factor : fractions.factors) own *= factor;
  if (fractions.constant != 1) own *= full<Real, Exec>({}, fractions.constant);
  return reweighted(*this, W::from_array(own));
}

template <class Real, class Exec>
auto Structure<Real, Exec>::with_axis_weights(std::vector<AxisWeights> weights) const -> Handle {
  using W = Weighting<Real, Exec>;
  if (component) {
    throw SpaceError(
        "with_axis_weights: a power space has one weight for each component; use with_weights");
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
  if (exponent != 2 || component) {
    throw SpaceError(message(
        "with_", metric.name(),
        ": needs a space with no exponent of its own that is no power, got the ", describe()));
  }
  return finished({shape, exponent, {}, grid, nullptr, metric});
}

template <class Real, class Exec>
Tensor<Real, Exec> Structure<Real, Exec>::weights() const {
  require_weights("weights");
  const auto result = full<Real, Exec>(shape, static_cast<Real>(flat.constant));
  for (const auto& factor : flat.factors) result *= factor;
  return result;
}

template <class Real, class Exec>
auto Structure<Real, Exec>::selected(const Selection& selection) const -> Handle {
  if (custom) require_weights("indexing");
  Structure space{selected_shape(shape, selection), exponent};
  if (component) {
    Selection inner;
    std::copy(selection.begin() + 1, selection.end(), inner.begin());
    const bool is_whole =
        selected_shape(component->shape, inner) == component->shape &&
        std::all_of(inner.begin(), inner.end(), [](const auto& axis) { return axis.step == 1; });
    space.component = is_whole ? component : component->selected(inner);
    if (!selection.front().keeps_axis) return space.component;
    space.weighting = weighting.selected(shape[0], selection);
    return finished(std::move(space));
  }
  space.weighting = weighting.selected(shape, selection);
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
  if (!component) throw SpaceError(message(call, ": needs a power space, got the ", describe()));
}

template <class Real, class Exec>
void Structure<Real, Exec>::require_grid(const char* call) const {
  if (!grid) throw SpaceError(message(call, ": needs a grid, got the ", describe()));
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
    throw SpaceError(
        message(call, ": the spaces differ: ", describe(), " versus ", other.describe()));
  }
}

template <class Real, class Exec>
bool Structure<Real, Exec>::operator==(const Structure& other) const {
  if (this == &other) return true;
  const bool same_components =
      component && other.component ? *component == *other.component : component == other.component;
  return shape == other.shape && exponent == other.exponent && weighting == other.weighting &&
         grid == other.grid && custom == other.custom && same_components;
}

template <class Real, class Exec>
std::string Structure<Real, Exec>::describe() const {
  std::string text = message(component ? "power space"
                             : grid    ? "grid"
                                       : "space",
                             " of shape ", shape);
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
  if (component) text += ", over the " + component->describe();
  return text;
}

#define TENSPACE_INSTANTIATE(Real, Exec) template struct Structure<Real, Exec>;
#include "core/instantiate_for_reals.inc"

}  // namespace tenspace::detail
