#pragma once

// The garbage collector cannot see through an operator's nodes to a user's function, and so could
// not free a class whose operator calls its own methods. A claim is a Python object that reports
// that reference. Each Operator and Functional holds the claims of all that it was made from.

#include <optional>
#include <vector>

#include "interpreter.hpp"

namespace tenspace::python {

/// The functions that are given, for a result to claim.
template <class... F>
std::vector<Function> given_among(const std::optional<F>&... functions) {
  std::vector<Function> all;
  ((functions ? all.push_back(*functions) : void()), ...);
  return all;
}

void pass_claims(nb::handle result, std::vector<Function>& own, PyObject** arguments,
                 std::size_t count);

/// For an operator whose node C++ keeps without it. Its functions then stay as long as the node.
void withdraw_claims(nb::handle owner);

/// The policy of a call that returns an Operator or a Functional.
template <class Result>
struct PassClaims {
  static void precall(PyObject** /*arguments*/, std::size_t /*count*/,
                      nb::detail::cleanup_list* /*kept*/) {}

  static void postcall(PyObject** arguments, std::size_t count, nb::handle result) {
    if (result) pass_claims(result, nb::inst_ptr<Result>(result)->unclaimed, arguments, count);
  }
};

}  // namespace tenspace::python
