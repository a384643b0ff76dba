#pragma once

// One step of PDHG, in two forms with the same result up to rounding. A step is a primal update
// and the dual update that follows it:
//
//   x⁺ = prox of τf at x - τ L′(x)* y
//   y⁺ = prox of σg* at y + σ L (x⁺ + θ (x⁺ - x))

#include <tenspace/array/halos.hpp>
#include <tenspace/functionals/functional.hpp>
#include <tenspace/operators/any_operator.hpp>
#include <tenspace/operators/local.hpp>
#include <tenspace/operators/local_gradient.hpp>

namespace tenspace::detail {

struct PdhgSteps {
  double tau;
  double theta;
  double sigma;
};

template <class X, class Y>
struct PrimalDual {
  X x;
  Y y;
};

/// With whole-array calls, for any operator and functionals.
template <class F, class G, class L, class State>
void composed_pdhg_step(const F& f, const G& g_conjugate, const L& op, const PdhgSteps& steps,
                        const State& from, const State& to) {
  to.x.assign(from.x);
  op.derivative(from.x).adjoint().apply(-steps.tau, from.y, 1, to.x);
  f.prox(steps.tau, to.x, to.x);
  const auto extrapolated = to.x.space().empty();
  lincomb(1 + steps.theta, to.x, -steps.theta, from.x, extrapolated);
  to.y.assign(from.y);
  op.apply(steps.sigma, extrapolated, 1, to.y);
  g_conjugate.prox(steps.sigma, to.y, to.y);
}

/// The whole step at one point. It recomputes the primal update at the neighbours instead of
/// storing it, so each array crosses the memory bus once.
template <experimental::LocalMatrix Matrix, class PrimalProx, class DualProx, class Real>
struct PdhgStencil {
  Matrix matrix;
  PrimalProx prox_f;
  DualProx prox_g_conjugate;
  Real weighted_tau;  // includes the factor that turns M^H into the adjoint
  Real theta;
  Real sigma;

  template <class P, class X, class Y, class FData, class GData>
  TENSPACE_INLINE auto operator()(const P& p, const X& x, const Y& y, const FData& f_data,
                                  const GData& g_data) const {
    const auto primal = [&](const P& q) TENSPACE_FLAT {
      return prox_f(x(q) - weighted_tau * matrix.conj_transpose(q, y), f_data(q));
    };
    const auto extrapolated = [&](const P& q) TENSPACE_FLAT {
      const auto next = primal(q);
      return next + theta * (next - x(q));
    };
    const auto dual = prox_g_conjugate(y(p) + sigma * matrix.forward(p, extrapolated), g_data(p));
    return prepend(primal(p), dual);
  }
};

/// Runs the step as one kernel and returns true, if all three pieces are local.
template <class F, class G, class L, class State>
bool fused_pdhg_step([[maybe_unused]] const F& f, [[maybe_unused]] const G& g_conjugate,
                     [[maybe_unused]] const L& op, [[maybe_unused]] const PdhgSteps& steps,
                     [[maybe_unused]] const State& from, [[maybe_unused]] const State& to) {
  using experimental::Locality;
  if constexpr (experimental::locality<F> == Locality::entrywise &&
                experimental::locality<G> != Locality::none) {
    const auto factor = adjoint_factor(op.domain(), op.range());
    if (!factor || !experimental::is_local(definition_of(g_conjugate))) return false;
    bool has_run = false;
    experimental::visit_local(op, [&]<class Matrix>(const Matrix& matrix) {
      using Real = typename F::real_type;
      // Only of the gradient is it known that a step needs no more than the next rows.
      const Partition* const partition = partition_of(from.x);
      bool wraps = false;
      if constexpr (std::same_as<Matrix, LocalGradient<Real, Matrix::grid_rank>>) {
        wraps = matrix.wraps();
      } else if (partition != nullptr) {
        return;
      }
      constexpr int components = Matrix::components;
      const auto primal = definition_of(f).template local<0>(steps.tau);
      const auto dual = definition_of(g_conjugate).template local<components>(steps.sigma);
      const PdhgStencil<Matrix, decltype(primal.rule), decltype(dual.rule), Real> step{
          matrix,
          primal.rule,
          dual.rule,
          static_cast<Real>(*factor * steps.tau),
          static_cast<Real>(steps.theta),
          static_cast<Real>(steps.sigma)};
      const auto next = experimental::stencil<Matrix::grid_rank, 2 * Matrix::reach>(
          step, from.x.local(), point_values<components>(from.y.local()), primal.data, dual.data);
      Halos<backend_t<decltype(from.x)>>("pdhg", partition, wraps)
          .template assign_components<components>(next, to.y.local(), to.x.local());
      has_run = true;
    });
    return has_run;
  } else {
    return false;
  }
}

}  // namespace tenspace::detail
