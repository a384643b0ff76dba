#pragma once

#include <numeric>

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

inline void require_trailing(const ts::Shape& batch, const ts::Shape& filter) {
  if (filter.rank() > batch.rank() ||
      !std::equal(filter.begin(), filter.end(), batch.end() - filter.rank())) {
    throw ts::ShapeError("the shape " + to_string(batch) + " does not end with " +
                         to_string(filter));
  }
}

/// `out = batch * filter`, for a real or complex filter that matches the trailing axes. `out` may
/// be `batch`.
template <class T, class F, class Exec>
void filter_batch(const ts::Tensor<T, Exec>& batch, const ts::Tensor<F, Exec>& filter,
                  const ts::Tensor<T, Exec>& out) {
  require_trailing(batch.shape(), filter.shape());
  out.assign(batch * filter);
}

template <class T, class F, class Exec>
struct FilterGradients {
  ts::Tensor<T, Exec> batch;
  ts::Tensor<F, Exec> filter;
};

/// The backward pass: the gradients of a loss with respect to both factors of the product.
template <class T, class F, class Exec>
FilterGradients<T, F, Exec> filter_gradients(const ts::Tensor<T, Exec>& batch,
                                             const ts::Tensor<F, Exec>& filter,
                                             const ts::Tensor<T, Exec>& incoming) {
  require_trailing(batch.shape(), filter.shape());
  std::vector<int> batch_axes(batch.rank() - filter.rank());
  std::iota(batch_axes.begin(), batch_axes.end(), 0);
  const auto by_batch = ts::eval(incoming * ts::conj(filter));
  const auto by_filter = ts::sum(incoming * ts::conj(batch), ts::Axes(batch_axes));
  if constexpr (ts::is_complex<F>) {
    return {by_batch, by_filter};
  } else {
    return {by_batch, by_filter.real()};
  }
}

}  // namespace examples
