#include <algorithm>
#include <vector>

#include <tenspace/core/shape.hpp>

#include "core/message.hpp"

namespace tenspace {

using detail::joined;
using detail::message;

Shape::Shape(std::span<const Index> extents) : rank_(std::ssize(extents)) {
  const auto refuse = [&](const auto&... why) {
    throw ShapeError(message("the shape (", joined(extents), ") ", why...));
  };
  if (extents.size() > max_rank) refuse("has more than ", max_rank, " axes");
  Index span = 1;  // an empty axis must not hide an overflow in the strides
  for (int axis = 0; const Index extent : extents) {
    if (extent < 0) refuse("has a negative extent");
    if (__builtin_mul_overflow(span, std::max<Index>(extent, 1), &span)) {
      refuse("has more than 2^63 entries");
    }
    extents_[axis++] = extent;
    size_ *= extent;
  }
}

std::string to_string(const Shape& shape) {
  return message('(', joined(shape), shape.rank() == 1 ? ",)" : ")");
}

std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  return stream << to_string(shape);
}

namespace detail {

int resolve_axis(const Shape& shape, int axis) {
  if (axis < -shape.rank() || axis >= shape.rank()) {
    throw IndexError(message("axis ", axis, " is out of range for shape ", shape));
  }
  return axis < 0 ? axis + shape.rank() : axis;
}

Shape broadcast(const char* call, const Shape& a, const Shape& b) {
  if (b.rank() == 0 || a == b) return a;
  if (a.rank() == 0) return b;
  const int rank = std::max(a.rank(), b.rank());
  std::array<Index, max_rank> extents{};
  for (int back = 1; back <= rank; ++back) {
    const Index first = back <= a.rank() ? a[a.rank() - back] : 1;
    const Index second = back <= b.rank() ? b[b.rank() - back] : 1;
    if (first != second && first != 1 && second != 1) {
      throw ShapeError(message(call, ": shapes ", a, " and ", b, " do not broadcast together"));
    }
    extents[rank - back] = first == 1 ? second : first;
  }
  return Shape(std::span<const Index>(extents).first(rank));
}

Shape broadcast(const char* call, std::initializer_list<const Shape*> shapes) {
  const Shape* common = *shapes.begin();
  for (const Shape* shape : shapes) {
    if (common->rank() == 0) common = shape;
    if (shape->rank() == 0 || shape == common || *shape == *common) continue;
    Shape result;
    for (const Shape* each : shapes) result = broadcast(call, result, *each);
    return result;
  }
  return *common;
}

void require_broadcastable(const char* call, const Shape& from, const Shape& to) {
  if (from != to && broadcast(call, to, from) != to) {
    throw ShapeError(message(call, ": values of shape ", from, " do not fit into shape ", to));
  }
}

void require_same_shape(const char* call, const Shape& expected, const Shape& given) {
  if (expected != given) {
    throw ShapeError(message(call, ": expected shape ", expected, ", got ", given));
  }
}

void require_rank(const char* call, int rank, const Shape& given) {
  if (given.rank() != rank)
    throw ShapeError(message(call, ": expected rank ", rank, ", got shape ", given));
}

Shape concatenate(const Shape& outer, const Shape& inner) {
  std::vector<Index> extents(outer.begin(), outer.end());
  extents.insert(extents.end(), inner.begin(), inner.end());
  return Shape(extents);
}

Shape reversed(const Shape& shape) {
  std::array<Index, max_rank> extents{};
  std::reverse_copy(shape.begin(), shape.end(), extents.begin());
  return Shape(std::span<const Index>(extents).first(shape.rank()));
}

}  // namespace detail
}  // namespace tenspace
