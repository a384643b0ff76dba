#pragma once

#include <tenspace/array/factories.hpp>

namespace tenspace {
namespace detail {

/// The lowest and the highest of some indices. Without any, the first is above the second.
struct IndexBounds {
  Index lowest = math::largest<Index>;
  Index highest = math::lowest<Index>;
};

/// Throws IndexError unless the indices are in [0, `count`).
void require_indices_below(const char* call, const IndexBounds& bounds, Index count);

/// The minimum and maximum of `indices`. Blocks.
template <class Exec>
IndexBounds bounds_of(const Tensor<const Index, Exec>& indices);

/// An unsigned value that is too large for an Index must not come out as a valid negative one.
struct ToIndex {
  template <Integer I>
  TENSPACE_INLINE Index operator()(I value) const {
    return math::less(Index{math::largest<Index>}, value) ? Index{math::largest<Index>}
                                                          : convert<Index>(value);
  }
};

/// Stream compaction: the row-major positions of the true entries. Blocks for their count.
template <class Exec>
Tensor<Index, Exec> true_positions(const Tensor<const bool, Exec>& mask);

/// NumPy's `unravel_index`: row-major positions as one index array for each axis of `shape`.
template <class Exec>
std::vector<Tensor<Index, Exec>> unravel_positions(const Tensor<Index, Exec>& positions,
                                                   const Shape& shape);

template <Expression X>
auto stored_mask(const char* call, const X& x) {
  return stored(call, astype<bool>(x));
}

}  // namespace detail

/// An immutable copy of an integer array that knows its range. Making one waits for the device, but
/// indexing with one does not, so make it before the loop.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Indices {
 public:
  template <Expression X>
    requires Integer<value_t<X>>
  explicit Indices(const X& values)
      : Indices(std::in_place,
                detail::evaluated<decltype(as_index(values)), Exec>("indices", as_index(values))) {}

  template <detail::HostIndexList List>
  explicit Indices(const List& values) : Indices(std::in_place, upload(values)) {}

  // NOLINTNEXTLINE(google-explicit-constructor): `ts::Indices<> rows{0, 2}`
  Indices(std::initializer_list<Index> values) : Indices(std::in_place, upload(values)) {}

  /// The shape of the index array.
  const Shape& shape() const { return values_.shape(); }
  /// The indices, read-only.
  const Tensor<const Index, Exec>& tensor() const { return values_; }

  /// @cond INTERNAL
  /// Shares `values`, which nothing may write while this lives.
  Indices(std::in_place_t /*no copy*/, const Tensor<const Index, Exec>& values)
      : values_(values), bounds_(detail::bounds_of(values)) {}
  /// @endcond

 private:
  template <Expression X>
  static auto as_index(const X& values) {
    return detail::pointwise("indices", detail::ToIndex{}, values);
  }

  template <class List>
  static Tensor<Index, Exec> upload(const List& values) {
    std::vector<Index> list(std::ranges::size(values));
    std::ranges::transform(values, list.begin(), detail::ToIndex{});
    return tenspace::tensor<Index, Exec>(list.size(), list);
  }

  friend detail::Stored<Index, Exec> to_node(const Indices& x) { return {raw_of(x.values_)}; }
  friend detail::IndexBounds bounds_of(const Indices& x) { return x.bounds_; }

  Tensor<const Index, Exec> values_;
  detail::IndexBounds bounds_;
};

template <Expression X>
Indices(const X&) -> Indices<detail::backend_t<X>>;

namespace detail {

/// `given` as a call that only reads takes it: a tensor of indices is checked, but not copied.
template <class Exec, class Given>
decltype(auto) for_one_call(const Given& given) {
  if constexpr (std::derived_from<Given, Tensor<Index, Exec>> ||
                std::derived_from<Given, Tensor<const Index, Exec>>) {
    return Indices<Exec>(std::in_place, given);
  } else {
    return given;
  }
}

template <class Exec, class Given>
Indices<Exec> indices_for_one_call(const Given& given) {
  return Indices<Exec>(for_one_call<Exec>(given));
}

}  // namespace detail

/// The row-major positions of the entries that are not 0, ascending. Waits for their number.
template <Expression X>
auto flatnonzero(const X& x) {
  return detail::true_positions(detail::stored_mask("flatnonzero", x));
}

/// The indices of the entries that are not 0, as a `std::vector` with one tensor for each axis.
/// Waits for their number.
template <Expression X>
auto nonzero(const X& x) {
  return detail::unravel_positions(flatnonzero(x), x.shape());
}

/// The same as a matrix, with a row of indices for each entry that is not 0.
template <Expression X>
auto argwhere(const X& x) {
  const auto positions = flatnonzero(x);
  const auto rows = empty<Index, detail::backend_t<X>>({positions.size(), x.shape().rank()});
  if (rows.size() == 0) return rows;
  for (int axis = 0; const auto& indices : detail::unravel_positions(positions, x.shape())) {
    rows(whole, axis++).assign(indices);
  }
  return rows;
}

/// The index along each axis of the entry at a row-major `position` in `shape`, as `argmax` gives
/// it. Throws IndexError if there is none.
std::vector<Index> unravel_index(Index position, const Shape& shape);

/// The same for an array of positions, as one tensor for each axis. Waits to check them.
template <Expression X>
auto unravel_index(const X& positions, const Shape& shape) {
  using Exec = detail::backend_t<X>;
  const auto checked = detail::indices_for_one_call<Exec>(positions);
  detail::require_indices_below("unravel_index", bounds_of(checked), shape.size());
  return detail::unravel_positions(checked.tensor().copy(), shape);
}

}  // namespace tenspace
