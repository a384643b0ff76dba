#pragma once

// Matrix-free operators given as functions of whole tensors: a user's, and the library's non-local
// ones. Each runs as an opaque call between fused kernels.

#include <functional>
#include <string>

#include <tenspace/operators/operator.hpp>
#include <tenspace/operators/slab.hpp>

namespace tenspace {
namespace detail {

/// Sets its second tensor from its first. Both are contiguous, and they do not overlap.
using TensorMap = std::function<void(const RawTensor&, const RawTensor&)>;

/// The callbacks that define an operator, which is linear if it has a `conj_transpose` or says so.
struct OperatorFunctions {
  TensorMap forward;
  TensorMap conj_transpose = {};
  std::function<OperatorHandle(const ErasedElement&)> derivative = {};
  std::function<OperatorHandle()> inverse = {};
  std::vector<RawTensor> data = {};
  bool is_linear = false;
};

OperatorHandle operator_from(const ErasedSpace::Handle& domain, const ErasedSpace::Handle& range,
                             OperatorFunctions functions);

template <class In, class Out, class Exec, class F>
TensorMap tensor_map(F function) {
  return [function = std::move(function)](const RawTensor& x, const RawTensor& out) mutable {
    function(Input<In, Exec>(x), Tensor<Out, Exec>(out));
  };
}

/// Sets `y` through a contiguous tensor, which `overwrite` sets.
template <class T, class Exec, class Overwrite>
void through_contiguous(const Tensor<T, Exec>& y, const Overwrite& overwrite) {
  if (y.is_contiguous()) return overwrite(y);
  const auto values = empty<T, Exec>(y.shape());
  overwrite(values);
  y.assign(values);
}

/// Marks a library function that is correct on each rank's slab as it is, and so takes no Slab.
template <class F>
struct OnSlabs {
  F function;
};

template <class F>
OnSlabs<F> on_slabs(F function) {
  return {std::move(function)};
}

/// The partition that the Slab passed to a user's functions describes.
template <class Domain, class Range>
PartitionHandle slabs_of(const char* call, const Domain& domain, const Range& range) {
  return common_partition(call, structure_of(domain)->partition, structure_of(range)->partition);
}

/// The map of a `function` between two spaces.
template <class In, class Out, class Exec, class F>
TensorMap user_map(const char* call, const PartitionHandle& slabs,
                   const TensorSpace<In, Exec>& from, const TensorSpace<Out, Exec>& to,
                   F function) {
  using Output = Tensor<Out, Exec>;
  if constexpr (std::invocable<F&, Input<In, Exec>, Output, const Slab&>) {
    const bool must_reduce = partition_of(from) != nullptr && has_whole_part(partition_of(to));
    return tensor_map<In, Out, Exec>(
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
        });
  } else {
    if (slabs) {
      throw SpaceError(
          std::string(call) +
          ": on a partitioned space, the functions take a tenspace::Slab as their third argument");
    }
    return tensor_map<In, Out, Exec>(std::move(function));
  }
}

template <class In, class Out, class Exec, class F>
TensorMap user_map(const char* /*call*/, const PartitionHandle& /*slabs*/,
                   const TensorSpace<In, Exec>& /*from*/, const TensorSpace<Out, Exec>& /*to*/,
                   OnSlabs<F> own) {
  return tensor_map<In, Out, Exec>(std::move(own.function));
}

}  // namespace detail

/// A matrix-free linear operator from a pair of functions: `forward(x, out)` sets `out` to M x, and
/// `conj_transpose(y, out)` to the unweighted M^H y. Both get contiguous tensors that do not
/// overlap. The library applies the spaces' weights, which makes the adjoint exact. Each function
/// may take a Slab last, and must where a space is partitioned.
template <class From, class To, class Exec, class Forward, class ConjTranspose>
Operator<From, Exec, To> linear_operator(const TensorSpace<From, Exec>& domain,
                                         const TensorSpace<To, Exec>& range, Forward forward,
                                         ConjTranspose conj_transpose) {
  const char* const call = "linear_operator";
  const auto slabs = detail::slabs_of(call, domain, range);
  return Operator<From, Exec, To>(detail::operator_from(
      detail::erased(domain), detail::erased(range),
      {detail::user_map(call, slabs, domain, range, std::move(forward)),
       detail::user_map(call, slabs, range, domain, std::move(conj_transpose))}));
}

/// A matrix-free linear operator without an adjoint, for solvers such as `gmres` that need none.
/// Applying its adjoint throws ValueError.
template <class From, class To, class Exec, class Forward>
Operator<From, Exec, To> linear_operator(const TensorSpace<From, Exec>& domain,
                                         const TensorSpace<To, Exec>& range, Forward forward) {
  const char* const call = "linear_operator";
  const auto slabs = detail::slabs_of(call, domain, range);
  return Operator<From, Exec, To>(detail::operator_from(
      detail::erased(domain), detail::erased(range),
      {.forward = detail::user_map(call, slabs, domain, range, std::move(forward)),
       .is_linear = true}));
}

/// A nonlinear operator from a function: `forward(x, out)` sets `out` to A(x), and gets contiguous
/// tensors that do not overlap. It may take a Slab last, and must where a space is partitioned.
/// `derivative(x)` gets an Element, and returns the Fréchet derivative A′(x) as a linear operator.
template <class From, class To, class Exec, class Forward, class Derivative = std::nullptr_t>
Operator<From, Exec, To> nonlinear_operator(const TensorSpace<From, Exec>& domain,
                                            const TensorSpace<To, Exec>& range, Forward forward,
                                            Derivative derivative = nullptr) {
  const char* const call = "nonlinear_operator";
  detail::OperatorFunctions functions{detail::user_map(call, detail::slabs_of(call, domain, range),
                                                       domain, range, std::move(forward))};
  if (std::function<Operator<From, Exec, To>(const Element<From, Exec>&)> given =
          std::move(derivative)) {
    functions.derivative = [given](const detail::ErasedElement& x) -> detail::OperatorHandle {
      return handle_of(given(detail::typed<From, Exec>(x)));
    };
  }
  return Operator<From, Exec, To>(
      detail::operator_from(detail::erased(domain), detail::erased(range), std::move(functions)));
}

}  // namespace tenspace
