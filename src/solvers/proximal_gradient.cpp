#include "solvers/proximal_gradient.hpp"

#include <cmath>

#include "solvers/suboptimality.hpp"

namespace tenspace::detail {
namespace {

/// A backtracked step grows again, since the curvature may have been high only near the start.
constexpr double step_regrowth = 1.1;
constexpr int max_backtracks = 200;

}  // namespace

void ProximalGradient::start(const ErasedElement& x, const std::vector<ErasedElement>& /*duals*/) {
  const std::optional<double> step = settings_.choose_step(x);
  backtracks_ = !step;
  step_ = step ? *step : initial_step(x);
  has_momentum_ = settings_.has_momentum;
  t_ = 1;
  since_restart_ = 0;
  iterates_ = Iterates(has_momentum_ ? std::vector{x, x.copy()} : std::vector{x});
}

void ProximalGradient::transfer(Archive& archive) {
  archive(step_, backtracks_, has_momentum_, t_, since_restart_);
  transfer_iterates(archive, std::vector(has_momentum_ ? 2 : 1, f_->space));
}

Method::Outcome ProximalGradient::advance(Index most) {
  if (backtracks_) return backtrack();
  if (!has_momentum_) return take_iterations(most, most);

  // The restart test compares consecutive iterates, so its iteration is taken alone.
  Index next_test = first_restart_test;
  while (next_test <= since_restart_) next_test *= 2;
  const Index taken =
      take_iterations(std::clamp<Index>(next_test - since_restart_ - 1, 1, most), most);
  since_restart_ += taken;
  if (since_restart_ == next_test) restart_if_uphill();
  return taken;
}

ResidualNorm ProximalGradient::residual_norm() const {
  return {iterate().distance(iterates_.previous.back()), iterate().norm()};
}

Optimality ProximalGradient::estimate_optimality() const {
  if (!f_->has_value() || !smooth_->has_value()) return {.is_local_estimate = true};
  const double f_of_x = f_->value(iterate());
  const double objective = f_of_x + smooth_->value(iterate());
  if (!std::isfinite(objective)) return {.objective = objective, .is_local_estimate = true};
  const ErasedElement& gradient = iterates_.previous[0];
  smooth_->apply_gradient(iterate().values, gradient.values);
  const ErasedElement kept =
      has_momentum_ ? iterates_.previous[1] : ErasedElement::empty(f_->space);
  kept.assign(gradient);
  const auto linear_decrease = [&](const ErasedElement& z) {
    const ErasedElement move = ErasedElement::empty(f_->space);
    move.lincomb(1, iterate(), -1, z);
    return kept.dot(move);
  };
  const double decrease =
      long_step_decrease(*f_, iterate(), f_of_x, gradient, linear_decrease, objective, step_);
  return {objective, {}, fraction_of(decrease, objective), true};
}

std::optional<double> ProximalGradient::merit(const ErasedElement& x) const {
  if (!f_->has_value() || !smooth_->has_value()) return {};
  const double first = f_->value(x);
  return first + smooth_->value(x);
}

Fields ProximalGradient::step(const Fields& now) const {
  const Field& x = now.front();
  const Field& y = now.back();
  const Field next = held(f_->prox(step_, y - step_ * smooth_->gradient(y)));
  if (has_momentum_) return {next, next + x.trace().variable() * (next - x)};
  return {settings_.relaxation == 1 ? next : x + settings_.relaxation * (next - x)};
}

void ProximalGradient::next_variables(std::vector<double>& variables) {
  if (has_momentum_) variables.push_back(next_momentum());
}

double ProximalGradient::next_momentum() {
  const double t = std::exchange(t_, (1 + std::hypot(1, 2 * t_)) / 2);
  return (t - 1) / t_;
}

/// The initial step for backtracking: one that would take a quadratic to 0, or else move x by ‖x‖.
double ProximalGradient::initial_step(const ErasedElement& x) const {
  const ErasedElement gradient = ErasedElement::empty(x.space);
  smooth_->apply_gradient(x.values, gradient.values);
  const double gradient_norm = gradient.norm();
  const double value = smooth_->has_value() ? std::abs(smooth_->value(x)) : 0;
  for (const double guess :
       {2 * value / gradient_norm / gradient_norm, x.norm() / gradient_norm, 1 / gradient_norm}) {
    if (std::isnormal(guess)) return guess;
  }
  return 1;
}

// The backtracking test uses the change of the gradient, which keeps its digits where the change of
// the value cancels.
Method::Outcome ProximalGradient::backtrack() {
  auto& [now, previous] = iterates_;
  const ErasedElement gradient = ErasedElement::empty(f_->space);
  const ErasedElement change = ErasedElement::empty(f_->space);
  const ErasedElement move = ErasedElement::empty(f_->space);
  const ErasedElement& next = previous[0];
  smooth_->apply_gradient(now.back().values, gradient.values);
  if (has_momentum_ && !std::isfinite(gradient.norm())) {  // y has left the domain
    restart_momentum();
    smooth_->apply_gradient(now.back().values, gradient.values);
  }
  if (!std::isfinite(gradient.norm())) return StopReason::not_finite;

  for (int trial = 0;; ++trial) {
    if (trial == max_backtracks || !std::isnormal(step_)) return StopReason::stalled;
    next.lincomb(1, now.back(), -step_, gradient);
    f_->apply_prox(step_, next.values, next.values);
    smooth_->apply_gradient(next.values, change.values);
    change.lincomb(1, change, -1, gradient);
    move.lincomb(1, next, -1, now.back());
    const double length = move.norm();
    const double curvature = length == 0 ? 0 : change.dot(move) / length / length;
    if (std::isfinite(curvature) && curvature * step_ <= 1) {
      if (length > 0 && curvature * step_ < 1 / step_regrowth) step_ *= step_regrowth;
      break;
    }
    step_ =
        std::isfinite(curvature) ? std::clamp(1 / curvature, step_ / 10, step_ / 2) : step_ / 10;
  }

  if (has_momentum_) {
    const double momentum = next_momentum();
    move.lincomb(1, next, -1, now[0]);
    previous[1].lincomb(1, next, momentum, move);
  } else if (settings_.relaxation != 1) {
    next.lincomb(1, now[0], settings_.relaxation, move);
  }
  std::swap(now, previous);
  if (has_momentum_) restart_if_uphill();
  return 1;
}

// The gradient restart test of O'Donoghue and Candès, ⟨y - x⁺, x⁺ - x⟩ > 0, by the law of cosines.
void ProximalGradient::restart_if_uphill() {
  const ErasedElement& x = iterates_.previous[0];
  const ErasedElement& y = iterates_.previous[1];
  if (y.distance(x) > std::hypot(y.distance(iterate()), iterate().distance(x))) restart_momentum();
}

void ProximalGradient::restart_momentum() {
  iterates_.now[1].assign(iterate());
  t_ = 1;
  since_restart_ = 0;
}

}  // namespace tenspace::detail
