#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <ranges>
#include <span>
#include <string>

#include <tenspace/core/error.hpp>

namespace tenspace {

/// The type of all extents, strides and indices.
using Index = std::int64_t;

/// The most axes that an array can have.
inline constexpr int max_rank = 8;

/// The memory layout: `c` is row-major (LayoutRight), and `fortran` column-major (LayoutLeft).
enum class Order { c, fortran };

class Shape;

namespace detail {

/// Turns a negative axis into the one it stands for. Throws IndexError.
int resolve_axis(const Shape& shape, int axis);

void require_rank(const char* call, int rank, const Shape& given);

}  // namespace detail

/// The extents of an array, outermost axis first. `Shape{}` has rank 0 and holds one entry.
class Shape {
 public:
  Shape() = default;

  /// Throws ShapeError for a negative extent, more than `max_rank` axes, or a size beyond Index.
  explicit Shape(std::span<const Index> extents);

  template <std::integral... Extents>
  Shape(Extents... extents)  // NOLINT(google-explicit-constructor): `zeros<T>({2, 3})`
      : Shape(std::span<const Index>(
            std::array<Index, sizeof...(Extents)>{static_cast<Index>(extents)...})) {}

  /// The number of axes.
  int rank() const { return static_cast<int>(rank_); }
  /// The number of entries: the product of the extents.
  Index size() const { return size_; }

  /// The extent of `axis`; negative axes count from the last. Throws IndexError.
  Index operator[](int axis) const {
    return extents_[axis >= 0 && axis < rank_ ? axis : detail::resolve_axis(*this, axis)];
  }

  /// An iterator to the first extent.
  const Index* begin() const { return extents_.data(); }
  /// An iterator past the last extent.
  const Index* end() const { return extents_.data() + rank_; }

  /// The extents as an array, to unpack: `auto [rows, columns] = a.shape().extents<2>()`. Throws
  /// ShapeError unless `Rank` is the rank.
  template <int Rank>
  std::array<Index, Rank> extents() const {
    detail::require_rank("extents", Rank, *this);
    std::array<Index, Rank> all{};
    std::copy_n(begin(), Rank, all.begin());
    return all;
  }

  bool operator==(const Shape& other) const {
    bool is_equal = rank_ == other.rank_;
    for (int axis = 0; is_equal && axis < rank_; ++axis)
      is_equal = extents_[axis] == other.extents_[axis];
    return is_equal;
  }

 private:
  std::array<Index, max_rank> extents_{};
  Index size_ = 1;
  Index rank_ = 0;  // padding would make copies overlap, and stall store forwarding
};

/// Prints as NumPy does: `(2, 3)`, `(2,)`, `()`.
std::string to_string(const Shape& shape);
std::ostream& operator<<(std::ostream& stream, const Shape& shape);

namespace detail {

/// The shape that both broadcast to, by NumPy's rule. Throws ShapeError, naming `call`.
Shape broadcast(const char* call, const Shape& a, const Shape& b);

Shape broadcast(const char* call, std::initializer_list<const Shape*> shapes);

/// Throws ShapeError unless `from` broadcasts to exactly `to`.
void require_broadcastable(const char* call, const Shape& from, const Shape& to);

void require_same_shape(const char* call, const Shape& expected, const Shape& given);

Shape concatenate(const Shape& outer, const Shape& inner);

Shape reversed(const Shape& shape);

}  // namespace detail
}  // namespace tenspace

/// @cond SPECIALISATIONS
// A shape's `size()` counts an array's entries, not its own extents.
template <>
inline constexpr bool std::ranges::disable_sized_range<tenspace::Shape> = true;
/// @endcond
