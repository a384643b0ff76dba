#pragma once

#include <memory>
#include <optional>

#include <tenspace/space/detail/custom_metric.hpp>
#include <tenspace/space/weighting.hpp>

namespace tenspace::detail {

struct GridAxis {
  double first_node = 0;
  double spacing = 1;  // negative in a reversed view
  bool starts_on_boundary = false;
  bool ends_on_boundary = false;

  /// The fraction of each node's cell that lies inside the box, times `scale`.
  AxisWeights cell_fractions(Index extent, double scale = 1) const;

  GridAxis selected(Index extent, const AxisSelection& selection) const;

  /// One node, whose cell is the whole axis.
  GridAxis as_one_cell(Index extent) const;

  /// The rounding error that the nodes may have, relative to the axis's length.
  double rounding(Index extent) const;

  /// Whether the nodes are equal within `rounding`.
  bool matches(const GridAxis& other, Index extent) const;
};

using Grid = std::vector<GridAxis>;

/// The type of the weights of a space of `T`s.
template <class T>
using weight_t = real_t<floating_t<T>>;

/// A space without its entry type, so a real space and its complex counterpart share one.
template <class Real, class Exec>
struct Structure {
  using Handle = std::shared_ptr<const Structure>;

  /// Computes the derived members.
  static Handle finished(Structure space);

  static Handle plain(const Shape& shape);
  static Handle on_grid(const Shape& shape, const Grid& grid);
  static Handle power(const Handle& component, Index count);

  /// A power if the parts are equal.
  static Handle product(const std::vector<Handle>& parts);

  Handle with_weight(double weight) const;

  /// `weights` are those of the components, or else of the entries that this rank holds.
  Handle with_weights(const Tensor<const Real, Exec>& weights) const;

  Handle with_axis_weights(std::vector<AxisWeights> weights) const;
  Handle with_exponent(double p) const;
  Handle with_custom(const CustomMetric& metric) const;

  /// This space with the slab decomposition of another, which has as many rows.
  Handle split_like(const Partition& slabs) const;

  /// What subscripts refer to: the axes, or in a product of unequal spaces its parts.
  Shape index_shape() const { return parts.empty() ? shape : Shape(part_count()); }

  Handle selected(const Selection& selection) const;

  /// The view of an element's `values` that lies in `selected(selection)`.
  RawTensor view(const RawTensor& values, const Selection& selection) const;

  /// A new tensor with the weight of every entry that this rank holds.
  Tensor<Real, Exec> weights() const;

  bool is_product() const { return component || !parts.empty(); }

  // These four are for products, powers among them. `index` is from 0 and in range.

  Index part_count() const { return component ? shape[0] : static_cast<Index>(parts.size()); }
  const Handle& part(Index index) const { return component ? component : parts[index]; }
  RawTensor part_of(const RawTensor& values, Index index) const;

  double component_weight(Index index) const {
    return weighting.axes.empty() ? weighting.constant : weighting.axes.front()[index];
  }

  /// The base space of nested power spaces.
  const Structure& innermost() const { return component ? component->innermost() : *this; }

  /// `innermost()`, for operations that treat each component as an array with axes. Throws
  /// SpaceError if it is not one.
  const Structure& channel(const char* call) const;

  bool has_custom_metric() const;

  /// Whether norms need an evaluated element, taken part by part, and cannot be fused with an
  /// expression.
  bool measures_stored_parts() const {
    return has_custom_metric() || (!has_one_exponent && !innermost().parts.empty());
  }

  /// Whether the weights give an inner product, which is what adjoints and functionals need.
  bool has_inner_product() const {
    return exponent == 2 && has_one_exponent && !has_custom_metric();
  }
  void require_inner_product(const char* call) const;
  void require_exponent_two(const char* call) const;
  void require_weights(const char* call) const;
  void require_power(const char* call) const;
  void require_product(const char* call) const;

  /// Throws for a product of unequal spaces, whose entries have no axes in common.
  void require_axes(const char* call) const;
  void require_grid(const char* call) const;
  void require_whole(const char* call) const { detail::require_whole(call, partition.get()); }
  void require_shape(const char* call, const Shape& given) const;
  void require_equal(const char* call, const Structure& other) const;

  bool operator==(const Structure& other) const;
  std::string describe() const;

  Shape shape;
  double exponent = 2;
  Weighting<Real, Exec> weighting{};  ///< of a product, that of its components
  std::optional<Grid> grid{};
  Handle component{};                    ///< set in a power space
  std::optional<CustomMetric> custom{};  ///< instead of the weighting and the exponent
  std::vector<Handle> parts{};  ///< set in a product of unequal spaces, which lie end to end
  PartitionHandle partition{};  ///< derived from the parts in a product

  // Derived from the members above, by `finished`.
  Shape held{};  ///< the local shape, to which `flat` and `part_starts` refer
  FlatWeights<Real, Exec> flat{};
  std::vector<Index> part_starts{};        ///< with the size as the last
  Weighting<Real, Exec> joined_weights{};  ///< of all entries of `parts`
  bool has_one_exponent = true;            ///< at every level, so that the norm is a single sum
};

}  // namespace tenspace::detail
