#pragma once

#include <tenspace/tenspace.hpp>

namespace examples {

namespace ts = tenspace;

struct Regularisation {
  double weight;
  ts::Index iterations;
  ts::Pad pad = ts::Pad::symmetric;
};

/// Improves `x` towards the minimum of ½ ‖A x - data‖² + weight ∫ |∇x| + constraint(x).
template <class T, class Exec>
void fit_with_total_variation(const ts::Element<T, Exec>& x, const ts::AnyOperator<T, Exec>& A,
                              const ts::Element<T, Exec>& data,
                              const ts::AnyFunctional<T, Exec>& constraint,
                              const Regularisation& options) {
  if (!(options.weight > 0)) throw ts::ValueError("the weight must be positive");
  const auto G = ts::gradient(x.space(), {.pad = options.pad});
  if (!(ts::operator_norm(A, {.max_applications = 2}) > 0) || x.size() < 2)
    throw ts::ValueError("nothing was measured, or there is only one pixel");
  const auto misfit = 0.5 * ts::l2_squared(A.range()).translated(data);
  const auto variation = options.weight * ts::group_l1(G.range());
  const auto report = ts::pdhg(x, constraint, {{misfit, A}, {variation, G}},
                               {.max_iterations = options.iterations}, ts::ProgressBar());
  if (report.stop_reason == ts::StopReason::not_finite)
    throw ts::ValueError("the data are not finite");
}

}  // namespace examples
