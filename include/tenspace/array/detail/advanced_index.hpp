#pragma once

// Advanced indexing: turns index arrays and boolean masks into offsets, for any entry type.

#include <tenspace/array/indexing/indices.hpp>
#include <tenspace/kernel/detail/sort.hpp>

namespace tenspace::detail {

/// Maps an index along an axis, which may be negative, to the offset of its entry.
struct AxisOffset {
  Index extent = 0;
  Index stride = 1;

  TENSPACE_INLINE Index operator()(Index index) const {
    return (index < 0 ? index + extent : index) * stride;
  }
};

/// A resolved advanced index. The entry at point p is `offset(indices[p]) + layout[p]` entries from
/// the first of `base`.
template <class Exec>
struct AdvancedIndex {
  RawTensor base;
  Tensor<const Index, Exec> indices;  ///< in the index arrays' broadcast shape
  AxisOffset offset;
  RawTensor layout;    ///< of the result's shape, with stride 0 along the index axes
  int first_axis = 0;  ///< the first index axis of the result
  bool are_distinct = false;

  const Shape& shape() const { return layout.shape; }

  /// `indices`, reshaped to broadcast against the result.
  Tensor<const Index, Exec> broadcastable_indices() const;

  /// The shape of the result, with the index axes merged into one.
  Shape merged_shape() const;

  /// Each index's key and position, stably sorted by key. Duplicate indices have equal keys.
  KeyedIndices sorted() const;
};

template <class Exec>
using AnySubscript = std::variant<Subscript, Indices<Exec>, Tensor<const bool, Exec>>;

template <class Exec, class S>
AnySubscript<Exec> to_any_subscript(const S& subscript) {
  if constexpr (BasicSubscript<S>) {
    return to_subscript(subscript);
  } else if constexpr (requires { requires std::same_as<value_t<S>, bool>; }) {
    static_assert(std::same_as<backend_t<S>, Exec>,
                  "tenspace: these operands live on different backends; move one with to<Exec>()");
    return stored("index", subscript);
  } else {
    return Indices<Exec>(subscript);
  }
}

template <class Exec, class... S>
std::vector<AnySubscript<Exec>> list_subscripts(const S&... subscripts) {
  std::vector<AnySubscript<Exec>> list;
  const auto add = [&]<class Given>(const Given& given) {
    if constexpr (ArraySubscripts<Given>) {
      for (const auto& array : given) list.push_back(to_any_subscript<Exec>(array));
    } else {
      list.push_back(to_any_subscript<Exec>(given));
    }
  };
  (add(subscripts), ...);
  return list;
}

/// Resolves `subscripts` by NumPy's advanced indexing rules. Throws IndexError.
template <class Exec>
AdvancedIndex<Exec> pick(const RawTensor& array, const std::vector<AnySubscript<Exec>>& subscripts);

/// Resolves `indices` along one axis, as `take` does.
template <class Exec>
AdvancedIndex<Exec> pick_along(const RawTensor& array, int axis,
                               const AnySubscript<Exec>& indices) {
  std::vector<AnySubscript<Exec>> subscripts(resolve_axis(array.shape, axis), Subscript(whole));
  subscripts.push_back(indices);
  return pick(array, subscripts);
}

}  // namespace tenspace::detail
