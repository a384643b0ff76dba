#include <tenspace/solvers/mlem.hpp>

#include "solvers/monitor.hpp"
#include "solvers/recurrence.hpp"

namespace tenspace::detail {
namespace {

struct MlemState {
  Iterates iterates;
};

class Mlem final : public RecurrenceWith<MlemState> {
 public:
  Mlem(const std::vector<ErasedSubset>& subsets, const MlemOptions& options)
      : RecurrenceWith("mlem", options.max_iterations),
        subsets_(subsets),
        epsilon_(options.epsilon) {
    for (const ErasedSubset& subset : subsets) {
      const OperatorNode& op = *subset.op;
      const auto define = [&](fusion::Trace& trace) {
        trace.output(*op.domain, op.adjoint(constant_like(trace.zero(*op.range), 1)));
      };
      sensitivities_.push_back(ErasedElement::empty(op.domain));
      fusion::Program("mlem", define).run({}, {&sensitivities_.back().values, 1});
    }
  }

  void start(const ErasedElement& x) override { state_.iterates = Iterates({x}); }
  std::optional<double> reference() const override { return 1; }

  double residual() const override {
    return relative(state_.iterates.change(0),
                    std::max(iterate().norm(), state_.iterates.previous[0].norm()));
  }

 private:
  Fields step(const Fields& now) const override {
    Field x = now[0];
    fusion::Trace& trace = x.trace();
    for (std::size_t k = 0; k < subsets_.size(); ++k) {
      const auto& [op, counts] = subsets_[k];
      const Field sensitivity = trace.data(sensitivities_[k]);
      const Field ratio = quotient(trace.data(counts), op->forward(x), epsilon_);
      Field factor = quotient(op->adjoint(ratio), sensitivity, epsilon_);
      if (subsets_.size() > 1) {  // another subset may see what this one does not
        factor =
            factor + held(constant_like(x, 1) - leaf_of(fusion::Leaf::normalize, {sensitivity}));
      }
      x = held(x * factor);
    }
    return {x};
  }

  const std::vector<ErasedSubset>& subsets_;
  double epsilon_;
  std::vector<ErasedElement> sensitivities_;
};

}  // namespace

SolverReport solve_by_mlem(const ErasedElement& x, const std::vector<ErasedSubset>& subsets,
                           const MlemOptions& options, const ErasedCallback& callback) {
  if (subsets.empty()) refuse("mlem", "needs at least one subset");
  std::vector<OperatorHandle> operators;
  for (const auto& [op, data] : subsets) {
    check_equation("mlem", x, *op, data);
    op->require_linear("mlem");
    operators.push_back(op);
  }
  Mlem method(subsets, options);
  return iterate("mlem", method, x, partition_of_problem(x, operators), stopping_of(options),
                 callback);
}

}  // namespace tenspace::detail
