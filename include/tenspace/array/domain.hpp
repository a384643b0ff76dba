#pragma once

// Every expression carries a domain, which says where its values live. Arrays know only the empty
// one; space/ supplies another with the same three members.

#include <tenspace/core/scalar.hpp>
#include <tenspace/core/shape.hpp>

namespace tenspace::detail {

struct NoDomain {
  /// Throws unless values of both domains may be combined.
  void require_equal(const char* /*call*/, const NoDomain& /*other*/) const {}

  /// Throws unless values of this shape can live in the domain.
  void require_shape(const char* /*call*/, const Shape& /*shape*/) const {}

  /// What `eval` returns for these values.
  template <class Values>
  Values attach(const Values& values) const {
    return values;
  }
};

template <class Domain>
Domain common_domain(const char* /*call*/, const Domain& only) {
  return only;
}

template <class A, class B, class... Rest>
auto common_domain(const char* call, const A& a, const B& b, const Rest&... rest) {
  if constexpr (std::same_as<A, NoDomain>) {
    return common_domain(call, b, rest...);
  } else {
    if constexpr (std::same_as<A, B>) {
      a.require_equal(call, b);
    } else {
      static_assert(std::same_as<B, NoDomain>,
                    "tenspace: these elements belong to spaces of different precision or backend");
    }
    return common_domain(call, a, rest...);
  }
}

}  // namespace tenspace::detail
