#include <cmath>
#include <deque>

#include <tenspace/solvers/lbfgs.hpp>

#include "solvers/iteration.hpp"
#include "solvers/line_search.hpp"
#include "solvers/suboptimality.hpp"

namespace tenspace::detail {
namespace {

/// This many iterations without a new minimum of f or ‖∇f‖ mean stagnation at rounding level.
constexpr Index max_idle_iterations = 20;

struct CurvaturePair {
  ErasedElement s;  ///< the step x⁺ - x
  ErasedElement y;  ///< the change of the gradient
  double sy = 0;    ///< ⟨s, y⟩, which is 1 / ρ
};

class Lbfgs final : public Method {
 public:
  Lbfgs(FunctionalHandle f, OperatorHandle first_inverse, const LbfgsOptions& options)
      : f_(std::move(f)), H0_(std::move(first_inverse)), options_(options) {
    for (ErasedElement* array : {&trial_, &direction_}) *array = ErasedElement::empty(f_->space);
  }

  void start(const ErasedElement& x, const std::vector<ErasedElement>& /*duals*/) override {
    x_ = x;
    fixed_step_ = options_.step;
    gradient_ = ErasedElement::empty(x.space);
    f_->apply_gradient(x.values, gradient_.values);
    value_ = fixed_step_ && !f_->has_value() ? std::nullopt : std::optional(f_->value(x));
    min_gradient_norm_ = gradient_.norm();
    gamma_ = initial_gamma();
    idle_ = 0;
    pairs_.clear();
    prepare();
  }

  void transfer(Archive& archive) override {
    archive(fixed_step_, value_, gamma_, min_gradient_norm_, idle_);
    archive.require(fixed_step_ || value_);
    archive.array(x_, f_->space);
    archive.array(gradient_, f_->space);
    archive.length(pairs_);
    for (CurvaturePair& pair : pairs_) {
      archive(pair.sy);
      archive.array(pair.s, f_->space);
      archive.array(pair.y, f_->space);
    }
    if (archive.is_reading()) prepare();
  }

  const ErasedElement& iterate() const override { return x_; }

  Outcome advance(Index /*most*/) override {
    if (idle_ >= max_idle_iterations) return StopReason::stalled;
    if (unused_.empty()) add_unused();
    CurvaturePair& pair = unused_.back();
    const std::optional<double> before = value_;
    if (!find_trial(pair.y)) return StopReason::stalled;
    pair.s.lincomb(1, trial_, -1, x_);
    if (pair.s.norm() == 0) return StopReason::stalled;

    gradient_.lincomb(1, pair.y, -1, gradient_);
    std::swap(pair.y, gradient_);
    std::swap(x_, trial_);
    const double gradient_norm = gradient_.norm();
    idle_ = fixed_step_ || value_ < before || gradient_norm < min_gradient_norm_ ? 0 : idle_ + 1;
    min_gradient_norm_ = std::min(min_gradient_norm_, gradient_norm);
    update_memory();
    find_direction();
    return 1;
  }

  ResidualNorm residual_norm() const override {
    const double length =
        std::isfinite(value_.value_or(0)) ? direction_.norm() : math::not_a_number<double>;
    return {length, x_.norm()};
  }

  // The quasi-Newton model predicts a decrease, but knows only the directions that it has tried.
  // Along any other, the gradient could act over a distance ‖x‖, unless the rounding of x explains
  // it.
  Optimality estimate_optimality() const override {
    if (!value_) return {.is_local_estimate = true};
    const double size = x_.norm();
    const double gradient_norm =
        std::max(gradient_.norm() - f_->space->epsilon() * size / gamma_, 0.0);
    return {value_,
            {},
            std::max(fraction_of(std::abs(direction_.dot(gradient_)), *value_),
                     math::square(fraction_of(gradient_norm * size, *value_)))};
  }

  std::optional<double> merit(const ErasedElement& x) const override {
    return f_->has_value() ? std::optional(f_->value(x)) : std::nullopt;
  }
  bool checks_always() const override { return true; }
  bool descends() const override { return !fixed_step_; }

 private:
  void prepare() {
    while (std::ssize(unused_) + std::ssize(pairs_) <=
           std::min(options_.memory, options_.max_iterations))
      add_unused();
    find_direction();
  }

  void add_unused() {
    unused_.push_back({ErasedElement::empty(f_->space), ErasedElement::empty(f_->space)});
  }

  /// The γ whose step would take a quadratic to 0, but moves x by at most ‖x‖.
  double initial_gamma() const {
    const double by_value =
        2 * std::abs(value_.value_or(0)) / min_gradient_norm_ / min_gradient_norm_;
    const double by_size = x_.norm() / min_gradient_norm_;
    for (const double guess :
         {std::min(by_value, by_size), by_value, by_size, 1 / min_gradient_norm_}) {
      if (std::isnormal(guess)) return guess;
    }
    return 1;
  }

  /// The two-loop recursion for -H ∇f.
  void find_direction() const {
    direction_.lincomb(-1, gradient_, 0, gradient_);
    std::vector<double> alphas;
    for (const CurvaturePair& pair : pairs_) {
      alphas.push_back(pair.s.dot(direction_) / pair.sy);
      direction_.lincomb(1, direction_, -alphas.back(), pair.y);
    }
    if (H0_) {
      H0_->apply(direction_, direction_);
    } else if (!fixed_step_) {
      direction_.lincomb(gamma_, direction_, 0, direction_);
    }
    for (std::size_t k = alphas.size(); k-- > 0;) {
      const CurvaturePair& pair = pairs_[k];
      direction_.lincomb(1, direction_, alphas[k] - pair.y.dot(direction_) / pair.sy, pair.s);
    }
  }

  /// Sets `trial_` to the next iterate and `gradient` to its gradient, or returns false.
  bool find_trial(const ErasedElement& gradient) {
    const auto evaluate = [&](double length) {
      trial_.lincomb(1, x_, length, direction_);
      const double value = value_ ? f_->value(trial_) : 0;
      if (!std::isfinite(value) && !fixed_step_) return LinePoint{length, HUGE_VAL, HUGE_VAL};
      f_->apply_gradient(trial_.values, gradient.values);
      return LinePoint{length, value, gradient.dot(direction_)};
    };
    const LinePoint origin{0, value_.value_or(0), gradient_.dot(direction_)};
    if (!fixed_step_ && !(origin.derivative < 0)) return false;
    const double noise = 8 * f_->space->epsilon() * std::abs(origin.value);
    const auto found =
        fixed_step_ ? evaluate(*fixed_step_) : wolfe_line_search(evaluate, origin, noise);
    if (found && value_) value_ = found->value;
    return found.has_value();
  }

  /// Stores the new pair if it meets the curvature condition ⟨s, y⟩ > 0. If ⟨s, y⟩ is at rounding
  /// level, the memory is cleared.
  void update_memory() {
    CurvaturePair& pair = unused_.back();
    pair.sy = pair.y.dot(pair.s);
    const double y_norm = pair.y.norm();
    const double noise = f_->space->epsilon() * y_norm * pair.s.norm();
    const Index kept = std::abs(pair.sy) <= noise ? 0 : options_.memory;
    if (pair.sy > noise) {
      gamma_ = pair.sy / y_norm / y_norm;
      pairs_.push_front(pair);
      unused_.pop_back();
    }
    for (; std::ssize(pairs_) > kept; pairs_.pop_back()) unused_.push_back(pairs_.back());
  }

  FunctionalHandle f_;
  OperatorHandle H0_;
  const LbfgsOptions& options_;
  std::optional<double> fixed_step_;
  ErasedElement x_;
  ErasedElement gradient_;
  ErasedElement direction_;
  ErasedElement trial_;
  std::optional<double> value_;
  double gamma_ = 1;  // H₀ = γ I
  double min_gradient_norm_ = 0;
  Index idle_ = 0;
  std::deque<CurvaturePair> pairs_;  // the newest first
  std::vector<CurvaturePair> unused_;
};

}  // namespace

SolverReport solve_by_lbfgs(const ErasedElement& x, const FunctionalHandle& f,
                            const OperatorHandle& first_inverse, const LbfgsOptions& options,
                            const ErasedCallback& callback) {
  const char* const solver = "lbfgs";
  require_fit(solver, "f and x", *f->space, *x.space);
  require_no_alias(solver, x, f->data);
  if (first_inverse) {
    require_fit(solver, "the operator's domain and x", *first_inverse->domain, *x.space);
    require_fit(solver, "the operator's range and x", *first_inverse->range, *x.space);
    first_inverse->require_linear(solver);
    require_no_alias(solver, x, first_inverse->data);
  }
  require_within(solver, "memory", static_cast<double>(options.memory), 0, HUGE_VAL);
  require_positive(solver, "the step", options.step.value_or(1));
  Lbfgs method(f, first_inverse, options);
  return iterate(solver, method, x, x.space->partition.get(), stopping_of(options), callback);
}

}  // namespace tenspace::detail
