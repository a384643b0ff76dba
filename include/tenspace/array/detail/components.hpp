#pragma once

// A tensor whose first axis lists the components of a vector field, read one Vector
// for each point.

#include <tenspace/array/tensor.hpp>

namespace tenspace::detail {

struct MakeVector {
  template <class T, class... Rest>
  TENSPACE_INLINE Vector<T, 1 + sizeof...(Rest)> operator()(const T& first,
                                                            const Rest&... rest) const {
    return {{first, rest...}};
  }
};

/// `f(field(0), ..., field(N - 1))`.
template <int N, class Field, class F>
auto with_components(const Field& field, const F& f) {
  return [&]<int... K>(std::integer_sequence<int, K...>) {
    return f(field(K)...);
  }(std::make_integer_sequence<int, N>{});
}

/// The expression whose values are Vectors of `N` components, or for `N` = 0 the plain entries.
template <int N, class T, class Exec>
auto point_values(const Tensor<T, Exec>& field) {
  if constexpr (N == 0) {
    return node_of(field);
  } else {
    return with_components<N>(field, [](const auto&... parts) {
      return pointwise("components", MakeVector{}, parts...);
    });
  }
}

}  // namespace tenspace::detail
