#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

/// [1 | p | K] for points p (m, d), where K holds minus their distances from the knots (n, d).
/// Times a spline's parameters, it gives the spline's values there.
template <class T, class Exec>
ts::Tensor<T, Exec> spline_basis(const ts::Tensor<T, Exec>& places,
                                 const ts::Tensor<T, Exec>& knots) {
  const auto K = -ts::sqrt(ts::sum(ts::square(places(ts::whole, ts::newaxis) - knots), 2));
  return ts::concatenate({ts::ones<T, Exec>({places.shape()[0], 1}), places, ts::eval(K)}, 1);
}

/// For each bending cost, the affine map from targets to the parameters of the spline that fits
/// them.
template <class T, class Exec>
class SplineFits {
 public:
  /// `stiffness` (d) penalises a linear part that differs from the identity.
  SplineFits(const ts::Tensor<T, Exec>& knots, const ts::Tensor<T, Exec>& stiffness,
             const ts::Tensor<T, Exec>& bending_costs) {
    const ts::Index n = knots.shape()[0];
    const ts::Index d = knots.shape()[1];
    if (n <= d) throw ts::ShapeError("a spline needs more knots than dimensions");
    const auto affine = ts::slice(0, 1 + d);
    const auto linear = ts::slice(1, 1 + d);
    const auto kernel = ts::slice(1 + d, {});
    const auto Q = spline_basis(knots, knots);

    // The parameters whose kernel weights are orthogonal to every affine function.
    const auto N = ts::zeros<T, Exec>({1 + d + n, n});
    N(affine, affine).assign(ts::eye<T, Exec>(1 + d));
    N(kernel, kernel).assign(ts::qr(Q(ts::whole, affine), {.complete = true}).q(ts::whole, kernel));

    const auto F = ts::zeros<T, Exec>({1 + d + n, d});
    ts::diagonal(F(linear)).assign(stiffness);
    const auto H = ts::tile(ts::matmul(Q.transpose(), Q), {bending_costs.size(), 1, 1});
    H(ts::whole, ts::whole, linear) += F;
    H(ts::whole, kernel, kernel) +=
        bending_costs(ts::whole, ts::newaxis, ts::newaxis) * Q(ts::whole, kernel);

    const auto Z =
        ts::matmul(N, ts::solve(ts::matmul(N.transpose(), ts::matmul(H, N)), N.transpose()));
    gain_ = ts::matmul(Z, Q.transpose());
    offset_ = ts::matmul(Z, F);
  }

  /// (costs, 1 + d + n, d), from targets (n, d): the offset, the linear part, the kernel weights.
  ts::Tensor<T, Exec> parameters(const ts::Tensor<T, Exec>& targets) const {
    return ts::eval(ts::matmul(gain_, targets) + offset_);
  }

 private:
  ts::Tensor<T, Exec> gain_;
  ts::Tensor<T, Exec> offset_;
};

}  // namespace examples
