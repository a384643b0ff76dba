#include <cmath>
#include <deque>

#include <tenspace/solvers/lbfgs.hpp>

#include "solvers/iteration.hpp"

namespace tenspace::detail {
namespace {

struct CurvaturePair {
  ErasedElement step;
  ErasedElement change;  ///< of the gradient
  double curvature = 0;
};

struct LbfgsState {
  ErasedElement x;
  ErasedElement gradient;
  ErasedElement trial;
  std::optional<double> fixed_step;
  double value = 0;                      ///< only where the line search needs it
  std::deque<CurvaturePair> pairs = {};  ///< the newest first
  std::vector<CurvaturePair> unused = {};
};

class Lbfgs final : public MethodWith<LbfgsState> {
 public:
  Lbfgs(FunctionalHandle f, OperatorHandle first_inverse, const LbfgsOptions& options)
      : f_(std::move(f)), first_inverse_(std::move(first_inverse)), options_(options) {}

  void start(const ErasedElement& x) override {
    state_ = {x, ErasedElement::empty(x.space), ErasedElement::empty(x.space), options_.step};
    f_->apply_gradient(x.values, state_.gradient.values);
    if (!options_.step) state_.value = f_->value(x);
    for (Index k = 0; k <= std::min(options_.memory, options_.max_iterations); ++k) add_unused();
  }

  const ErasedElement& iterate() const override { return state_.x; }

  Outcome advance(Index /*most*/) override {
    if (state_.unused.empty()) add_unused();
    CurvaturePair& pair = state_.unused.back();
    find_direction(pair.step);
    if (!search_line(pair.step)) return StopReason::stalled;
    pair.step.lincomb(1, state_.trial, -1, state_.x);
    if (pair.step.norm() == 0) return StopReason::stalled;

    f_->apply_gradient(state_.trial.values, pair.change.values);
    state_.gradient.lincomb(1, pair.change, -1, state_.gradient);
    std::swap(pair.change, state_.gradient);
    std::swap(state_.x, state_.trial);
    remember();
    return 1;
  }

  double residual() const override {
    return std::isfinite(state_.value) ? state_.gradient.norm() : math::not_a_number<double>;
  }
  std::optional<double> reference() const override { return residual(); }
  bool has_first_residual() const override { return true; }
  bool descends() const override { return !state_.fixed_step; }

 private:
  void add_unused() {
    state_.unused.push_back({ErasedElement::empty(f_->space), ErasedElement::empty(f_->space)});
  }

  /// The two-loop recursion for -H ∇f.
  void find_direction(const ErasedElement& direction) const {
    direction.lincomb(-1, state_.gradient, 0, state_.gradient);
    std::vector<double> alphas;
    for (const CurvaturePair& pair : state_.pairs) {
      alphas.push_back(pair.step.dot(direction) / pair.curvature);
      direction.lincomb(1, direction, -alphas.back(), pair.change);
    }
    first_inverse_->apply(direction, direction);
    for (std::size_t k = alphas.size(); k-- > 0;) {
      const CurvaturePair& pair = state_.pairs[k];
      direction.lincomb(1, direction, alphas[k] - pair.change.dot(direction) / pair.curvature,
                        pair.step);
    }
  }

  /// Sets `trial` to the next iterate, or returns false.
  bool search_line(const ErasedElement& direction) {
    const double slope = std::abs(direction.dot(state_.gradient));
    const int most_halvings = f_->space->epsilon() == math::epsilon<float> ? 17 : 47;
    for (int halvings = 0; slope != 0 && halvings <= most_halvings; ++halvings) {
      const double length = state_.fixed_step.value_or(std::ldexp(1, -halvings));
      state_.trial.lincomb(1, state_.x, length, direction);
      if (state_.fixed_step) return true;
      const double value = f_->value(state_.trial);
      if (value <= state_.value - 0.01 * length * slope) {
        state_.value = value;
        return true;
      }
    }
    return false;
  }

  /// Keeps the last unused pair if it curves upwards. One without curvature clears the memory.
  void remember() {
    CurvaturePair& pair = state_.unused.back();
    pair.curvature = pair.change.dot(pair.step);
    const double noise = f_->space->epsilon() * pair.change.norm() * pair.step.norm();
    const Index kept = std::abs(pair.curvature) <= noise ? 0 : options_.memory;
    if (pair.curvature > noise) {
      state_.pairs.push_front(pair);
      state_.unused.pop_back();
    }
    for (; std::ssize(state_.pairs) > kept; state_.pairs.pop_back())
      state_.unused.push_back(state_.pairs.back());
  }

  FunctionalHandle f_;
  OperatorHandle first_inverse_;
  const LbfgsOptions& options_;
};

}  // namespace

SolverReport solve_by_lbfgs(const ErasedElement& x, const FunctionalHandle& f,
                            const OperatorHandle& first_inverse, const LbfgsOptions& options,
                            const ErasedCallback& callback) {
  const char* const solver = "lbfgs";
  require_fit(solver, "f and x", *f->space, *x.space);
  require_fit(solver, "the operator's domain and x", *first_inverse->domain, *x.space);
  require_fit(solver, "the operator's range and x", *first_inverse->range, *x.space);
  first_inverse->require_linear(solver);
  require_apart(solver, x, all_data(f->data, first_inverse->data));
  require_within(solver, "memory", static_cast<double>(options.memory), 0, HUGE_VAL);
  require_positive(solver, "the step", options.step.value_or(1));
  Lbfgs method(f, first_inverse, options);
  return iterate(solver, method, x, x.space->partition.get(), stopping_of(options), callback);
}

}  // namespace tenspace::detail
