#pragma once

// The views that only rearrange extents and strides.

#include <tenspace/core/axes.hpp>
#include <tenspace/core/detail/raw_tensor.hpp>

namespace tenspace {

/// The argument of `reshape`: a Shape, or extents of which one may be -1 for "the rest".
class NewShape {
 public:
  // NOLINTBEGIN(google-explicit-constructor): `reshape({2, -1})`, `reshape(other.shape())`
  NewShape(const Shape& shape) : extents_(shape.begin(), shape.end()) {}

  template <std::integral... Extents>
  NewShape(Extents... extents) : extents_{static_cast<Index>(extents)...} {}
  // NOLINTEND(google-explicit-constructor)

  explicit NewShape(std::vector<Index> extents) : extents_(std::move(extents)) {}

 private:
  /// The shape that `shape` stands for. Throws ShapeError unless exactly one has the size of `old`.
  friend Shape resolve_shape(const NewShape& shape, const Shape& old);

  std::vector<Index> extents_;
};

namespace detail {

/// An array of `shape` that is never read, for its strides alone.
RawTensor layout_of(const Shape& shape, const Strides& strides);

/// The layout whose offsets are the indices along `axis`.
RawTensor layout_along(const Shape& shape, int axis);

/// A row-major reshape as a view, or nothing if that would need a copy.
std::optional<RawTensor> try_reshape(const RawTensor& array, const Shape& shape);

/// A reshape as a view. Throws ShapeError if that would need a copy.
RawTensor reshape(const RawTensor& array, const Shape& shape, Order order = Order::c);

RawTensor permute(const RawTensor& array, const Axes& axes);
RawTensor move_axis(const RawTensor& array, int from, int to);
RawTensor swap_axes(const RawTensor& array, int first, int second);

/// Drops `axes`, which must have extent 1, or by default all axes of extent 1.
RawTensor squeeze(const RawTensor& array, const std::optional<Axes>& axes);

/// Inserts axes of extent 1, at these places of the result.
RawTensor insert_axes(const RawTensor& array, AxisSet places);
RawTensor expand_dims(const RawTensor& array, int place);

RawTensor flip(const RawTensor& array, const Axes& axes);
RawTensor broadcast_to(const char* call, const RawTensor& array, const Shape& shape);
RawTensor diagonal(const RawTensor& array, Index offset, int first_axis, int second_axis);

/// Entries `start` to `start + count - 1` along `axis`.
RawTensor narrow(const RawTensor& array, int axis, Index start, Index count);

/// `which` along `axis`, by Python's rules.
RawTensor slice_axis(const RawTensor& array, int axis, const Slice& which);

/// `array`, which has `shape` or is a vector along its `axis`, with the rank of `shape`. Throws
/// ShapeError for any other.
RawTensor spread_along(const char* call, const RawTensor& array, const Shape& shape, int axis);

/// The real (0) or the imaginary (1) parts of a complex array.
RawTensor complex_part(const RawTensor& array, int part);

/// Throws ValueError for a broadcast view, in which several entries alias.
void require_writable(const char* call, const RawTensor& array);

}  // namespace detail
}  // namespace tenspace
