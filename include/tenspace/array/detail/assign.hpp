#pragma once

// Assignment of an expression to arrays: shape checks, the aliasing check and the kernel launch.

#include <tuple>

#include <tenspace/array/expression.hpp>
#include <tenspace/core/memory.hpp>
#include <tenspace/kernel/detail/map.hpp>

namespace tenspace::detail {

/// The base of handles that are written with `assign`. For a temporary one, `=` would do nothing.
struct NotAssignable {
  NotAssignable() = default;
  NotAssignable(const NotAssignable&) = default;
  NotAssignable& operator=(const NotAssignable&) = delete;  // write x.assign(values)
  ~NotAssignable() = default;
};

/// Checks that values of `shape` fit the first `output_count` operands, and calls `launch`. If
/// those alias the others, it redirects them to temporaries first.
template <class Exec>
void run_assignment(const char* call, const Shape& shape, std::span<Operand> operands,
                    int output_count, FunctionRef<> launch);

// `copy_entries` and `fill_entries` only move bytes, so they are compiled once for all types.

template <class Exec>
void copy_entries(const char* call, const RawTensor& from, const RawTensor& to);

template <class Exec>
void fill_entries(const char* call, const void* value, const RawTensor& to);

/// Stores the values of `node` as if all of its operands had been read first, through a temporary
/// if they alias the outputs. `call` names the operation in errors and to Kokkos Tools.
template <class Exec, Source Node, class... T>
void assign(const char* call, const Node& node, const Outputs<T...>& outputs) {
  constexpr int count = sizeof...(T);
  static_assert(
      std::same_as<typename CommonBackend<Exec, typename Node::execution_space>::type, Exec>);
  static_assert(member_count<typename Node::value_type> == count,
                "tenspace: the numbers of values and of outputs differ");
  auto operands = operands_of(call, node, outputs);
  run_assignment<Exec>(call, node.shape(), operands, count,
                       [&] { launch_map<Exec, !is_host<Exec>, T...>(call, node, operands); });
}

/// `assign` to stored nodes, which also checks that the domains agree.
template <Source Node, class Exec, class... T, class... Domains>
void assign_to(const char* call, const Node& node, const Stored<T, Exec, Domains>&... outputs) {
  (common_domain(call, outputs.domain(), node.domain()), ...);
  const auto& domain = std::get<0>(std::tie(outputs...)).domain();
  if constexpr (sizeof...(T) > 1) {
    (require_same_partition(call, domain.partition(), outputs.domain().partition()), ...);
  }
  assign<Exec>(call, local_slab_in(call, domain, node), Outputs<T...>{{&outputs.array...}});
}

template <class T, class Exec, class From, class To>
void assign_to(const char* call, const Stored<T, Exec, From>& from, const Stored<T, Exec, To>& to) {
  common_domain(call, to.domain(), from.domain());
  copy_entries<Exec>(call, fitted(call, to.domain(), from).array, to.array);
}

template <class T, Scalar X>
T number_to_store(const char* call, const X& number) {
  return stored_as<T>(number_as<adopted_t<X, T>>(call, number));
}

/// `output = values` for a Tensor or an Element.
template <ExpressionOrScalar X, class Output>
void store(const char* call, const X& values, const Output& output) {
  static_assert(!std::is_const_v<typename Output::element_type>,
                "tenspace: a Tensor<const T> is read-only");
  const auto& target = node_of(output);
  if constexpr (Scalar<X>) {
    const auto value = number_to_store<value_t<Output>>(call, values);
    fill_entries<execution_space_t<Output>>(call, &value, target.array);
  } else {
    assign_to(call, node_of(values), target);
  }
}

}  // namespace tenspace::detail
