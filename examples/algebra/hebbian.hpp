#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// Strengthens each connection that exists by the activities at its two ends.
template <class T, class Exec>
void hebbian_update(const ts::CsrMatrix<T, Exec>& W, double rate, const ts::Tensor<T, Exec>& pre,
                    const ts::Tensor<T, Exec>& post) {
  W.values() += rate * W.at_rows(post) * W.at_columns(pre);
}

/// Divides each row by its sum, unless that is 0, and returns the sums.
template <class T, class Exec>
ts::Tensor<T, Exec> normalise_rows(const ts::CsrMatrix<T, Exec>& W) {
  const auto sums = ts::matmul(W, ts::ones<T, Exec>(W.shape()[1]));
  W.values() /= W.at_rows(ts::where(sums == 0, 1, sums));
  return sums;
}

}  // namespace examples
