#pragma once

#include <functional>

#include <tenspace/operators/linear_operator.hpp>

namespace tenspace {
namespace detail {

/// The action of a user's two functions, each of which overwrites its output.
template <class From, class To, class Exec>
struct UserAction {
  template <class In, class Out>
  using Function = std::function<void(Tensor<const In, Exec>, Tensor<Out, Exec>)>;

  Function<From, To> forward;
  Function<To, From> backward;

  void multiply(const To& alpha, const Tensor<const From, Exec>& x, const To& beta,
                const Tensor<To, Exec>& y) const {
    accumulate(forward, alpha, x, beta, y);
  }

  void multiply_conj_transpose(const From& alpha, const Tensor<const To, Exec>& x, const From& beta,
                               const Tensor<From, Exec>& y) const {
    accumulate(backward, alpha, x, beta, y);
  }

 private:
  template <class In, class Out>
  static void accumulate(const Function<In, Out>& function, const Out& alpha,
                         const Tensor<const In, Exec>& x, const Out& beta,
                         const Tensor<Out, Exec>& y) {
    const auto product = beta == Out(0) && y.is_contiguous() ? y : empty<Out, Exec>(y.shape());
    function(x.is_contiguous() ? x : Tensor<const In, Exec>(x.copy()), product);
    combine<Out, Exec>("linear_operator", alpha, product, beta, y, y);
  }
};

}  // namespace detail

/// The operator of a user's own pair of functions: `forward(x, out)` sets `out` to M x, and
/// `conj_transpose(y, out)` to the plain M^H y. Both get contiguous tensors that do not overlap.
/// The library adds the weights that make the adjoint exact.
template <class From, class To, class Exec, class Forward, class ConjTranspose>
auto linear_operator(const TensorSpace<From, Exec>& domain, const TensorSpace<To, Exec>& range,
                     Forward forward, ConjTranspose conj_transpose) {
  return LinearOperator(
      domain, range,
      detail::UserAction<From, To, Exec>{std::move(forward), std::move(conj_transpose)});
}

}  // namespace tenspace
