#pragma once

#include <tenspace/array/detail/assign.hpp>

namespace tenspace {

/// A Tensor or an Element whose entries can be written.
template <class X>
concept Writable = Expression<X> && !std::is_const_v<typename X::element_type>;

/// Several outputs of one shape that one fused kernel assigns; see `tie`.
template <Writable... Outputs>
class Tied : detail::NotAssignable {
 public:
  explicit Tied(const Outputs&... outputs) : outputs_{{{detail::node_of(outputs)}...}} {}

  /// Takes one expression for each output, or a single one whose values are Vectors of as many.
  template <ExpressionOrScalar... X>
  void assign(const X&... values) const {
    outputs_.unpack_on_host([&](const auto&... outputs) {
      if constexpr (sizeof...(X) == 1 && (Expression<X> && ...)) {
        detail::assign_to("assign", detail::node_of(values)..., outputs...);
      } else {
        static_assert(sizeof...(X) == sizeof...(Outputs),
                      "tenspace: the numbers of values and of outputs differ");
        detail::assign_to("assign", detail::zip("assign", node_for<Outputs>(values)...),
                          outputs...);
      }
    });
  }

 private:
  template <class Output, class X>
  static auto node_for(const X& values) {
    if constexpr (Scalar<X>) {
      return detail::constant(detail::number_to_store<value_t<Output>>("assign", values));
    } else {
      return detail::node_t<X>(detail::node_of(values));
    }
  }

  detail::Tuple<detail::node_t<Outputs>...> outputs_;
};

/// `tie(a, b).assign(x + y, x - y)` writes both outputs in one fused kernel, as if everything on
/// the right had been read first. So `tie(a, b).assign(b, a)` swaps their entries.
inline constexpr auto tie = []<Writable... Outputs>(const Outputs&... outputs) {
  return Tied<Outputs...>(outputs...);
};

}  // namespace tenspace
