#include <tenspace/functionals/constraints.hpp>
#include <tenspace/functionals/entropy.hpp>
#include <tenspace/solvers/mlem.hpp>

#include "solvers/recurrence.hpp"

namespace tenspace::detail {
namespace {

/// The modulus of the most negative entry, which is 0 if there is none. NaN stays.
double most_negative(const ErasedElement& x) {
  const ErasedElement negative = ErasedElement::empty(x.space);
  box_on(x.space, -HUGE_VAL, 0.0)->apply_prox(1, x.values, negative.values);
  return x.space->largest_modulus(negative.values);
}

/// Only rounding, as in an FFT, makes a mean or a correction negative. Its modulus is then the best
/// guess at the value, and unlike 0 it is one that later multiplicative updates can correct.
Field modulus(const Field& x) { return fusion::length({x}); }

class Mlem final : public Recurrence {
 public:
  Mlem(const std::vector<ErasedSubset>& subsets, const MlemOptions& options)
      : Recurrence("mlem", options.max_iterations), epsilon_(options.epsilon) {
    for (const auto& [op, counts] : subsets) {
      const OperatorHandle linear = op->derivative();
      const auto define = [&](fusion::Trace& trace) {
        trace.output(*linear->domain,
                     linear->adjoint(constant_like(trace.zero(*linear->range), 1)));
      };
      const ErasedElement sensitivity = ErasedElement::empty(op->domain);
      fusion::Program("mlem", define).run({}, {&sensitivity.values, 1});
      parts_.push_back({op, counts,
                        entropy_on("mlem", op->range, Entropy::kullback_leibler, counts.values),
                        sensitivity, std::max(epsilon_, 4 * most_negative(sensitivity))});
    }
  }

  void start(const ErasedElement& x, const std::vector<ErasedElement>& /*duals*/) override {
    if (x.space->shape.size() > 0 && x.space->largest_modulus(x.values) == 0)
      refuse("mlem", "the start is 0, and every step multiplies it; start from one()");
    iterates_ = Iterates({x});
  }

  void transfer(Archive& archive) override { transfer_iterates(archive, {parts_[0].op->domain}); }

  ResidualNorm residual_norm() const override { return {iterates_.change(0), iterate().norm()}; }

  Optimality estimate_optimality() const override {
    return {.objective = merit(iterate()), .is_local_estimate = true};
  }

  std::optional<double> merit(const ErasedElement& x) const override {
    double total = 0;
    for (const Part& part : parts_) total += part.divergence->value((*part.op)(x));
    return total;
  }

 private:
  struct Part {
    OperatorHandle op;
    ErasedElement counts;
    FunctionalHandle divergence;
    ErasedElement sensitivity;
    double least_sensitivity;  ///< below which it is noise
  };

  Fields step(const Fields& now) const override {
    Field x = now[0];
    fusion::Trace& trace = x.trace();
    for (const Part& part : parts_) {
      const Field sensitivity = trace.data(part.sensitivity);
      const Field ratio = quotient(trace.data(part.counts), modulus(part.op->forward(x)), epsilon_);
      Field factor = quotient(modulus(part.op->adjoint_derivative(x, ratio)), sensitivity,
                              part.least_sensitivity);
      if (parts_.size() > 1) {  // another subset may see what this one does not
        factor = factor + held(constant_like(x, 1) - leaf_of(fusion::Leaf::normalize, {sensitivity},
                                                             part.least_sensitivity));
      }
      x = held(x * factor);
    }
    return {x};
  }

  double epsilon_;
  std::vector<Part> parts_;
};

}  // namespace

SolverReport solve_by_mlem(const ErasedElement& x, const std::vector<ErasedSubset>& subsets,
                           const MlemOptions& options, const ErasedCallback& callback) {
  const char* const solver = "mlem";
  if (subsets.empty()) refuse(solver, "needs at least one subset");
  require_within(solver, "epsilon", options.epsilon, 0, HUGE_VAL);
  std::vector<OperatorHandle> operators;
  for (const auto& [op, data] : subsets) {
    check_equation(solver, x, *op, data);
    if (!op->is_affine()) op->require_linear(solver);
    if (most_negative(data) != 0) refuse(solver, "the data must not be negative or NaN");
    if (!op->is_linear() && most_negative((*op)(ErasedElement::zero(x.space))) != 0)
      refuse(solver, "the background must not be negative or NaN");
    operators.push_back(op);
  }
  if (most_negative(x) != 0) refuse(solver, "the start must not be negative or NaN");
  Mlem method(subsets, options);
  return iterate(solver, method, x, partition_of_problem(x, operators), stopping_of(options),
                 callback);
}

}  // namespace tenspace::detail
