#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

struct SobelSlopes {
  template <class T>
  KOKKOS_FUNCTION ts::Vector<T, 2> operator()(const ts::Neighbours<T, 2>& u) const {
    const auto column = [&](int j) { return u(-1, j) + 2 * u(0, j) + u(1, j); };
    const auto row = [&](int i) { return u(i, -1) + 2 * u(i, 0) + u(i, 1); };
    return {{column(1) - column(-1), row(1) - row(-1)}};
  }
};

template <class T, class Exec>
struct Edges {
  ts::Tensor<T, Exec> across;
  ts::Tensor<T, Exec> down;
  ts::Tensor<T, Exec> strength;
};

template <class T, class Exec>
Edges<T, Exec> sobel(const ts::Tensor<T, Exec>& image) {
  const auto [across, down] =
      ts::eval(ts::map(SobelSlopes{}, ts::neighbours<2>(image, ts::Pad::edge)));
  return {across, down, ts::eval(ts::hypot(across, down))};
}

}  // namespace examples
