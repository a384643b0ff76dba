#include "solvers/problem.hpp"

#include "core/message.hpp"

namespace tenspace::detail {

void require_no_alias(const char* solver, const ErasedElement& x,
                      const std::vector<RawTensor>& data) {
  if (overlaps_on_any_rank(solver, x.space->partition.get(), overlaps(data, x.values))) {
    refuse(solver, "x shares memory with the problem's data; start from a copy()");
  }
}

void require_fit(const char* solver, const char* things, const ErasedSpace& first,
                 const ErasedSpace& second) {
  if (!first.equals(second))
    first.require_equal(message(solver, " (", things, ')').c_str(), second);
}

void check_equation(const char* solver, const ErasedElement& x, const OperatorNode& op,
                    const ErasedElement& b) {
  require_fit(solver, "the operator's domain and x", *op.domain, *x.space);
  require_fit(solver, "the operator's range and the data", *op.range, *b.space);
  require_no_alias(solver, x, all_data(op.data, {b.values}));
}

std::optional<double> norm_for_steps(std::vector<OperatorHandle> column, const ErasedElement& x,
                                     bool are_steps_given) {
  if (are_steps_given) return column.size() == 1 ? norm_by(Norms::known, *column[0]) : std::nullopt;
  for (OperatorHandle& op : column) op = op->derivative(&x);
  return stacked_operator_norm(column);
}

const Partition* partition_of_problem(const ErasedElement& x,
                                      const std::vector<OperatorHandle>& operators) {
  const Partition* partition = x.space->partition.get();
  for (const OperatorHandle& op : operators) {
    if (partition == nullptr) partition = op->range->partition.get();
  }
  return partition;
}

std::vector<OperatorHandle> operators_of(const std::vector<ErasedTerm>& terms) {
  std::vector<OperatorHandle> operators;
  for (const ErasedTerm& term : terms) operators.push_back(term.op);
  return operators;
}

}  // namespace tenspace::detail
