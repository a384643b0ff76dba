#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// The (row, column) of neighbour k, clockwise from the north-west.
KOKKOS_INLINE_FUNCTION ts::Vector<int, 2> compass(int k) {
  return {{k < 3 ? -1 : k % 4 == 3 ? 0 : 1, k % 4 == 1 ? 0 : k > 1 && k < 5 ? 1 : -1}};
}

/// Replaces `x` by `step(x)` until that changes nothing.
template <class Array, class Step>
void repeat_until_still(Array& x, const Step& step) {
  for (Array next = step(x); !ts::array_equal(next, x); next = step(x)) x = next;
}

/// Labels each pixel with the first row-major position of the minimum that it drains into.
template <class T, class Exec>
ts::Tensor<ts::Index, Exec> watershed(const ts::Tensor<T, Exec>& relief) {
  using Pointers = ts::Tensor<ts::Index, Exec>;
  const ts::Index width = relief.shape()[1];
  const auto positions = ts::arange<ts::Index, Exec>(relief.size()).reshape(relief.shape());
  const auto heights =
      ts::neighbours<2>(relief, ts::Pad::constant, std::numeric_limits<T>::infinity());

  const auto downhill = KOKKOS_LAMBDA(const ts::Neighbours<T, 2>& u, ts::Index here) {
    ts::Index pointer = -1;
    T lowest = u(0, 0);
    for (int k = 0; k < 8; ++k) {
      const auto to = compass(k);
      if (u(to[0], to[1]) < lowest) {
        lowest = u(to[0], to[1]);
        pointer = here + to[0] * width + to[1];
      }
    }
    return pointer;
  };
  const auto off_plateau = KOKKOS_LAMBDA(
      const ts::Neighbours<T, 2>& u, const ts::Neighbours<ts::Index, 2>& pointers, ts::Index here) {
    for (int k = 0; k < 8 && pointers(0, 0) < 0; ++k) {
      const auto to = compass(k);
      if (u(to[0], to[1]) == u(0, 0) && pointers(to[0], to[1]) >= 0)
        return here + to[0] * width + to[1];
    }
    return pointers(0, 0);
  };

  Pointers pointers = ts::eval(ts::map(downhill, heights, positions));
  repeat_until_still(pointers, [&](const Pointers& p) {
    return ts::eval(
        ts::map(off_plateau, heights, ts::neighbours<2>(p, ts::Pad::constant, -1), positions));
  });
  const auto minima = ts::connected_components(pointers < 0, ts::Connectivity::corners);
  pointers.assign(ts::maximum(pointers, minima));
  repeat_until_still(pointers,
                     [](const Pointers& p) { return ts::take(p, p); });  // pointer jumping
  return pointers;
}

}  // namespace examples
