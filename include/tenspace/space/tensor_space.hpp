#pragma once

#include <ostream>

#include <tenspace/array/factories.hpp>
#include <tenspace/array/ufuncs/arithmetic.hpp>
#include <tenspace/space/detail/derived_structure.hpp>

namespace tenspace {

template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class Element;

/// The vector space of the arrays of one shape and entry type, with weights w and an exponent p
/// that define the weighted inner product ⟨x, y⟩ = Σ w x conj(y) and the norm ‖x‖ = (Σ w
/// |x|^p)^(1/p). The Gram matrix is diag(w). An immutable handle that is cheap to copy.
template <class T, class Exec = Kokkos::DefaultExecutionSpace>
class TensorSpace {
  static_assert(Entry<T> && !std::is_const_v<T>,
                "tenspace: a space holds the entries of a writable Tensor");
  using Weight = detail::weight_t<T>;
  using Structure = detail::Structure<Weight, Exec>;
  using Metric = detail::CustomMetric;

 public:
  using value_type = T;
  using execution_space = Exec;
  using element_type = Element<T, Exec>;

  /// The space of shape (0,), for a member that is assigned later.
  TensorSpace() : TensorSpace(Shape{0}) {}

  /// The Euclidean space of `shape`: weight 1 and exponent 2.
  explicit TensorSpace(const Shape& shape) : structure_(Structure::plain(shape)) {}

  /// The Euclidean space with these extents. Without this overload, `TensorSpace({2})` and
  /// `TensorSpace({})` could also mean a copy.
  template <std::integral Extent = Index>
  // NOLINTNEXTLINE(google-explicit-constructor): a list of numbers is no space
  explicit TensorSpace(std::initializer_list<Extent> extents)
      : TensorSpace(Shape(std::vector<Index>(extents.begin(), extents.end()))) {}

  TensorSpace(std::in_place_t /*internal*/, typename Structure::Handle structure)
      : structure_(std::move(structure)) {}

  // No move operations: a moved-from handle would be null.
  TensorSpace(const TensorSpace&) = default;
  TensorSpace& operator=(const TensorSpace&) & = default;
  ~TensorSpace() = default;

  /// This space with one finite, positive weight for all entries. It replaces the present weights:
  /// on a grid the cell volume, and on a product the weights of the components.
  TensorSpace with_weight(double weight) const {
    return {std::in_place, measured().with_weight(weight)};
  }

  /// This space with a finite, positive weight for each entry, or on a product for each component.
  /// They are copied, and replace the present weights: on a grid the cell volume.
  TensorSpace with_weights(const Tensor<const Weight, Exec>& weights) const {
    if (is_product() || !is_partitioned()) return {std::in_place, measured().with_weights(weights)};
    detail::together("with_weights", structure_->partition.get(),
                     [&] { detail::require_same_shape("with_weights", shape(), weights.shape()); });
    return with_weights(TensorSpace<Weight, Exec>(std::in_place, structure_).element(weights));
  }

  /// This space with the entries of an element as its weights, in place of the present ones. In a
  /// partitioned space, no rank needs more than its slab of them.
  TensorSpace with_weights(const Element<Weight, Exec>& weights) const {
    if (is_product()) return with_weights(weights.tensor());
    detail::require_same_partition("with_weights", structure_->partition.get(),
                                   detail::partition_of(weights));
    return {std::in_place, measured().with_weights(weights.local())};
  }

  /// This space with separable weights, the product of one finite, positive factor for each axis:
  /// `with_axis_weights({0.5, {1, 2, 1}})`. They replace the present weights: on a grid the cell
  /// volume.
  TensorSpace with_axis_weights(std::vector<AxisWeights> weights) const {
    return {std::in_place, measured().with_axis_weights(std::move(weights))};
  }

  /// This space with the p-norm, for any `p` > 0. For infinity the norm is max |x|, without
  /// weights.
  TensorSpace with_exponent(double p) const { return {std::in_place, measured().with_exponent(p)}; }

  /// This space with the inner product `inner(x, y)`, a function of plain `Tensor<const T>`s, in
  /// place of the weights. It induces the norm and the distance.
  template <class F>
  TensorSpace with_inner(F inner) const {
    return with_custom<Metric::Kind::inner>(std::move(inner));
  }

  /// This space with the norm `norm(x)`, a function of a plain `Tensor<const T>`, in place of the
  /// weights. It induces the distance; there is no inner product.
  template <class F>
  TensorSpace with_norm(F norm) const {
    return with_custom<Metric::Kind::norm>(std::move(norm));
  }

  /// This space with the distance `dist(x, y)`, a function of plain `Tensor<const T>`s, in place of
  /// the weights. There is no norm and no inner product.
  template <class F>
  TensorSpace with_dist(F dist) const {
    return with_custom<Metric::Kind::dist>(std::move(dist));
  }

  /// This space with entries of type `U`. Weights and exponent stay if `U` is floating.
  template <Entry U>
  TensorSpace<U, Exec> astype() const {
    if constexpr (Floating<U> && !std::same_as<U, T>) structure_->require_weights("astype");
    return {std::in_place, detail::converted<U>(structure_)};
  }

  /// This space with real entries of its precision.
  auto real_space() const { return astype<Weight>(); }
  /// This space with complex entries of its precision.
  auto complex_space() const { return astype<complex<Weight>>(); }

  /// The global shape of an element.
  const Shape& shape() const { return structure_->shape; }
  /// The number of axes of an element.
  int rank() const { return shape().rank(); }
  /// The global number of entries of an element.
  Index size() const { return shape().size(); }
  /// The exponent p of the norm.
  double exponent() const { return structure_->exponent; }

  /// A new tensor with the weight of every entry.
  Tensor<Weight, Exec> weights() const {
    structure_->require_whole("weights");
    return local_weights();
  }

  /// Whether the space is distributed over MPI ranks; see `partitioned`. Otherwise each rank holds
  /// all entries.
  bool is_partitioned() const { return structure_->partition != nullptr; }

  /// The shape of this rank's slab.
  const Shape& local_shape() const { return structure_->held; }

  /// The global index of this rank's first row along the partitioned axis.
  Index global_offset() const {
    return detail::first_row("global_offset", structure_->partition.get());
  }

  /// A new tensor with the weights of this rank's slab.
  Tensor<Weight, Exec> local_weights() const { return structure_->weights(); }

  /// The element that shares this rank's `slab`. Collective.
  element_type from_local(const Tensor<T, Exec>& slab) const {
    detail::together("from_local", structure_->partition.get(), [&] {
      detail::require_same_shape("from_local", local_shape(), slab.shape());
    });
    return {*this, slab};
  }

  /// Whether this is a power space: a product of equal spaces.
  bool is_power() const { return structure_->component != nullptr; }

  /// Whether this is a product space. Power spaces are products too.
  bool is_product() const { return structure_->is_product(); }

  /// The number of components of a product. Throws SpaceError for any other space.
  Index part_count() const {
    structure_->require_product("part_count");
    return structure_->part_count();
  }

  /// The space of one component of a product. Throws SpaceError for any other space.
  TensorSpace part(Index index) const {
    return {std::in_place, structure_->part(detail::resolve_index(part_count(), 0, index))};
  }

  /// The product of some components, with their weights and the same exponent. Throws SpaceError
  /// unless this is a product.
  TensorSpace parts(const Slice& which) const {
    structure_->require_product("parts");
    return {std::in_place,
            structure_->selected(detail::resolve(structure_->index_shape(), which).selection)};
  }

  /// Whether this space is a grid, whose entries lie at nodes; see `uniform_grid`.
  bool is_grid() const { return structure_->grid.has_value(); }

  /// The grid spacing along `axis`. Throws SpaceError unless this is a grid.
  double cell_side(int axis) const { return std::abs(grid_axis("cell_side", axis).spacing); }

  /// The coordinates of the nodes along `axis`. Throws SpaceError unless this is a grid.
  Tensor<Weight, Exec> nodes(int axis) const {
    const detail::GridAxis& line = grid_axis("nodes", axis);
    return detail::ramp<Weight, Exec>("nodes", shape()[axis], {line.first_node, line.spacing});
  }

  /// The coordinates of the nodes along `axis`, shaped to broadcast over the grid:
  /// `U.element(U.coordinate(0) * U.coordinate(1))`. Throws SpaceError unless this is a grid.
  Tensor<const Weight, Exec> coordinate(int axis) const {
    const auto others = ~detail::axis_set("coordinate", axis, rank());
    return nodes(axis).reshape(detail::reduced_shape(shape(), others, keepdims));
  }

  /// A new element whose entries are uninitialized.
  element_type empty() const { return {*this, tenspace::empty<T, Exec>(local_shape())}; }
  /// A new element of 0s.
  element_type zero() const { return {*this, zeros<T, Exec>(local_shape())}; }
  /// A new element of 1s.
  element_type one() const { return {*this, ones<T, Exec>(local_shape())}; }

  /// An element with a copy of `values`, in row-major order.
  element_type element(std::span<const T> values) const {
    return element(tensor<T, Exec>(shape(), values));
  }

  element_type element(std::initializer_list<T> values) const {
    return element(tensor<T, Exec>(shape(), values));
  }

  template <std::same_as<std::complex<real_t<T>>> Standard>
  element_type element(const std::vector<Standard>& values) const {
    return element(tensor<T, Exec>(shape(), values));
  }

  /// An element with these `values`. A `Tensor<T, Exec>` or an element of this space is shared;
  /// anything else is evaluated. A partitioned space takes a plain tensor as the global array, and
  /// copies this rank's slab of it.
  template <Expression X>
  element_type element(const X& values) const {
    if constexpr (std::same_as<X, Tensor<T, Exec>>) {
      if (!is_partitioned()) return {*this, values};
      detail::require_same_shape("element", shape(), values.shape());
    }
    if constexpr (std::same_as<X, element_type>) {
      structure_->require_equal("element", *structure_of(values.space()));
      return values;
    } else {
      const element_type result = empty();
      detail::store("element", values, result);
      return result;
    }
  }

  /// Whether the space of `x` equals this one.
  bool contains(const element_type& x) const { return *this == x.space(); }

  /// Whether the spaces are equal in kind, shape, weights and exponent. Never touches the device.
  bool operator==(const TensorSpace& other) const { return *structure_ == *other.structure_; }

  /// The entry type, kind, shape, weights and exponent, in words.
  friend std::string to_string(const TensorSpace& space) {
    return detail::scalar_name<T>() + ' ' + space.structure_->describe();
  }

  friend std::ostream& operator<<(std::ostream& stream, const TensorSpace& space) {
    return stream << to_string(space);
  }

 private:
  friend const typename Structure::Handle& structure_of(const TensorSpace& space) {
    return space.structure_;
  }

  /// The element that has the entries `values_at(first, positions)`, where `first` plus a position
  /// is the global linear index of an entry.
  template <class F>
  friend element_type by_position(const TensorSpace& space, const F& values_at, Index first = 0) {
    const detail::Partition* const partition = space.structure_->partition.get();
    const detail::Positions all(space.shape());
    if (partition == nullptr) return {space, values_at(first, all)};
    if (detail::has_slabs(*partition))
      return {space, values_at(first, detail::narrowed_to_slab("", all, *partition))};
    const element_type result = space.empty();
    for (Index k = 0; k < space.part_count(); first += space.part(k++).size()) {
      result.part(k).assign(by_position(space.part(k), values_at, first));
    }
    return result;
  }

  const Structure& measured() const {
    static_assert(!std::same_as<T, bool>,
                  "tenspace: a space of bool has no weights and no exponent");
    return *structure_;
  }

  template <Metric::Kind K, class F>
  TensorSpace with_custom(F function) const {
    return {std::in_place, structure_->with_custom(Metric::of<K, T, Exec>(std::move(function)))};
  }

  const detail::GridAxis& grid_axis(const char* call, int axis) const {
    structure_->require_grid(call);
    return (*structure_->grid)[detail::resolve_axis(shape(), axis)];
  }

  typename Structure::Handle structure_;
};

/// `space` to the power `counts`, with the component indices first: `power_space(U, 2)` holds the
/// vector fields on U, and `power_space(U, {3, 4})` has shape (3, 4, ...).
template <class T, class Exec>
TensorSpace<T, Exec> power_space(const TensorSpace<T, Exec>& space, const Shape& counts) {
  auto structure = structure_of(space);
  for (int axis = counts.rank() - 1; axis >= 0; --axis) {
    structure = detail::Structure<detail::weight_t<T>, Exec>::power(structure, counts[axis]);
  }
  return {std::in_place, structure};
}

/// The Cartesian product of any spaces, products too. An element is one buffer with its parts end
/// to end, and its subscripts pick parts. The product of equal spaces is their power space.
template <class T, class Exec>
TensorSpace<T, Exec> product_space(const std::vector<TensorSpace<T, Exec>>& spaces) {
  using Structure = detail::Structure<detail::weight_t<T>, Exec>;
  std::vector<typename Structure::Handle> parts;
  for (const auto& space : spaces) parts.push_back(structure_of(space));
  return {std::in_place, Structure::product(parts)};
}

template <class T, class Exec>
TensorSpace<T, Exec> product_space(std::initializer_list<TensorSpace<T, Exec>> spaces) {
  return product_space(std::vector(spaces));
}

namespace detail {

/// Throws SpaceError, with both spaces in its message, unless they are equal.
template <class T, class Exec>
void require_same_space(const char* call, const TensorSpace<T, Exec>& expected,
                        const TensorSpace<T, Exec>& given) {
  structure_of(expected)->require_equal(call, *structure_of(given));
}

template <class T, class Exec>
const Partition* partition_of(const TensorSpace<T, Exec>& space) {
  return structure_of(space)->partition.get();
}

/// Throws SpaceError if one is partitioned.
template <class... Spaces>
void require_whole_spaces(const char* call, const Spaces&... spaces) {
  (structure_of(spaces)->require_whole(call), ...);
}

}  // namespace detail
}  // namespace tenspace
