#include <cmath>

#include <tenspace/solvers/fista.hpp>

#include "solvers/recurrence.hpp"
#include "solvers/steps.hpp"

namespace tenspace::detail {
namespace {

struct FistaState {
  Iterates iterates;  ///< x and, with momentum, the point y where the next step begins
  double step = 0;
  double t = 1;
};

class Fista final : public RecurrenceWith<FistaState> {
 public:
  Fista(FunctionalHandle f, FunctionalHandle smooth, const FistaOptions& options)
      : RecurrenceWith("fista", options.max_iterations),
        f_(std::move(f)),
        smooth_(std::move(smooth)),
        options_(options) {}

  void start(const ErasedElement& x) override {
    const auto known = smooth_->lipschitz(Norms::known);
    const auto lipschitz = known || options_.step ? known : smooth_->lipschitz(Norms::estimated);
    state_.step = fista_step(options_.step, lipschitz, !known, options_.momentum);
    state_.iterates = Iterates(options_.momentum ? std::vector{x, x.copy()} : std::vector{x});
  }

  double residual() const override { return iterate().distance(state_.iterates.previous.back()); }

 private:
  Fields step(const Fields& now) const override {
    const Field& x = now.front();
    const Field& y = now.back();
    const Field next = held(f_->prox(state_.step, y - state_.step * smooth_->gradient(y)));
    if (now.size() == 2) return {next, next + x.trace().variable() * (next - x)};
    return {options_.relaxation == 1 ? next : x + options_.relaxation * (next - x)};
  }

  void next_variables(std::vector<double>& variables) override {
    if (state_.iterates.now.size() == 1) return;
    const double t = std::exchange(state_.t, (1 + std::hypot(1, 2 * state_.t)) / 2);
    variables.push_back((t - 1) / state_.t);  // the momentum
  }

  FunctionalHandle f_;
  FunctionalHandle smooth_;
  const FistaOptions& options_;
};

}  // namespace

SolverReport solve_by_fista(const ErasedElement& x, const FunctionalHandle& f,
                            const FunctionalHandle& smooth, const FistaOptions& options,
                            const ErasedCallback& callback) {
  const char* const solver = "fista";
  require_fit(solver, "f and x", *f->space, *x.space);
  require_fit(solver, "the smooth part and x", *smooth->space, *x.space);
  require_apart(solver, x, all_data(f->data, smooth->data));
  if (!f->has_prox()) refuse(solver, "f has no known proximal");
  require_positive(solver, "relaxation", options.relaxation);
  require_within(solver, "relaxation", options.relaxation, 0, 1);
  if (options.momentum && options.relaxation != 1)
    refuse(solver, "a relaxation needs momentum = false");
  Fista method(f, smooth, options);
  return iterate(solver, method, x, x.space->partition.get(), stopping_of(options), callback);
}

}  // namespace tenspace::detail
