#pragma once

// What solvers check and find out about a problem before they start.

#include <tenspace/solvers/term.hpp>

namespace tenspace::detail {

/// Throws ValueError if `x` shares memory with `data`.
void require_apart(const char* solver, const ErasedElement& x, const std::vector<RawTensor>& data);

/// Throws SpaceError, which names the solver and the two things, unless their spaces are equal.
void require_fit(const char* solver, const char* things, const ErasedSpace& first,
                 const ErasedSpace& second);

/// The checks of a problem A(x) = b.
void check_equation(const char* solver, const ErasedElement& x, const OperatorNode& op,
                    const ErasedElement& b);

/// The norm of these operators in a column, which steps are chosen by, or only checked by if they
/// are all given. A nonlinear operator stands in with its derivative at the start.
std::optional<double> norm_for_steps(std::vector<OperatorHandle> column, const ErasedElement& x,
                                     bool are_steps_given);

/// The ranks that solve together: those of `x` or, if each holds it whole, those of the data.
const Partition* partition_of_problem(const ErasedElement& x,
                                      const std::vector<OperatorHandle>& operators);

std::vector<OperatorHandle> operators_of(const std::vector<ErasedTerm>& terms);

}  // namespace tenspace::detail
