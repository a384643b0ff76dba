#include "operators/conjugate_gradients.hpp"

#include <cmath>

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Program;
using fusion::Trace;

constexpr const char* cg_call = "conjugate gradients";

/// A predicted ‖r‖² below this fraction of the present one has lost half its digits to
/// cancellation.
constexpr double cancellation_ratio = 1e-8;

/// Below this fraction the predicted ‖r‖² is only rounding error, and a direction built with that
/// beta might cancel the residual.
constexpr double noise_ratio = 1e-13;

bool is_local(const OperatorNode& op) {
  Trace trace;
  op.forward(trace.input(*op.domain));
  return trace.finish().calls.empty();
}

}  // namespace

void set_residual(const ErasedElement& out, const OperatorNode& op, const ErasedElement& x,
                  const ErasedElement& b) {
  out.assign(b);
  op.apply(-1, x.values, 1, out.values);
}

ConjugateGradients::ConjugateGradients(OperatorHandle op, ErasedElement b)
    : op_(std::move(op)),
      b_(std::move(b)),
      is_fused_(b_.space->has_inner_product && is_local(*op_)),
      sums_(sums_program()),
      update_(update_program()) {}

Program ConjugateGradients::sums_program() const {
  return {cg_call, [&](Trace& trace) {
            const ErasedSpace& space = *b_.space;
            const fusion::Number scale = trace.variable();
            const Field r = trace.input(space);
            const Field p = trace.input(space);
            const Field Ap = op_->forward(p);
            if (!is_fused_) trace.output(space, Ap);
            if (!space.has_inner_product) return;
            if (space.weight_factors.empty()) return trace.totals(scale * r, scale * p, scale * Ap);
            const Field held_Ap = held(Ap);
            for (const auto& [a, b] :
                 {std::pair(r, r), {r, held_Ap}, {p, held_Ap}, {held_Ap, held_Ap}}) {
              trace.total(times_weights(space, scale * a), scale * b);
            }
          }};
}

Program ConjugateGradients::update_program() const {
  return {cg_call, [&](Trace& trace) {
            const ErasedSpace& space = *b_.space;
            const fusion::Number alpha = trace.variable();
            const fusion::Number beta = trace.variable();
            const Field x = trace.input(space);
            const Field r = trace.input(space);
            const Field p = trace.input(space);
            const Field Ap = is_fused_ ? held(op_->forward(p)) : trace.input(space);
            const Field next_r = held(r - alpha * Ap);
            trace.output(space, x + alpha * p);
            trace.output(space, next_r);
            trace.output(space, next_r + beta * p);
          }};
}

auto ConjugateGradients::start(const ErasedElement& x) const -> State {
  State state{x, ErasedElement::empty(x.space), ErasedElement::empty(x.space),
              ErasedElement::empty(x.space)};
  restart(state);
  return state;
}

void ConjugateGradients::restart(State& state) const {
  set_residual(state.residual, *op_, state.x, b_);
  state.residual_norm = state.residual.norm();
  state.direction.assign(state.residual);
  state.pp_over_rr = 1;
}

bool ConjugateGradients::advance(State& state, double breakdown_tolerance) const {
  const auto& [x, r, p, workspace, residual_norm, curvature, pp_over_rr, largest] = state;
  const ErasedSpace& space = *b_.space;

  // Scaling by a power of two keeps the squares of doubles in range. Those of floats are summed as
  // doubles.
  const bool needs_scaling = space.has_inner_product && space.epsilon() == math::epsilon<double> &&
                             std::isnormal(residual_norm);
  const double scale =
      needs_scaling ? std::ldexp(1, -std::ilogb(residual_norm / std::sqrt(space.weight))) : 1;
  auto sums = sums_.run(std::array{r.values, p.values}, {&workspace.values, is_fused_ ? 0U : 1U},
                        {&scale, 1});
  if (!space.has_inner_product)
    sums = {r.dot(r), r.dot(workspace), p.dot(workspace), workspace.dot(workspace)};
  const auto [rr, rAp, pAp, ApAp] = sums;
  state.curvature = pAp;
  const double rayleigh_quotient = std::abs(pAp) / rr / pp_over_rr;
  if (pAp == 0 || rayleigh_quotient < breakdown_tolerance * largest) return false;
  state.largest = std::max(largest, rayleigh_quotient);

  const double alpha = rr / pAp;
  const double next_rr = math::maximum(rr - alpha * (2 * rAp - alpha * ApAp), 0.0);
  const double beta = next_rr > noise_ratio * rr ? next_rr / rr : 0;
  state.pp_over_rr = 1 + beta * pp_over_rr;
  update_.run(std::array{x.values, r.values, p.values, workspace.values},
              std::array{x.values, r.values, is_fused_ ? workspace.values : p.values},
              std::array{alpha, beta});
  if (is_fused_) std::swap(state.direction, state.workspace);
  const double weight = space.has_inner_product ? space.weight : 1;
  state.residual_norm =
      next_rr > cancellation_ratio * rr ? std::sqrt(weight) * std::sqrt(next_rr) / scale : r.norm();
  return true;
}

ErasedElement solve_positive_definite(const char* call, const OperatorHandle& op,
                                      const ErasedElement& b) {
  const ConjugateGradients method(op, b);
  auto state = method.start(ErasedElement::zero(b.space));
  const double tolerance = b.space->epsilon() * state.residual_norm;
  for (Index left = 100 + 10 * b.space->shape.size(); state.residual_norm > tolerance; --left) {
    if (left == 0 || !method.advance(state) || state.curvature < 0) {
      throw LinAlgError(std::string(call) +
                        ": the operator is not positive, or too close to singular");
    }
  }
  if (!std::isfinite(state.residual_norm))
    state.x.lincomb(math::not_a_number<double>, state.x, 0, state.x);
  return state.x;
}

}  // namespace tenspace::detail
