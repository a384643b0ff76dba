#pragma once

#include <vector>

#include <tenspace/array/factories.hpp>

namespace tenspace::detail {

/// Row-major values on their way to or from a file.
template <class T>
struct HostArray {
  Shape shape;
  std::vector<T> values;
};

template <Expression X>
HostArray<value_t<X>> to_host(const X& x) {
  if constexpr (requires { x.to_vector(); }) {
    return {x.shape(), x.to_vector()};
  } else {
    return to_host(eval(x));
  }
}

}  // namespace tenspace::detail
