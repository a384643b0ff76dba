#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

enum class Activation { identity, relu, logistic };

template <class T, class Exec = ts::Device>
struct Layer {
  ts::Tensor<T, Exec> weights;  ///< (outputs, inputs)
  ts::Tensor<T, Exec> bias;
  Activation activation;

  /// Applies the layer to a batch with one sample in each row.
  ts::Tensor<T, Exec> operator()(const ts::Tensor<T, Exec>& x) const {
    if (weights.rank() != 2 || bias.shape() != ts::Shape(weights.shape()[0]))
      throw ts::ShapeError("a layer needs a matrix, and one bias for each of its rows");
    const auto y = ts::matmul(x, weights.transpose());
    if (activation == Activation::identity) y += bias;
    if (activation == Activation::relu) y.assign(ts::maximum(y + bias, 0));
    if (activation == Activation::logistic) y.assign(1 / (1 + ts::exp(-(y + bias))));
    return y;
  }
};

template <class T, class Exec>
ts::Tensor<T, Exec> class_probabilities(const std::vector<Layer<T, Exec>>& layers,
                                        ts::Tensor<T, Exec> x) {
  for (const auto& layer : layers) x = layer(x);
  return ts::softmax(x, -1);
}

}  // namespace examples
