#include "operators/conjugate_gradients.hpp"

#include <cmath>

namespace tenspace::detail {
namespace {

using fusion::Field;
using fusion::Program;
using fusion::Trace;

constexpr const char* cg_call = "conjugate gradients";

/// A predicted ‖r‖² that has fallen further than this has lost half its digits.
constexpr double trusted_fall = 1e-8;

/// Below this it is rounding alone, and a direction that took it in might cancel the residual.
constexpr double complete_fall = 1e-13;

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
            const fusion::Number unit = trace.variable();
            const Field r = trace.input(space);
            const Field p = trace.input(space);
            const Field Ap = op_->forward(p);
            if (!is_fused_) trace.output(space, Ap);
            if (!space.has_inner_product) return;
            if (space.weight_factors.empty()) return trace.totals(unit * r, unit * p, unit * Ap);
            const Field kept = held(Ap);
            for (const auto& [a, b] : {std::pair(r, r), {r, kept}, {p, kept}, {kept, kept}}) {
              trace.total(times_weights(space, unit * a), unit * b);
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
  state.spread = 1;
}

bool ConjugateGradients::advance(State& state, double flat) const {
  const auto& [x, r, p, workspace, residual_norm, curvature, spread, largest] = state;
  const ErasedSpace& space = *b_.space;

  // A power of two keeps the squares of doubles in range. Those of floats are summed as doubles.
  const bool needs_unit = space.has_inner_product && space.epsilon() == math::epsilon<double> &&
                          std::isnormal(residual_norm);
  const double unit =
      needs_unit ? std::ldexp(1, -std::ilogb(residual_norm / std::sqrt(space.weight))) : 1;
  auto sums = sums_.run(std::array{r.values, p.values}, {&workspace.values, is_fused_ ? 0U : 1U},
                        {&unit, 1});
  if (!space.has_inner_product)
    sums = {r.dot(r), r.dot(workspace), p.dot(workspace), workspace.dot(workspace)};
  const auto [rr, rAp, pAp, ApAp] = sums;
  state.curvature = pAp;
  const double quotient = std::abs(pAp) / rr / spread;
  if (pAp == 0 || quotient < flat * largest) return false;
  state.largest = std::max(largest, quotient);

  const double alpha = rr / pAp;
  const double next_rr = math::maximum(rr - alpha * (2 * rAp - alpha * ApAp), 0.0);
  const double beta = next_rr > complete_fall * rr ? next_rr / rr : 0;
  state.spread = 1 + beta * spread;
  update_.run(std::array{x.values, r.values, p.values, workspace.values},
              std::array{x.values, r.values, is_fused_ ? workspace.values : p.values},
              std::array{alpha, beta});
  if (is_fused_) std::swap(state.direction, state.workspace);
  const double weight = space.has_inner_product ? space.weight : 1;
  state.residual_norm =
      next_rr > trusted_fall * rr ? std::sqrt(weight) * std::sqrt(next_rr) / unit : r.norm();
  return true;
}

ErasedElement solve_positive(const char* call, const OperatorHandle& op, const ErasedElement& b) {
  const ConjugateGradients method(op, b);
  auto state = method.start(ErasedElement::zero(b.space));
  const double enough = b.space->epsilon() * state.residual_norm;
  for (Index left = 100 + 10 * b.space->shape.size(); state.residual_norm > enough; --left) {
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
