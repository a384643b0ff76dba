#pragma once

// Validation of a problem, and its properties that solvers need before they start.

#include <tenspace/solvers/term.hpp>

namespace tenspace::detail {

/// Throws ValueError if `x` shares memory with `data`.
void require_no_alias(const char* solver, const ErasedElement& x,
                      const std::vector<RawTensor>& data);

/// Throws SpaceError, which names the solver and the two things, unless their spaces are equal.
void require_fit(const char* solver, const char* things, const ErasedSpace& first,
                 const ErasedSpace& second);

/// The checks of a problem A(x) = b.
void check_equation(const char* solver, const ErasedElement& x, const OperatorNode& op,
                    const ErasedElement& b);

/// The norm of these operators stacked in a column, to choose step sizes or, if all are given, only
/// to check them. A nonlinear operator is linearised at the start.
std::optional<double> norm_for_steps(std::vector<OperatorHandle> column, const ErasedElement& x,
                                     bool are_steps_given);

/// The ranks that solve together: those of `x` or, if it is replicated, those of the data.
const Partition* partition_of_problem(const ErasedElement& x,
                                      const std::vector<OperatorHandle>& operators);

std::vector<OperatorHandle> operators_of(const std::vector<ErasedTerm>& terms);

}  // namespace tenspace::detail
