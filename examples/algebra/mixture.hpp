#pragma once

#include <numbers>

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// Gaussians with diagonal covariances.
template <class T, class Exec = ts::Device>
struct Mixture {
  ts::Tensor<T, Exec> weights;    ///< (components)
  ts::Tensor<T, Exec> means;      ///< (components, d)
  ts::Tensor<T, Exec> variances;  ///< (components, d)

  /// The log-likelihood of each of the points (n, d). It stays finite far from every mean.
  ts::Tensor<T, Exec> log_likelihoods(const ts::Tensor<T, Exec>& points) const {
    const auto log_scales = ts::sum(ts::log(2 * std::numbers::pi * variances), 1);
    const auto distances =
        ts::sum(ts::square(points(ts::whole, ts::newaxis) - means) / variances, 2);
    return ts::logsumexp(ts::log(weights) - (distances + log_scales) / 2, 1);
  }
};

}  // namespace examples
