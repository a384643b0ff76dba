#pragma once

// The steps of PDHG, in three forms with the same result up to rounding. A step is a primal update
// and the dual update that follows it:
//
//   x⁺ = prox of τf at x - τ L′(x)* y
//   y⁺ = prox of σg* at y + σ L (x⁺ + θ (x⁺ - x))

#include <tenspace/array/halos.hpp>
#include <tenspace/functionals/functional.hpp>
#include <tenspace/kernel/stepped_tiles.hpp>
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

  template <class P, class X, class Y, class Data>
  TENSPACE_INLINE auto primal(const P& p, const X& x, const Y& y, const Data& f_data) const {
    return prox_f(x(p) - weighted_tau * matrix.conj_transpose(p, y), f_data(p));
  }

  template <class T>
  TENSPACE_INLINE T extrapolated(const T& next, const T& x) const {
    return next + theta * (next - x);
  }

  template <class P, class X, class Y, class Data>
  TENSPACE_INLINE auto dual(const P& p, const X& ahead, const Y& y, const Data& g_data) const {
    return prox_g_conjugate(y(p) + sigma * matrix.forward(p, ahead), g_data(p));
  }

  template <class P, class X, class Y, class FData, class GData>
  TENSPACE_INLINE auto operator()(const P& p, const X& x, const Y& y, const FData& f_data,
                                  const GData& g_data) const {
    const auto ahead = [&](const P& q)
                           TENSPACE_FLAT { return extrapolated(primal(q, x, y, f_data), x(q)); };
    const auto next_y = dual(p, ahead, y, g_data);
    return prepend(primal(p, x, y, f_data), next_y);
  }
};

/// The first `count` of these steps on a tile, whose values are Tuples of x, y and the data.
template <class Step>
struct PdhgOnTile {
  static constexpr int planes = 3;

  Vector<Step, gpu::steps_per_tile> steps;
  int count;

  template <class Tile, class Start>
  TENSPACE_INLINE auto operator()(const Tile& tile, const Start& start) const {
    auto x = tile.each([&](const auto& p) TENSPACE_FLAT { return member<0>(start(p)); });
    auto y = tile.each([&](const auto& p) TENSPACE_FLAT { return member<1>(start(p)); });
    const auto f_data = [&](const auto& p) TENSPACE_FLAT { return member<2>(start(p)); };
    const auto g_data = [&](const auto& p) TENSPACE_FLAT { return member<3>(start(p)); };
    TENSPACE_DO_NOT_UNROLL
    for (int k = 0; k < count; ++k) {
      const Step& step = steps[k];
      const auto all_y = tile.share(y, 1);
      const auto next =
          tile.each([&](const auto& p) TENSPACE_FLAT { return step.primal(p, x, all_y, f_data); });
      const auto ahead = tile.share(
          tile.each([&](const auto& p) TENSPACE_FLAT { return step.extrapolated(next(p), x(p)); }),
          0);
      y = tile.each([&](const auto& p) TENSPACE_FLAT { return step.dual(p, ahead, y, g_data); });
      x = next;
    }
    return tile.each([&](const auto& p) TENSPACE_FLAT { return prepend(x(p), y(p)); });
  }
};

/// The kernels of a problem whose three pieces are local.
template <class F, class G, experimental::LocalMatrix Matrix>
struct FusedPdhg {
  using T = typename F::space_type::value_type;
  using Exec = typename F::space_type::execution_space;
  using Real = real_t<T>;
  static constexpr int components = Matrix::components;

  /// Only of the gradient is it known that a step needs no more than the next points.
  static constexpr bool is_gradient = std::same_as<Matrix, LocalGradient<Real, Matrix::grid_rank>>;

  static constexpr bool has_tiles = !is_host<Exec> && is_gradient && Matrix::grid_rank == 2;

  const F& f;
  const G& g_conjugate;
  Matrix matrix;
  double factor;  ///< turns M^H into the adjoint

  auto primal(const PdhgSteps& steps) const {
    return definition_of(f).template local<0>(steps.tau);
  }

  auto dual(const PdhgSteps& steps) const {
    return definition_of(g_conjugate).template local<components>(steps.sigma);
  }

  template <class Primal, class Dual>
  PdhgStencil<Matrix, Primal, Dual, Real> rule(const PdhgSteps& steps, const Primal& prox_f,
                                               const Dual& prox_g_conjugate) const {
    return {matrix,
            prox_f,
            prox_g_conjugate,
            static_cast<Real>(factor * steps.tau),
            static_cast<Real>(steps.theta),
            static_cast<Real>(steps.sigma)};
  }

  template <class State>
  void step(const PdhgSteps& steps, const State& from, const State& to) const {
    const auto of_f = primal(steps);
    const auto of_g = dual(steps);
    const auto next = experimental::stencil<Matrix::grid_rank, 2 * Matrix::reach>(
        rule(steps, of_f.rule, of_g.rule), from.x.local(), point_values<components>(from.y.local()),
        of_f.data, of_g.data);
    bool wraps = false;
    if constexpr (is_gradient) wraps = matrix.wraps();
    Halos<Exec>("pdhg", partition_of(from.x), wraps)
        .template assign_components<components>(next, to.y.local(), to.x.local());
  }

  /// Takes the first `count` steps in one pass and returns true, if the grid suits tiles.
  template <class State>
  bool step_on_tiles(const Vector<PdhgSteps, gpu::steps_per_tile>& steps, int count,
                     const State& from, const State& to) const {
    const auto rules = [&]<int... K>(std::integer_sequence<int, K...>) {
      return MakeVector{}(rule(steps[K], primal(steps[K]).rule, dual(steps[K]).rule)...);
    }(std::make_integer_sequence<int, gpu::steps_per_tile>{});
    const auto start = zip("pdhg", from.x.local(), point_values<components>(from.y.local()),
                           primal(steps[0]).data, dual(steps[0]).data);
    const std::array next{raw_of(to.x.local()), raw_of(to.y.local()(0)), raw_of(to.y.local()(1))};
    return launch_stepped_tiles<Exec>("pdhg", start,
                                      PdhgOnTile<std::decay_t<decltype(rules[0])>>{rules, count},
                                      Outputs<T, T, T>{{&next[0], &next[1], &next[2]}});
  }
};

/// Calls `visitor(FusedPdhg)` and returns true, if there is one.
template <class F, class G, class L, class Visitor>
bool visit_fused_pdhg([[maybe_unused]] const F& f, [[maybe_unused]] const G& g_conjugate,
                      [[maybe_unused]] const L& op, [[maybe_unused]] const Visitor& visitor) {
  using experimental::Locality;
  bool is_fused = false;
  if constexpr (experimental::locality<F> == Locality::entrywise &&
                experimental::locality<G> != Locality::none) {
    const auto factor = adjoint_factor(op.domain(), op.range());
    if (!factor || !experimental::is_local(definition_of(g_conjugate))) return false;
    experimental::visit_local(op, [&]<class Matrix>(const Matrix& matrix) {
      using Fused = FusedPdhg<F, G, Matrix>;
      is_fused = Fused::is_gradient || partition_of(op.domain()) == nullptr;
      if (is_fused) visitor(Fused{f, g_conjugate, matrix, *factor});
    });
  }
  return is_fused;
}

}  // namespace tenspace::detail
