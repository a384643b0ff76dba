#include "solvers/balance.hpp"

#include <algorithm>
#include <cmath>

#include "fusion/program.hpp"

namespace tenspace::detail {
namespace {

// These were tuned on the problems of perf/steps.cpp, and on long signals under heavy weights.
constexpr double initial_distance_factor = 0.1;  ///< distance to the solution over that to the data
constexpr double update_spacing = 0.3;           ///< as a fraction of the iterations so far

// Where x and y only oscillate about each other, their updates are consistent with any step ratio,
// so a bias decides. Mostly the duals lag. But for a γ-strongly convex f, theory asks for τ ≈ 1 /
// (γ n), so in a long run a smaller τ is drawn towards that.
constexpr double dual_bias = 1.3;
constexpr double primal_bias = 0.75;
constexpr double long_run = 150;

/// The largest factor by which one update changes a step size.
constexpr double largest_change = 4;

/// After this iteration the step sizes are constant, so that the convergence proofs apply.
constexpr Index last_update = 100000;

/// Evaluates `make` on the zero Field of `space`.
template <class Make>
ErasedElement element_from(const ErasedSpace::Handle& space, const Make& make) {
  ErasedElement point = ErasedElement::empty(space);
  const auto define = [&](fusion::Trace& trace) {
    const fusion::Field origin = trace.zero(*space);
    trace.output(*space, origin + make(origin));
  };
  fusion::Program("choosing steps", define).run({}, {&point.values, 1});
  return point;
}

ErasedElement centre_of(const FunctionalNode& f) {
  return element_from(f.space, [&](const fusion::Field& origin) { return f.centre(origin); });
}

/// The secant slope of `f` over a `distance` from its centre, or 0 if it has none, like an
/// indicator.
double slope_of(const FunctionalNode& f, double distance) {
  if (!f.has_value()) return 0;
  const ErasedElement ones =
      element_from(f.space, [](const fusion::Field& origin) { return constant_like(origin, 1); });
  const ErasedElement point = centre_of(f);
  const double least = f.value(point);
  point.lincomb(1, point, distance / ones.norm(), ones);
  const double slope = std::abs(f.value(point) - least) / distance;
  return std::isfinite(slope) ? slope : 0;
}

}  // namespace

StepBalance::StepBalance(const char* solver, const Composite& problem, const ErasedElement& x,
                         double product)
    : product_(product), convexity_(problem.f->strong_convexity()) {
  for (const ErasedTerm& term : problem.terms) {
    const double norm = norm_for_steps({term.op}, x, false).value_or(0);
    require_within(solver, "the norm of the operator", norm, 0, HUGE_VAL);
    norms_.push_back(norm > 0 ? norm : 1);  // any step suits the zero operator
  }
}

StepList StepBalance::first_steps(const Composite& problem, const ErasedElement& x) const {
  const std::size_t count = norms_.size();
  double distance = x.distance(centre_of(*problem.f));
  for (std::size_t i = 0; i < count; ++i) {
    const ErasedTerm& term = problem.terms[i];
    distance = std::max(distance, (*term.op)(x).distance(centre_of(*term.g)) / norms_[i]);
  }
  distance = std::isnormal(distance) ? initial_distance_factor * distance : 1;

  // Estimates of ‖L_i* y_i‖. A constraint gives none, and must balance the largest of the others.
  std::vector<double> adjoint_norms;
  for (std::size_t i = 0; i < count; ++i)
    adjoint_norms.push_back(norms_[i] * slope_of(*problem.terms[i].g, distance * norms_[i]));
  const double smallest = std::ranges::min(adjoint_norms);
  const double largest =
      smallest > 0 ? 0 : std::max(std::ranges::max(adjoint_norms), slope_of(*problem.f, distance));

  std::vector<double> sigmas;
  for (std::size_t i = 0; i < count; ++i) {
    const double adjoint_norm = adjoint_norms[i] > 0 ? adjoint_norms[i]
                                : largest > 0        ? largest
                                                     : distance;
    sigmas.push_back(adjoint_norm / distance / norms_[i] / norms_[i]);
  }
  return with_tau(sigmas);
}

StepList StepBalance::adapted(StepList steps, const std::vector<Move>& moves, bool is_x_stuck) {
  const auto n = static_cast<double>(iterations_);
  const bool is_tau_short = convexity_ > 0 && n > long_run && convexity_ * n * steps.tau < 4;
  const double bias = is_tau_short ? primal_bias : dual_bias;
  for (std::size_t i = 0; i < norms_.size(); ++i) {
    const double ratio = bias * moves[1 + i].length / moves[0].length / norms_[i] / steps.sigmas[i];
    if (is_x_stuck) {
      steps.sigmas[i] /= largest_change;
    } else if (std::isnormal(ratio) && !moves[1 + i].is_noise &&
               (!moves[0].is_noise || ratio > 1)) {
      steps.sigmas[i] *= std::clamp(std::sqrt(ratio), 1 / largest_change, largest_change);
    }
  }
  const auto pause = static_cast<Index>(update_spacing * n);
  next_update_ =
      iterations_ < last_update ? iterations_ + 1 + std::max(stride, pause - pause % stride) : 0;
  return with_tau(std::move(steps.sigmas));
}

StepList StepBalance::with_tau(std::vector<double> sigmas) const {
  double total = 0;
  for (std::size_t i = 0; i < norms_.size(); ++i) total += sigmas[i] * norms_[i] * norms_[i];
  return {product_ / total, std::move(sigmas)};
}

void StepBalance::transfer(Archive& archive, std::size_t term_count) {
  archive(next_update_);
  if (!is_adapting()) return;
  archive(iterations_, product_, convexity_);
  archive.require(iterations_ < next_update_);
  archive.numbers(norms_, term_count);
}

}  // namespace tenspace::detail
