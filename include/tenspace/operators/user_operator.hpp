#pragma once

#include <functional>

#include <tenspace/operators/any_operator.hpp>
#include <tenspace/operators/slab.hpp>

namespace tenspace {
namespace detail {

/// A user's function that overwrites its output.
template <class In, class Out, class Exec>
struct UserMap {
  std::function<void(Input<In, Exec>, Tensor<Out, Exec>)> function;

  void multiply(const Out& alpha, const Input<In, Exec>& x, const Out& beta,
                const Tensor<Out, Exec>& y) const {
    const auto overwrite = [&](const Tensor<Out, Exec>& out) { function(contiguous(x), out); };
    accumulate_from("a user's operator", alpha, overwrite, beta, y);
  }
};

/// One of the library's own functions, which is right for slabs as it is.
template <class F>
struct OnSlabs {
  F function;
};

template <class F>
OnSlabs<F> on_slabs(F function) {
  return {std::move(function)};
}

/// The partition that a user's functions are told of.
template <class Domain, class Range>
Partition::Handle slabs_of(const char* call, const Domain& domain, const Range& range) {
  const Partition::Handle& from = structure_of(domain)->partition;
  const Partition::Handle& to = structure_of(range)->partition;
  if (from && to && from->ranks != to->ranks) {
    throw SpaceError(std::string(call) +
                     ": the domain and the range lie on different communicators");
  }
  return from ? from : to;
}

/// The map of a `function` between two spaces.
template <class In, class Out, class Exec, class F>
UserMap<In, Out, Exec> user_map(const char* call, const Partition::Handle& slabs,
                                const TensorSpace<In, Exec>& from, const TensorSpace<Out, Exec>& to,
                                F function) {
  using Output = Tensor<Out, Exec>;
  if constexpr (std::invocable<F&, Input<In, Exec>, Output, const Slab&>) {
    const bool must_reduce = partition_of(from) != nullptr && has_whole_part(partition_of(to));
    return {
        [=, function = std::move(function)](const Input<In, Exec>& x, const Output& out) mutable {
          together(call, slabs.get(), [&] {
            bool has_reduced = false;
            const Slab slab(slabs.get(), has_reduced);
            function(x, out, slab);
            if (must_reduce && !has_reduced) {
              refuse(call,
                     "a function from a partitioned space to one that is whole, or has such a "
                     "part, must call slab.all_reduce");
            }
          });
        }};
  } else {
    if (slabs) {
      throw SpaceError(
          std::string(call) +
          ": on a partitioned space, the functions take a tenspace::Slab as their third argument");
    }
    return {std::move(function)};
  }
}

template <class In, class Out, class Exec, class F>
UserMap<In, Out, Exec> user_map(const char* /*call*/, const Partition::Handle& /*slabs*/,
                                const TensorSpace<In, Exec>& /*from*/,
                                const TensorSpace<Out, Exec>& /*to*/, OnSlabs<F> own) {
  return {std::move(own.function)};
}

template <class From, class To, class Exec>
struct UserLinear : UserMap<From, To, Exec> {
  UserMap<To, From, Exec> backward;

  void multiply_conj_transpose(const From& alpha, const Input<To, Exec>& x, const From& beta,
                               const Tensor<From, Exec>& y) const {
    backward.multiply(alpha, x, beta, y);
  }
};

template <class From, class To, class Exec>
struct UserNonlinear : UserMap<From, To, Exec> {
  TensorSpace<To, Exec> range;
  std::function<AnyOperator<From, Exec, To>(const Element<From, Exec>&)> linearize;

  AnyOperator<From, Exec, To> derivative(const Element<From, Exec>& x) const {
    if (!linearize) refuse("derivative", "this operator was given none");
    const auto slope = linearize(x);
    if (!slope.is_linear())
      refuse("derivative", "the operator that was given for it is not linear");
    require_same_space("derivative (its domain)", x.space(), slope.domain());
    require_same_space("derivative (its range)", range, slope.range());
    return slope;
  }
};

}  // namespace detail

/// The operator of a user's own pair of functions: `forward(x, out)` sets `out` to M x, and
/// `conj_transpose(y, out)` to the plain M^H y. Both get contiguous tensors that do not overlap.
/// The library adds the weights that make the adjoint exact. Each may take a Slab last,
/// and must where a space is partitioned.
template <class From, class To, class Exec, class Forward, class ConjTranspose>
auto linear_operator(const TensorSpace<From, Exec>& domain, const TensorSpace<To, Exec>& range,
                     Forward forward, ConjTranspose conj_transpose) {
  const char* const call = "linear_operator";
  const auto slabs = detail::slabs_of(call, domain, range);
  return Operator(domain, range,
                  detail::UserLinear<From, To, Exec>{
                      detail::user_map(call, slabs, domain, range, std::move(forward)),
                      detail::user_map(call, slabs, range, domain, std::move(conj_transpose))});
}

/// `forward(x, out)` is as for `linear_operator`. `derivative(x)` gets an Element, and returns the
/// linear operator A′(x).
template <class From, class To, class Exec, class Forward, class Derivative = std::nullptr_t>
auto nonlinear_operator(const TensorSpace<From, Exec>& domain, const TensorSpace<To, Exec>& range,
                        Forward forward, Derivative derivative = nullptr) {
  const char* const call = "nonlinear_operator";
  auto map = detail::user_map(call, detail::slabs_of(call, domain, range), domain, range,
                              std::move(forward));
  return Operator(
      domain, range,
      detail::UserNonlinear<From, To, Exec>{std::move(map), range, std::move(derivative)});
}

}  // namespace tenspace
