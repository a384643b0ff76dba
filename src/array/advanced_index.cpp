#include <tenspace/array/detail/advanced_index.hpp>

#include "core/message.hpp"

namespace tenspace::detail {
namespace {

struct AddOffset {
  AxisOffset offset;

  TENSPACE_INLINE Index operator()(Index sum, Index index) const { return sum + offset(index); }
};

struct OffsetKey {
  AxisOffset offset;

  TENSPACE_INLINE std::uint64_t operator()(Index index) const {
    return static_cast<std::uint64_t>(offset(index));
  }
};

/// The axes of the indexed array that a subscript uses up. An ellipsis takes those left over.
template <class Exec>
int axes_used(const AnySubscript<Exec>& subscript) {
  if (const auto* mask = std::get_if<Tensor<const bool, Exec>>(&subscript)) return mask->rank();
  const auto* basic = std::get_if<Subscript>(&subscript);
  return basic == nullptr || std::holds_alternative<Index>(*basic) ||
                 std::holds_alternative<Slice>(*basic)
             ? 1
             : 0;
}

/// Splits subscripts into a basic-indexing view, and index arrays for some of its axes.
template <class Exec>
class AdvancedIndexBuilder {
 public:
  AdvancedIndexBuilder(const RawTensor& array, const std::vector<AnySubscript<Exec>>& subscripts)
      : array_(array) {
    ellipsis_axes_ = array.shape.rank();
    for (const auto& subscript : subscripts) ellipsis_axes_ -= axes_used(subscript);
    if (ellipsis_axes_ < 0) {
      throw IndexError(message(array.shape.rank() - ellipsis_axes_,
                               " indices are too many for shape ", array.shape));
    }
    for (const auto& subscript : subscripts) {
      std::visit([&](const auto& item) { add(item); }, subscript);
    }
  }

  AdvancedIndex<Exec> picks() const {
    if (arrays_.empty()) throw IndexError("an empty list of index arrays picks nothing");
    const auto [selection, new_axes] = resolve(array_.shape, basic_);
    AdvancedIndex<Exec> result;
    result.base = insert_axes(array_.selected(selection), new_axes);
    combine_indices(result);
    // NumPy's rule: the index axes replace adjacent advanced subscripts, and otherwise come first.
    result.first_axis = groups_ > 1 ? 0 : first_axis_;
    result.are_distinct = has_mask_ && arrays_given_ == 1;

    std::vector<Index> extents;
    std::vector<Index> strides;
    for (int axis = 0; axis < result.base.shape.rank(); ++axis) {
      if (std::ranges::count(arrays_, axis, &Array::axis) > 0) continue;
      extents.push_back(result.base.shape[axis]);
      strides.push_back(result.base.strides[axis]);
    }
    const Shape& own = result.indices.shape();
    extents.insert(extents.begin() + result.first_axis, own.begin(), own.end());
    strides.insert(strides.begin() + result.first_axis, own.rank(), 0);
    result.layout = layout_of(Shape(extents), {});
    std::ranges::copy(strides, result.layout.strides.begin());
    return result;
  }

 private:
  struct Array {
    Tensor<const Index, Exec> indices;
    int axis;  // of the view
  };

  /// As in NumPy, integers count as advanced indices when they are mixed with arrays.
  void note(bool is_array) {
    if (is_array && !follows_array_ && ++groups_ == 1) first_axis_ = view_axis_;
    follows_array_ = is_array;
  }

  void add(const Subscript& subscript) {
    const bool is_integer = std::holds_alternative<Index>(subscript);
    const int axes =
        std::holds_alternative<Ellipsis>(subscript) ? std::exchange(ellipsis_axes_, 0) : 1;
    note(is_integer);
    basic_.push_back(subscript);
    if (!is_integer) view_axis_ += axes;
    if (!std::holds_alternative<NewAxis>(subscript)) axis_ += axes;
  }

  void add(const Indices<Exec>& indices) {
    if (const IndexBounds bounds = bounds_of(indices); bounds.lowest <= bounds.highest) {
      resolve_index(array_.shape, axis_, bounds.lowest);
      resolve_index(array_.shape, axis_, bounds.highest);
    }
    ++arrays_given_;
    add_checked(indices.tensor());
  }

  void add(const Tensor<const bool, Exec>& mask) {
    if (mask.rank() == 0 ||
        !std::equal(mask.shape().begin(), mask.shape().end(), array_.shape.begin() + axis_)) {
      throw IndexError(message("a mask of shape ", mask.shape(), " does not match shape ",
                               array_.shape, " from axis ", axis_, " on"));
    }
    ++arrays_given_;
    has_mask_ = true;
    for (const auto& indices : unravel_positions(true_positions(mask), mask.shape())) {
      add_checked(indices);
    }
  }

  void add_checked(const Tensor<const Index, Exec>& indices) {
    note(true);
    basic_.emplace_back(whole);
    arrays_.push_back({indices, view_axis_++});
    ++axis_;
  }

  /// One array is used as it is, and several become one of offsets.
  void combine_indices(AdvancedIndex<Exec>& picks) const {
    const auto offset_along = [&](int axis) {
      return AxisOffset{picks.base.shape[axis], picks.base.strides[axis]};
    };
    if (arrays_.size() == 1) {
      picks.indices = arrays_[0].indices;
      picks.offset = offset_along(arrays_[0].axis);
      return;
    }
    Shape shape;
    try {
      for (const Array& array : arrays_)
        shape = broadcast("index arrays", shape, array.indices.shape());
    } catch (const ShapeError& error) {
      throw IndexError(error.what());
    }
    const auto offsets = zeros<Index, Exec>(shape);
    for (const auto& [indices, axis] : arrays_) {
      store("index", pointwise("index", AddOffset{offset_along(axis)}, offsets, indices), offsets);
    }
    picks.indices = offsets;
  }

  const RawTensor& array_;
  std::vector<Subscript> basic_;
  std::vector<Array> arrays_;
  int ellipsis_axes_ = 0;
  int axis_ = 0;
  int view_axis_ = 0;
  int first_axis_ = 0;
  int groups_ = 0;
  int arrays_given_ = 0;
  bool follows_array_ = false;
  bool has_mask_ = false;
};

}  // namespace

template <class Exec>
Tensor<const Index, Exec> AdvancedIndex<Exec>::broadcastable_indices() const {
  const std::vector<Index> ones(shape().rank() - first_axis - indices.rank(), 1);
  return indices.reshape(concatenate(indices.shape(), Shape(ones)));
}

template <class Exec>
Shape AdvancedIndex<Exec>::merged_shape() const {
  std::vector<Index> extents(shape().begin(), shape().begin() + first_axis);
  extents.push_back(indices.size());
  extents.insert(extents.end(), shape().begin() + first_axis + indices.rank(), shape().end());
  return Shape(extents);
}

template <class Exec>
KeyedIndices AdvancedIndex<Exec>::sorted() const {
  // Offsets that differ by less than 2^bits differ in their lowest bits, whatever their signs.
  std::uint64_t span = 0;
  for (int axis = 0; axis < base.shape.rank(); ++axis) {
    span += std::abs(base.strides[axis]) * (base.shape[axis] - 1);
  }
  const auto keys = evaluated("index", pointwise("index", OffsetKey{offset}, indices)).reshape(-1);
  return sort_by_key<Exec>({raw_of(keys), raw_of(arange<Index, Exec>(keys.size()))},
                           static_cast<int>(std::bit_width(span)));
}

template <class Exec>
AdvancedIndex<Exec> pick(const RawTensor& array,
                         const std::vector<AnySubscript<Exec>>& subscripts) {
  return AdvancedIndexBuilder<Exec>(array, subscripts).picks();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TENSPACE_INSTANTIATE(Exec)     \
  template struct AdvancedIndex<Exec>; \
  template AdvancedIndex<Exec> pick(const RawTensor&, const std::vector<AnySubscript<Exec>>&);
// NOLINTEND(bugprone-macro-parentheses)
TENSPACE_FOR_EACH_BACKEND(TENSPACE_INSTANTIATE)
#undef TENSPACE_INSTANTIATE

}  // namespace tenspace::detail
