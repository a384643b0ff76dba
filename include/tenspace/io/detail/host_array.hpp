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
HostArray<value_t<X>> to_host(const char* call, const X& x) {
  return {x.shape(), stored(call, x).to_vector()};
}

}  // namespace tenspace::detail
